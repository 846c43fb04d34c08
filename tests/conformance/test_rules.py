"""The rules against files that others wrote: the team's legacy manifests, Argo's examples, and upstream's key lists."""

import gzip
import json
import re
from collections import Counter, defaultdict

import pytest
import yaml

from components.loader import load_platform, read_manifests
from components.runners.known_keys import CHART_KEYS, SET_IN_GITLAB, TOML_KEYS
from foxcore.errors import InputError
from foxcore.objects.field import Field
from foxcore.rules.accept import shapes
from foxcore.rules.accept.spelling import misshapen
from foxcore.rules.check import check
from foxctl.checking.zones import coverage
from foxctl.sandbox.toolchain.tools import ARGO_CONTROLLER, ARGO_CRDS
from tests.support.stacks import PROD
from tests.support.workloads import findings, kube, rules_broken

LEGACY = {
    # It takes the place of the stack's MinIO, and does less. Its Job lacks the label that our NetworkPolicy admits.
    "minio.yaml": {
        "withdrawn-image": 2,
        "missing-zone": 2,
        "plaintext-secret": 1,
        "zoneless-claim": 1,
        "weaker-replacement": 5,
        "unproved-connection": 1,
    },
    "nsys-test-template.yaml": {"cluster-registry": 1, "pasted-parameter": 5, "shared-claim": 2, "unpinned-image": 1},
    # Its two claims are shared with the stack's own RL runner, which it would run beside.
    "runner-rl-values.yaml": {
        "ignored-runner-key": 3,
        "missing-zone": 2,
        "runner-override": 2,
        "shared-claim": 2,
        "idle-gpu": 1,
    },
}


@pytest.mark.parametrize("name", LEGACY)
def test_a_legacy_file_gets_the_findings_that_it_deserves(shared, name):
    found = check(load_platform(PROD, [shared / "legacy" / name]))
    assert Counter(finding.rule for finding in found) == LEGACY[name]
    assert all(finding.location.file.endswith(name) for finding in found)


def test_coverage_is_counted_as_the_team_counted_it(shared):
    files = [shared / "legacy" / name for name in LEGACY]
    counts = coverage(files, read_manifests(files, "foxhunt"))
    assert [(each.pool, each.paired) for each in counts] == [(2, 0), (1, 1), (2, 0)]


def test_argo_s_examples_give_no_crash_and_only_true_errors():
    refused, no_pool, beyond_the_file = {}, set(), defaultdict(dict)
    examples = sorted((ARGO_CONTROLLER.source() / "examples").rglob("*.yaml"))
    assert len(examples) > 200
    for example in examples:
        text = example.read_text()
        try:
            read_manifests([example], "foxhunt")
        except InputError as error:
            refused[example.name] = str(error).partition(": ")[2]
            continue
        declared = {f"{each['kind']}/{each['metadata'].get('name')}" for each in yaml.safe_load_all(text) if each}
        for finding in findings(text):
            assert finding.rule != "near-miss", finding
            if finding.rule == "no-matching-pool":
                no_pool.add((example.name, finding.subject))
            elif finding.rule in ("missing-permission", "unresolved-variable"):
                beyond_the_file[finding.rule][example.name] = text
            elif finding.is_error:
                # All that is left is a name, written or passed to that line, of something that the file does not hold.
                assert finding.rule == "undeclared-reference" and finding.object not in declared, finding
                name, line = finding.object.rpartition("/")[2], text.splitlines()[finding.location.line - 1]
                by_default = name == "artifact-repositories" or name.endswith(".service-account-token")
                assert by_default or name in (text if "{{" in line else line), finding

    assert no_pool == {
        ("hello-hybrid.yaml", "windows"),
        ("hello-windows.yaml", "windows"),
        ("timeouts-workflow.yaml", "no-such-arch"),
    }
    # Each needs a Role, or a binding that passes a parameter, from another file.
    assert beyond_the_file["unresolved-variable"].keys() == {"event-consumer-workflowtemplate.yaml"}
    needs_rights = re.compile(r"^ +(resource|http|plugin|serviceAccountName):", re.MULTILINE)
    assert [name for name, text in beyond_the_file["missing-permission"].items() if not needs_rights.search(text)] == []
    assert refused == {
        "fun-with-gifs.yaml": "This Workflow has no metadata.name.",
        "k8s-jobs.yaml": "This Workflow has no metadata.name.",
        "k8s-patch-json-workflow.yaml": "Duplicate key 'annotations': line 6 sets it already.",
    }


def test_the_runner_s_keys_are_upstream_s(shared):
    upstream = json.loads((shared / "data/gitlab-runner-keys.json").read_text())
    paths = [key.split(".") for key in upstream["chart"]["value_keys"]]
    for table, keys in CHART_KEYS.items():
        prefix = table.split(".") if table else []
        assert keys == {path[len(prefix)] for path in paths if path[: len(prefix)] == prefix}, table
    assert [f"runners.{key}" for key in SET_IN_GITLAB] == upstream["chart"]["no_effect_with_glrt_token"]
    for table in TOML_KEYS.keys() - {""}:
        assert TOML_KEYS[table] == upstream["config_toml"]["tables"][table].keys(), table


def test_no_key_of_argo_s_schema_is_a_near_miss(shared):
    def filled(schema, shape):
        """Every key of the schema, as deep as the rules look."""
        if isinstance(shape, list) and "items" in schema:
            return [filled(schema["items"], shape[0])]
        if isinstance(shape, dict):
            return {key: filled(inner, shape.get(key)) for key, inner in schema.get("properties", {}).items()}
        if isinstance(shape, shapes.Published) and "properties" in schema:
            return dict.fromkeys(schema["properties"])
        return None

    schema = json.loads(gzip.decompress((shared / "data/crds/cronworkflow_v1alpha1.json.gz").read_bytes()))
    spec = filled(schema, shapes.KINDS["CronWorkflow"])["spec"]
    assert "mirrorVolumeMounts" in spec["workflowSpec"]["templates"][0]["sidecars"][0]
    broken = rules_broken(kube("CronWorkflow", api_version="argoproj.io/v1alpha1", spec=spec))
    assert not {"near-miss", "unknown-field"} & set(broken)


def with_one_variable(schema):
    """For each scalar of the schema: its path, its schema, and a value that holds only a variable there."""
    if "items" in schema:
        yield from ((path, leaf, [value]) for path, leaf, value in with_one_variable(schema["items"]))
    elif schema.get("type") == "object":
        others = schema.get("additionalProperties")
        for key, inner in (schema.get("properties") or ({"any": others} if others else {})).items():
            yield from (((key, *path), leaf, {key: value}) for path, leaf, value in with_one_variable(inner))
    elif not schema.get("x-kubernetes-preserve-unknown-fields"):  # Only the controller knows the type of those.
        yield (), schema, "{{x}}"


@pytest.mark.parametrize("kind", ["CronWorkflow", "WorkflowTemplate"])
def test_a_variable_is_refused_where_argo_s_definition_has_no_text(kind):
    definitions = yaml.load_all(ARGO_CONTROLLER.installed().with_name(ARGO_CRDS).read_text(), yaml.CSafeLoader)
    [version] = next(each["spec"]["versions"] for each in definitions if each and each["spec"]["names"]["kind"] == kind)
    cases = list(with_one_variable(version["schema"]["openAPIV3Schema"]["properties"]["spec"]))
    wrong = []
    for path, leaf, spec in cases:
        found = misshapen(Field.unplaced({"spec": spec}), shapes.KINDS[kind], is_parsed_first=True)
        is_quantity = leaf.get("x-kubernetes-int-or-string") and "pattern" in leaf
        is_typed = bool(is_quantity or leaf.get("type") in ("integer", "number", "boolean"))
        if is_typed != any("before it fills in" in each.message for each in found):
            wrong.append(".".join(path))
    assert len(cases) > 1000 and wrong == []
