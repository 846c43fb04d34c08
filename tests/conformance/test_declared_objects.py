"""What the stack declares, against the keys and schemas that the real consumers accept."""

import gzip
import json
import tomllib

import jsonschema
import pytest

from foxcore.catalog.node_types import catalog
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import KUBECTL
from tests.support.stacks import find, prod_platform

PLATFORM = prod_platform({"runners.rl.runtimeClass": "nvidia"})
RUNNERS = [release for release in PLATFORM.releases if release.product == "gitlab-runner"]


@pytest.fixture(scope="module")
def keys(shared):
    return json.loads((shared / "data/gitlab-runner-keys.json").read_text())


def unknown_values(values, valid, prefix=""):
    for key, value in values.items():
        if (path := prefix + key) not in valid:
            yield from unknown_values(value, valid, f"{path}.") if isinstance(value, dict) and value else [path]


def unknown_toml(table, tables, path=""):
    for key, value in table.items():
        inner = f"{path}.{key}".lstrip(".")
        if key not in tables[path]:
            yield inner
        elif inner in tables:
            for each in value if isinstance(value, list) else [value]:
                yield from unknown_toml(each, tables, inner)


@pytest.mark.parametrize("release", RUNNERS, ids=lambda release: release.name)
def test_runner_values_and_toml_use_only_keys_that_are_read(keys, release):
    assert release.chart.version == keys["chart"]["version"]
    assert list(unknown_values(release.values, keys["chart"]["value_keys"])) == []
    assert list(unknown_toml(tomllib.loads(release.values["runners"]["config"]), keys["config_toml"]["tables"])) == []


def test_the_same_check_finds_the_ignored_keys_of_the_teams_values(keys, shared):
    [legacy] = read_yaml(shared / "legacy/runner-rl-values.yaml", KUBECTL)
    toml = tomllib.loads(legacy.data["runners"]["config"])
    assert sorted(unknown_values(legacy.data, keys["chart"]["value_keys"])) == ["runners.cloneUrl", "tags"]
    assert list(unknown_toml(toml, keys["config_toml"]["tables"])) == ["runners.tag_list"]


@pytest.mark.parametrize(
    "template", [each for each in PLATFORM.manifests if each.api_version.startswith("argoproj.io/")], ids=str
)
def test_templates_pass_argos_schema(shared, template):
    schema = json.loads(gzip.decompress((shared / f"data/crds/{template.kind.lower()}_v1alpha1.json.gz").read_bytes()))
    validator = jsonschema.Draft7Validator(schema)
    assert [error.message for error in validator.iter_errors(template.body)] == []
    assert not validator.is_valid(template.body | {"spec": template.body["spec"] | {"misspelt": 1}})


def test_the_teams_names_and_parameters_still_hold(shared):
    [template] = read_yaml(shared / "legacy/nsys-test-template.yaml", KUBECTL)
    theirs, ours = (
        body["spec"]["arguments"]["parameters"]
        for body in (template.data, find(PLATFORM, "WorkflowTemplate", "nsys-test"))
    )
    assert {parameter["name"] for parameter in theirs} <= {parameter["name"] for parameter in ours}

    legacy = {document.data["kind"]: document.data for document in read_yaml(shared / "legacy/minio.yaml", KUBECTL)}
    declared = {kind: find(PLATFORM, kind, body["metadata"]["name"]) for kind, body in legacy.items()}
    assert declared["Secret"]["stringData"].keys() == legacy["Secret"]["stringData"].keys()
    assert declared["Deployment"]["spec"]["selector"] == legacy["Deployment"]["spec"]["selector"]
    [script] = legacy["Job"]["spec"]["template"]["spec"]["containers"][0]["args"]
    buckets = {line.rpartition("/")[2] for line in script.splitlines() if "mc mb" in line}
    assert buckets == PLATFORM.settings.minio.buckets.keys()


def test_the_catalog_agrees_with_scaleways_recorded_answers(shared):
    recorded = json.loads((shared / "data/scaleway-node-types.json").read_text())["node_types"]
    assert {
        name: (each.cpus, each.memory_gib, each.gpus, each.hourly_eur) for name, each in catalog().node_types.items()
    } == {
        name: (
            each["vcpu"],
            each["memory_gib"],
            each["gpu_count"],
            {zone: each["hourly_eur"].get(zone) for zone in each["zones"]},
        )
        for name, each in recorded.items()
        if not each["too_small_for_kapsule"]
    }
