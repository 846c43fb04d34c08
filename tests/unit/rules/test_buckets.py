"""Clients of MinIO: their address, their key and their buckets."""

import pytest

from foxcore.rules.check import check, check_submission
from tests.support.network import ENDPOINT, WITH_MINIO, client, key_in, location, transferring
from tests.support.stacks import prod_platform
from tests.support.workloads import findings, kube, parameters, runner, small_platform

ROOT = key_in("minio-credentials", "root-user", "root-password")
REPOSITORY = kube("ConfigMap", "repositories", data={"one": f"s3: {location('argo-logs', key=None)}"})


def broken(*documents, minio=None, **settings):
    return sorted(each.rule for each in findings(*documents, minio=WITH_MINIO["minio"] | (minio or {}), **settings))


@pytest.mark.parametrize(
    ("s3", "side", "expected"),
    [
        (location(), "outputs", []),
        (location("foxhunt-modls"), "inputs", ["unknown-bucket"]),
        (location("foxhunt-training-data"), "inputs", []),
        (location("foxhunt-training-data"), "outputs", ["bucket-access"]),
        (location("foxhunt-training-data", **ROOT), "outputs", []),
        (location(**key_in("minio-reader")), "inputs", []),
        (location(**key_in("minio-reader")), "outputs", ["bucket-access"]),
        (location(**key_in("minio-runners", "accesskey", "secretkey")), "inputs", ["bucket-access"]),
        (location(**key_in("minio-credentials", password="root-password")), "inputs", ["bucket-access"]),
        (location(**key_in("minio-credentials", "secret-key", "access-key")), "inputs", ["bucket-access"]),
        (location(accessKeySecret=None, secretKeySecret=None), "inputs", ["bucket-access"]),
        (location(**key_in("minio-workflows")), "inputs", ["unproved-bucket"]),
        (location(createBucketIfNotPresent={}), "outputs", ["bucket-access"]),
        (location("new", createBucketIfNotPresent={}, **ROOT), "outputs", []),
        (location(endpoint="minio:9000"), "inputs", []),
        (location(insecure=None), "inputs", ["store-address"]),
        (location(endpoint="minio"), "inputs", ["wrong-port"]),
        (location(endpoint="minio:9001"), "inputs", ["wrong-port"]),
        (location(endpoint=f"http://{ENDPOINT}"), "inputs", ["invalid-field"]),
        (location(endpoint="minio.default.svc:9000"), "inputs", ["store-address"]),
        (location(endpoint="s3.fr-par.scw.cloud"), "inputs", ["unproved-connection"]),
        (location("any", endpoint="s3.fr-par.scw.cloud", **key_in("minio-workflows")), "inputs", []),
    ],
)
def test_an_artifact_s_location(s3, side, expected):
    assert broken(transferring(s3, side)) == expected


@pytest.mark.parametrize(
    ("bucket", "expected"),
    [("argo-logs", []), ("foxhunt-models", ["ignored-bucket"]), ("foxhunt-training-data", ["bucket-access"])],
)
def test_a_bucket_with_no_endpoint_is_not_where_argo_writes(bucket, expected):
    reference = {"configMap": "repositories", "key": "one"}
    assert broken(REPOSITORY, transferring({"bucket": bucket, "key": "a"}, artifactRepositoryRef=reference)) == expected


def test_each_value_of_an_enum_is_tried():
    chosen = transferring(location("{{workflow.parameters.to}}"))
    chosen["spec"]["arguments"] = parameters({"to": ["foxhunt-models", "nowhere"]})
    assert [(each.rule, each.subject) for each in findings(chosen, **WITH_MINIO)] == [("unknown-bucket", "nowhere")]


def test_an_artifact_that_is_passed_as_an_argument_counts():
    passing = transferring(location())
    passing["spec"]["arguments"] = {"artifacts": [{"name": "data", "s3": location("nowhere")}]}
    assert broken(passing) == ["unknown-bucket"]


def test_a_submitted_workflow_is_checked_against_the_platform_s_minio():
    submitted = transferring(location("nowhere")) | {"kind": "Workflow"}
    assert [each.rule for each in check_submission(small_platform(**WITH_MINIO), submitted)] == ["unknown-bucket"]


def test_an_adopted_minio_may_have_any_bucket():
    assert broken(transferring(location("theirs", insecure=None)), minio={"adopted": True}) == []


@pytest.mark.parametrize(
    ("access", "expected"), [("write", []), ("read", ["unproved-bucket"]), ("none", ["bucket-access"])]
)
def test_a_runner_s_cache_needs_its_bucket(access, expected):
    cache = f'[runners.cache]\nType = "s3"\n[runners.cache.s3]\nServerAddress = "{ENDPOINT}"\nInsecure = true\n'
    values = runner(entry=cache + 'BucketName = "foxhunt-sccache"')
    values["runners"]["cache"] = {"secretName": "minio-runners"}
    minio = {"networkPolicy": False, "buckets": {"foxhunt-sccache": {"runners": access}}}
    assert broken(values, minio=minio) == expected


def test_our_own_policy_admits_only_the_clients_that_it_is_told_of():
    [finding] = check(small_platform(client(f"http://{ENDPOINT}"), **WITH_MINIO))
    assert (finding.rule, finding.object) == ("blocked-connection", "Pod/web")
    assert "app.kubernetes.io/part-of: foxhunt" in finding.fix
    assert broken(client(f"http://{ENDPOINT}"), minio={"clients": [{"app": "web"}]}) == []


def test_a_pod_with_a_client_of_its_own():
    def using(bucket, scheme="http"):
        pod = client(f"{scheme}://{ENDPOINT}")
        key = {"secretKeyRef": {"name": "minio-reader", "key": "access-key"}}
        pod["spec"]["containers"][0]["env"] += [{"name": "KEY", "valueFrom": key}, {"name": "BUCKET", "value": bucket}]
        return broken(pod, minio={"networkPolicy": False})

    assert using("foxhunt-models") == []
    assert using("foxhunt-binaries") == using("nowhere") == ["unproved-bucket"]
    assert using("foxhunt-models", "https") == ["store-address"]


@pytest.mark.parametrize(
    ("bucket", "changes", "warned"),
    [
        ("argo-logs", {}, True),
        ("foxhunt-binaries", {}, False),
        ("foxhunt-binaries", {"argo.extraValues.artifactRepository.s3.bucket": "foxhunt-binaries"}, True),
        ("argo-logs", {"argo.extraValues.artifactRepository.s3.bucket": "foxhunt-binaries"}, False),
    ],
)
def test_a_quota_on_the_bucket_of_argos_logs_is_a_warning(bucket, changes, warned):
    found = check(prod_platform({f"minio.buckets.{bucket}.quota": "10Gi", **changes}))
    assert [(each.rule, each.severity, each.subject) for each in found] == [("log-quota", "warning", bucket)] * warned
