"""Adding the zone beside a pool selector: on the way to the cluster, and in the file."""

import json

import pytest

from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL
from foxcore.rules.check import check
from foxctl.checking.zones import add_zones
from tests.support.stacks import find
from tests.support.workloads import (
    ELSEWHERE,
    FAR_POOL,
    HERE,
    as_yaml,
    controller,
    findings,
    granting,
    on,
    pod,
    pod_spec,
    small_platform,
    stored,
    task,
)

HEAD = "apiVersion: v1\nkind: Pod\nmetadata: {name: it}\nspec:\n"
VALUES = "gitlabUrl: x\nrunners:\n  config: |\n    [[runners]]\n      [runners.kubernetes]\n"


def unpaired(pool):
    return {"nodeSelector": {POOL_LABEL: pool}}


def deployed_selector(template, **settings):
    platform = small_platform(template, **settings)
    return find(platform, "WorkflowTemplate", "it")["spec"]["templates"][0]["nodeSelector"], check(platform)


def test_argo_s_templates_get_their_pool_s_zone_and_no_warning():
    assert deployed_selector(stored(task(**unpaired("far"))), **FAR_POOL) == (on("far", ELSEWHERE)["nodeSelector"], [])


def test_other_workloads_are_deployed_as_written():
    platform = small_platform(controller("Deployment", pod_spec(**unpaired("small"))))
    assert ZONE_LABEL not in json.dumps(find(platform, "Deployment", "it"))
    assert [finding.rule for finding in check(platform)] == ["missing-zone"]


@pytest.mark.parametrize(
    ("value", "settings", "zone"),
    [
        ("small", {}, HERE),
        (["small", "single"], FAR_POOL, HERE),
        (["small", "far"], FAR_POOL, None),
        ("small", FAR_POOL, None),
    ],
)
def test_a_parameter_s_pool_is_paired_only_if_every_choice_is_in_one_zone(value, settings, zone):
    template = stored(task(**unpaired("{{workflow.parameters.pool}}")), arguments={"pool": value})
    selector, found = deployed_selector(template, **settings)
    assert selector.get(ZONE_LABEL) == zone
    assert [finding.rule for finding in found] == ([] if zone else ["missing-zone"])
    assert not any("--fix" in finding.fix for finding in found)


def test_selectors_in_patches_and_resource_manifests_are_paired_too():
    job = {
        "name": "job",
        "resource": {"action": "create", "manifest": as_yaml(controller("Job", pod_spec(**unpaired("small"))))},
    }
    assert findings(stored(task(podSpecPatch=json.dumps(unpaired("small"))), job), granting()) == []


def spelt(text):
    return text.replace("POOL", POOL_LABEL).replace("ZONE", ZONE_LABEL)


# What --fix adds is between « and ».
FIXES = {
    "block": HEAD + "  nodeSelector:\n    # Why\n    POOL: small   # here«\n    ZONE: fr-par-2»\n    disk: ssd\n",
    "no final newline": HEAD + "  nodeSelector:\n    POOL: far«\n    ZONE: fr-par-1»",
    "after a comma in a comment": HEAD + "  nodeSelector: # one,\n    POOL: small«\n    ZONE: fr-par-2»\n",
    "value on the next line": HEAD + "  nodeSelector:\n    «ZONE: fr-par-2\n    »POOL:\n      small\n",
    "quoted": HEAD + "  nodeSelector:\n    'POOL': 'small'«\n    'ZONE': 'fr-par-2'»\n",
    "flow": HEAD + "  nodeSelector: {«ZONE: fr-par-2, »POOL: small}\n",
    "anchor": HEAD
    + "  x: &a\n    POOL: small«\n    ZONE: fr-par-2»\n  nodeSelector: *a\n  z: {nodeSelector: {<<: *a}}\n",
    "json": '{"kind": "Pod", "spec": {"nodeSelector": {\n\t«"ZONE": "fr-par-2",\n\t»"POOL": "small"\n}}}',
    "one line": '{"kind":"Pod","apiVersion":"v1","a":[{"nodeSelector":{«"ZONE":"fr-par-2", »"POOL":"small"}},'
    '{"nodeSelector":{«"ZONE":"fr-par-1", »"POOL":"far"}}]}',
    "list": "kind: List\nitems:\n- kind: Pod\n  spec:\n    nodeSelector:\n      POOL: small«\n      ZONE: fr-par-2»\n",
    "patch": HEAD + "  podSpecPatch: |\n    nodeSelector:\n      POOL: {{inputs.parameters.p}}\n    x: 1\n",
    "toml": VALUES
    + '        [runners.kubernetes.node_selector]\n        "POOL" = "small"«\n        "ZONE" = "fr-par-2"»\n',
    "inline toml": VALUES + '        node_selector = { «"ZONE" = "fr-par-2", »"POOL" = "small" }\n',
    "paired": HEAD + "  nodeSelector: {POOL: small, ZONE: fr-par-1}\n",
    "unknown pool": HEAD + "  nodeSelector: {POOL: gone}\n",
    "unknown kind": HEAD.replace("Pod", "Other") + "  nodeSelector: {POOL: small}\n",
    "a label": HEAD + "  labels: {POOL: small}\n  script: |\n    nodeSelector:\n      POOL: small\n",
}


@pytest.mark.parametrize("case", FIXES)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_fix_adds_the_zone_and_changes_no_other_byte(tmp_path, case, newline, encoding):
    marked = spelt(FIXES[case]).replace("\n", newline)
    before = "".join(part.rpartition("»")[2] for part in marked.split("«"))
    after = marked.replace("«", "").replace("»", "")
    file, pools = tmp_path / "team.yaml", small_platform(**FAR_POOL).pools
    file.write_bytes(before.encode(encoding))
    file.chmod(0o640)

    assert add_zones(file, pools) == (before != after)
    assert file.read_bytes() == after.encode(encoding)
    assert (file.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o640, [file])
    assert not add_zones(file, pools)


def test_fix_writes_through_a_link(tmp_path):
    (tmp_path / "real.yaml").write_text(as_yaml(pod(**unpaired("small"))))
    (tmp_path / "link.yaml").symlink_to("real.yaml")
    add_zones(tmp_path / "link.yaml", small_platform().pools)
    assert (tmp_path / "link.yaml").is_symlink() and ZONE_LABEL in (tmp_path / "real.yaml").read_text()


@pytest.mark.parametrize("write_patch", [json.dumps, as_yaml])
def test_fix_reaches_a_patch_inside_json(tmp_path, write_patch):
    def holding(selector):
        return json.dumps(stored(task(podSpecPatch=write_patch({"nodeSelector": selector}))), indent=2)

    (file := tmp_path / "exported.json").write_text(holding({POOL_LABEL: "small"}))
    assert add_zones(file, small_platform().pools)
    assert file.read_text() == holding({ZONE_LABEL: HERE, POOL_LABEL: "small"})


def test_fix_reaches_a_runner_s_overriding_config(tmp_path):
    config = "runners:\n  configOverride: |\n    [[runners]]\n    [runners.kubernetes.node_selector]\n"
    config += f'    "{POOL_LABEL}" = "small"\n'
    (file := tmp_path / "values.yaml").write_text(config)
    assert add_zones(file, small_platform().pools)
    assert file.read_text() == f'{config}    "{ZONE_LABEL}" = "{HERE}"\n'
