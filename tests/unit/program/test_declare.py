"""What is registered is what was checked, in an order that works."""

import json

import pytest

from components.declare import derive, type_token
from foxcore.errors import InputError
from foxcore.objects.manifest import SecretRef
from foxctl.preview.offline import offline_preview
from foxctl.preview.recorder import plain
from tests.support.stacks import write_project

SECRETS = {key: f"planted-{key}" for key in ("minioRootPassword", "mainRunnerToken", "rlRunnerToken", "gitSshKey")}
TEAM = """
apiVersion: v1
kind: Secret
metadata: {name: theirs}
stringData: {token: planted-by-the-team}
---
apiVersion: example.org/v1
kind: Widget
metadata: {name: odd}
top_level_snake: {nested_snake: 1, camelCase: [2.5, true]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: their-data}
spec: {storageClassName: foxhunt-bssd-fr-par-2, accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
"""


def with_values(data):
    match data:
        case SecretRef(key, purpose):
            return derive(SECRETS[key], purpose) if purpose else SECRETS[key]
        case dict():
            return {key: with_values(value) for key, value in data.items()}
        case list():
            return [with_values(value) for value in data]
    return data


def test_what_is_registered_equals_what_was_checked(declare):
    declared = declare(manifests={"team.yaml": TEAM}, secrets=SECRETS)
    registered = {
        (each.type, each.name): plain(each.request.object, reveal=True)
        for each in declared.resources
        if each.type.startswith("kubernetes:")
    }
    for release in declared.platform.releases:
        inputs = registered.pop(("kubernetes:helm.sh/v3:Release", release.logical_name))
        assert inputs["values"] == with_values(release.values)
    assert registered == {
        (type_token(each), each.logical_name): with_values(each.body) for each in declared.platform.manifests
    }


def test_no_secret_and_nothing_derived_from_one_is_registered_in_clear(declare):
    declared = declare(manifests={"team.yaml": TEAM}, secrets=SECRETS)
    masked = json.dumps([each.to_json() for each in declared.resources])
    revealed = json.dumps([plain(each.request.object, reveal=True) for each in declared.resources])
    derived = [derive(SECRETS["minioRootPassword"], purpose) for purpose in ("fingerprint", "foxhunt-workflows")]
    for value in (*SECRETS.values(), *derived, "planted-by-the-team"):
        assert value in revealed
        assert value not in masked
    for secret in declared.all("Secret").values():
        assert list(secret.request.additionalSecretOutputs) == ["data", "stringData"]


def test_derived_keys_never_change_between_releases():
    assert derive("password", "foxhunt-workflows") == "3c591548ac3827c72d3fbb80519ae6bcdd8e18c9"


@pytest.mark.parametrize(
    ("later", "earlier"),
    [
        ("Namespace/foxhunt", "Pool/platform"),
        ("PersistentVolumeClaim/minio-data-new", "Namespace/foxhunt"),
        ("PersistentVolumeClaim/minio-data-new", "StorageClass/foxhunt-bssd-fr-par-2"),
        ("Deployment/minio", "PersistentVolumeClaim/minio-data-new"),
        ("Deployment/minio", "Secret/minio-credentials"),
        ("Job/minio-init-buckets", "Deployment/minio"),
        ("Job/minio-init-buckets", "Service/minio"),
        ("Release/argo-workflows", "Job/minio-init-buckets"),
        ("Release/gitlab-runner-rl", "Secret/gitlab-runner-rl-token"),
        ("Release/gitlab-runner-rl", "Pool/ci-training"),
        ("WorkflowTemplate/nsys-test", "Release/argo-workflows"),
    ],
)
def test_order(prod, later, earlier):
    later, earlier = (prod.all(kind)[name] for kind, name in (later.split("/"), earlier.split("/")))
    assert earlier.urn in prod.waits_for(later)
    assert later.urn not in prod.waits_for(earlier)


def test_every_pod_selects_its_pool_and_its_zone(prod):
    def selectors(data):
        if isinstance(data, dict):
            yield from [data["nodeSelector"]] if "nodeSelector" in data else []
        for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
            yield from selectors(inner)

    for kind in ("Deployment", "Job", "Release", "WorkflowTemplate"):
        for resource in prod.all(kind).values():
            found = list(selectors(resource.inputs))
            assert found, resource.name
            for selector in found:
                assert selector.keys() == {"k8s.scaleway.com/pool-name", "topology.kubernetes.io/zone"}
                assert selector["topology.kubernetes.io/zone"] == "fr-par-2"


def test_a_team_file_replaces_our_object_under_the_same_urn_wherever_the_file_is(prod, declare):
    theirs = (
        "{apiVersion: argoproj.io/v1alpha1, kind: WorkflowTemplate, metadata: {name: nsys-test}, spec: {templates: []}}"
    )
    first = declare(manifests={"a.yaml": theirs, "b.yaml": TEAM})
    moved = declare(manifests={"renamed.yml": f"{TEAM}---\n{theirs}"})
    template = first.all("WorkflowTemplate")["nsys-test"]
    assert (template.urn, template.inputs["spec"]) == (prod.all("WorkflowTemplate")["nsys-test"].urn, {"templates": []})
    assert first.resources == moved.resources


def test_the_teams_claims_are_guarded_like_ours_and_its_secrets_come_before_our_pods(declare):
    declared = declare(manifests={"team.yaml": TEAM})
    claim = declared.all("PersistentVolumeClaim")["their-data"]
    assert claim.protect and claim.inputs["metadata"]["annotations"]["pulumi.com/skipAwait"] == "true"
    assert declared.all("Secret")["theirs"].urn in declared.waits_for(declared.all("Deployment")["minio"])

    opted_out = TEAM.replace("{name: their-data}", '{name: their-data, annotations: {foxhunt.io/protect: "false"}}')
    assert not declare(manifests={"team.yaml": opted_out}).all("PersistentVolumeClaim")["their-data"].protect


def test_an_object_with_no_name_is_refused_before_anything_is_registered(tmp_path):
    nameless = "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: once-}}"
    with pytest.raises(InputError, match=r"once\.yaml:1: ConfigMap/once- has only a generateName"):
        offline_preview(write_project(tmp_path, manifests={"once.yaml": nameless}))
