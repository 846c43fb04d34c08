"""The prod stack on the real engine. The tests that change the stack come last."""

import json

import pytest

from foxcore.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, ZONE_LABEL
from foxctl.replacement import POOL, VOLUME
from tests.support.sandbox import succeeded, wait_until
from tests.support.stacks import REMOVE

# YAML readers disagree on most of these.
AWKWARD_VALUES = """
  foxhunt:argo:
    extraValues:
      words: [on, off, yes, y, True, ~, "true"]
      times: [8:30, 2026-12-25, 2026-12-25T08:30:00Z]
      numbers: [1234e56, 1.30, 010, 0o17, 0x1F, 1_000, "007"]
      base: &base {zebra: 1, apple: 2}
      merged: {<<: *base, apple: 3}
      text: |
        naïve $HOME ${x}
"""


def planned(run):
    return {step["urn"]: step["newState"] for step in succeeded(run).json["steps"]}


def offline(bench):
    done = bench.foxctl("preview", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return {resource["urn"]: resource for resource in json.loads(done.stdout)["resources"]}


def test_one_up_from_nothing_creates_everything(deployed):
    steps = deployed.first_up.steps
    assert {step.op for step in steps} == {"create"}
    kinds = [step.kind for step in steps]
    assert [kinds.count(kind) for kind in ("Pool", "PersistentVolumeClaim", "Release")] == [6, 10, 3]
    wait_until(lambda: [each["status"].get("readyReplicas") for each in deployed.get("deployments")] == [1] * 5)
    assert [job["status"]["succeeded"] for job in deployed.get("jobs")] == [1]


def test_only_the_always_on_pools_have_nodes(deployed):
    nodes = {node["metadata"]["labels"][POOL_LABEL]: node for node in deployed.get("nodes")}
    assert nodes.keys() == {"platform", "gitlab"}
    assert nodes["gitlab"]["spec"]["taints"] == [{"key": "gitlab", "value": "true", "effect": "NoSchedule"}]
    assert deployed.cloud.named(POOL, "ci-training").properties["minSize"] == 0


def test_preflight_finds_the_cluster_that_up_made_and_counts_its_nodes_once(deployed):
    done = deployed.foxctl("preflight", "--sandbox", "--json")
    assert done.returncode == 0, done.stderr
    items = {(each["check"], each["subject"]): each for each in json.loads(done.stdout)["items"]}
    assert items["health", "pool platform"]["verdict"] == "pass"
    assert items["quota", "PRO2-XS in fr-par-2"]["message"].startswith("The quota is 4 in fr-par-2. ")


def test_minios_pod_and_volume_land_in_the_zone(deployed):
    [pod] = deployed.get("pods", "--selector=app.kubernetes.io/name=minio")
    assert deployed.get("node", pod["spec"]["nodeName"])["metadata"]["labels"][ZONE_LABEL] == "fr-par-2"
    volume = deployed.get("pv", deployed.get("pvc", "minio-data-new")["spec"]["volumeName"])["spec"]
    [term] = volume["nodeAffinity"]["required"]["nodeSelectorTerms"]
    assert term["matchExpressions"] == [{"key": CSI_ZONE_LABEL, "operator": "In", "values": ["fr-par-2"]}]
    assert deployed.cloud.get(VOLUME, volume["csi"]["volumeHandle"]).properties["zone"] == "fr-par-2"


def test_the_state_holds_no_secret_in_clear(deployed):
    state = json.dumps(deployed.engine.checkpoint())
    assert "minio-credentials" in state
    token = deployed.kubectl("config", "view", "--raw", "--output=jsonpath={.users[0].user.token}")
    for secret in (token, *map(deployed.engine.secret, ["minioRootPassword", "mainRunnerToken", "rlRunnerToken"])):
        assert secret not in state


def test_the_next_preview_is_empty_and_lists_the_offline_previews_urns(deployed):
    run = deployed.preview("--json", "--show-sames", "--expect-no-changes")
    engines = {urn: state.get("protect", False) for urn, state in planned(run).items()}
    assert run.json["changeSummary"].keys() == {"same"}
    ours = {urn: resource["protect"] for urn, resource in offline(deployed).items()}
    # The engine adds the stack itself, and a provider for Scaleway.
    added = [urn.split("::")[2] for urn in engines.keys() - ours.keys()]
    assert set(added) <= {"pulumi:pulumi:Stack", "pulumi:providers:scaleway"}
    assert ours == {urn: engines.get(urn) for urn in ours}


def test_a_refresh_finds_no_drift(deployed):
    succeeded(deployed.pulumi("refresh", "--preview-only", "--expect-no-changes"))


def test_the_offline_preview_reads_the_stack_file_as_the_engine_does(deployed):
    with deployed.edited():
        with deployed.project.stack_file.open("a", encoding="utf-8") as file:
            file.write(AWKWARD_VALUES)
        engines, ours = planned(deployed.preview("--json")), offline(deployed)
    [urn] = [urn for urn in ours if urn.endswith("Release::foxhunt/argo-workflows")]
    assert ours[urn]["inputs"]["values"]["merged"] == {"zebra": 1, "apple": 3}
    del ours[urn]["inputs"]["values"]["images"]["tag"]  # The sandbox's stand-in chart has another version.
    assert ours[urn]["inputs"]["values"] == engines[urn]["inputs"]["values"]


@pytest.mark.parametrize(
    ("changes", "resource"),
    [
        (
            {"volumes.training-data-l4-pvc": REMOVE, "runners.rl.volumes.training-data-l4-pvc": REMOVE},
            "PersistentVolumeClaim::foxhunt/training-data-l4-pvc",
        ),
        ({"pools.ci-compile-hm.zone": "fr-par-1"}, "Pool::ci-compile-hm"),
    ],
    ids=["removing a data claim", "changing a pool's zone"],
)
def test_a_destructive_change_is_refused_at_preview(deployed, changes, resource):
    with deployed.edited(changes):
        run = deployed.preview("--json")
    assert not run.ok
    errors = [each["message"] for each in run.json["diagnostics"] if each["severity"] == "error"]
    assert any(resource in error and "protect" in error for error in errors), errors


def test_a_mistake_in_the_settings_leaves_the_stack_untouched(deployed):
    def contents():
        resources = {resource["urn"] for resource in deployed.engine.checkpoint()["resources"]}
        return deployed.uids(), resources, deployed.cloud.all(POOL)

    before = contents()
    with deployed.edited({"pools.gitlab.nodeTyp": "PRO2-S"}):
        lines = deployed.project.stack_file.read_text().splitlines()
        run = deployed.up()
    line = next(number for number, text in enumerate(lines, 1) if "nodeTyp:" in text)
    assert not run.ok
    assert f"Pulumi.prod.yaml:{line}" in run.output and "nodeType" in run.output
    assert contents() == before


def test_growing_a_bound_claim_is_an_update(deployed):
    before = deployed.get("pvc", "minio-data-new")
    deployed.edit({"volumes.minio-data-new.size": "200Gi"})
    run = succeeded(deployed.up())
    assert list(map(str, run.changes)) == ["update PersistentVolumeClaim foxhunt/minio-data-new"]
    wait_until(lambda: deployed.get("pvc", "minio-data-new")["status"]["capacity"] == {"storage": "200Gi"})
    after = deployed.get("pvc", "minio-data-new")
    assert after["metadata"]["uid"] == before["metadata"]["uid"]
    assert deployed.cloud.named(VOLUME, before["spec"]["volumeName"]).properties["sizeInGb"] == 215


def test_up_works_with_the_runners_off_and_then_on(deployed):
    def releases():
        return deployed.helm("list", "--short", "--namespace=foxhunt").split()

    with deployed.edited({"runners.main.enabled": False, "runners.rl.enabled": False}):
        succeeded(deployed.up())
        assert "RunnerToken" not in succeeded(deployed.pulumi("config")).stdout
    assert releases() == ["argo-workflows"]
    succeeded(deployed.up())
    assert releases() == ["argo-workflows", "gitlab-runner-main", "gitlab-runner-rl"]


def test_an_allow_list_and_a_registry_can_be_added(deployed):
    deployed.edit({"cluster.allowedIps": ["203.0.113.0/24"], "registry.enabled": True, "pools.ci-compile.max": 3})
    changes = {(change.op, change.kind) for change in succeeded(deployed.up()).changes}
    assert {("create", "Acl"), ("create", "ApiKey"), ("create", "Secret"), ("update", "Pool")} <= changes
    assert deployed.cloud.named(POOL, "ci-compile").properties["maxSize"] == 3
    succeeded(deployed.preview("--expect-no-changes"))
