"""Each case is the prod stack with a change that Scaleway, Helm, MinIO or the API server would refuse only later."""

import pytest

from components.minio.settings import DEFAULT_IMAGE
from foxcore.errors import InputError
from foxcore.rules.check import check
from tests.support.stacks import prod_platform

UUID = "11111111-1111-1111-1111-111111111111"
BACKUP = {"endpoint": "https://s3.example.org", "bucket": "copies", "secret": "key", "buckets": ["foxhunt-models"]}
ARM = "BASIC2-A16C-64G"


def mounted(claim):
    return {
        "volumes": {claim: {"size": "10Gi"}},
        "runners": {"main": {"pool": "gitlab", "volumes": {claim: {"path": "/a"}}}},
    } | {f"{section}.enabled": False for section in ("minio", "workflows", "benchmarks.nccl", "benchmarks.gds")}


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"runners.main.release": "argo-workflows"}, "The Helm release foxhunt/argo-workflows is declared at"),
        (
            {"registry": {"enabled": True, "pullSecret": "minio-reader"}},
            "The Secret foxhunt/minio-reader is declared at",
        ),
        ({"volumes.bin-cache.importId": "foxhunt/test-data-pvc"}, "foxhunt/bin-cache has the importId"),
        ({"argo.importId": "foxhunt/argo"}, "foxhunt/argo-workflows has the importId foxhunt/argo."),
        ({f"pools.{name}.importId": f"fr-par/{UUID}" for name in ("gitlab", "platform")}, "has the same id"),
        ({f"volumes.{name}.disk": f"fr-par-2/{UUID}" for name in ("bin-cache", "sccache-main")}, "has the same disk"),
        ({"cluster.importId": f"nl-ams/{UUID}"}, "outside the stack's region, fr-par"),
        ({"pools.gitlab.version": "1.37.1"}, "Nodes cannot be newer than the cluster"),
        ({f"runners.{name}.pool": "ci-compile" for name in ("gpu-2", "gpu2")}, "the same secret, gpu2RunnerToken"),
        ({"runners.rl.volumes.sccache-l4-pvc.path": "/mnt/training-data/"}, "has the same path, /mnt/training-data"),
        (mounted("data.v2"), "every job would be refused"),
        (mounted("logs"), "every job would be refused"),
        (mounted("a" * 64), "every job would be refused"),
        ({"runners.main.extraValues.runners": "x"}, "`runners` must be a map"),
        ({"pools.ci-compile.nodeType": ARM}, "is arm64, so what it compiles cannot run on ci-training-l40s"),
        ({"volumes.minio-data-new.disposable": True}, "holds MinIO's objects"),
        ({"minio.adopted": True, "minio.backup": BACKUP}, "An adopted MinIO gets no backup Job"),
        ({"cluster.name": ""}, "is not a name"),
        ({"workflows.git.url": ""}, "is not a repository's address"),
        ({"minio.rootUser": "foxhunt-runners"}, "one of the scoped users"),
        ({"minio.memory": "4"}, "less than 1Mi"),
        ({"workflows.build.memory": "16"}, "less than 1Mi"),
        ({"benchmarks.nccl.schedule": "0 8,24 * * *"}, "The hour in '0 8,24 * * *' must be from 0 to 23"),
        ({"minio.buckets.argo-logs.workflows": "read"}, "need 'write' on this bucket for their logs"),
        ({"minio.buckets.foxhunt-training-data.workflows": "none"}, "need 'read' on this bucket"),
        ({"workflows.buckets.models": "foxhunt-training-data"}, "'write' on this bucket for workflows.buckets.models"),
        ({"benchmarks.gds.bucket": "foxhunt-training-data"}, "'write' on this bucket for benchmarks.gds.bucket"),
    ],
)
def test_it_is_refused_with_its_cause(changes, problem):
    with pytest.raises(InputError) as refusal:
        prod_platform(changes)
    assert problem in str(refusal.value)


@pytest.mark.parametrize(
    "changes",
    [
        {"pools.ci-compile.nodeType": ARM, "workflows.enabled": False},
        {"pools.gitlab.version": "1.36.5"},
        {"benchmarks.nccl.schedule": "*/90 0-23/2 1,31 1-12 6"},
        {"minio.buckets.argo-logs.workflows": "none", "minio.workflowsUseRootKey": True},
        {"minio.buckets.foxhunt-models.workflows": "read", "workflows.trainMultiSeed.enabled": False},
        {"pools.spare": {"nodeType": "PRO2-S", "min": 0, "max": 1, "autoscaling": False}},
    ],
)
def test_its_harmless_neighbour_passes(changes):
    assert check(prod_platform(changes)) == []


@pytest.mark.parametrize(
    ("changes", "note"),
    [
        ({"cluster.version": "1.63"}, "Kubernetes 1.63 is newer than foxhunt knows"),
        ({"pools.gitlab.rootVolumeType": "b_ssd"}, "no new pool on b_ssd"),
        ({"pools.gitlab.rootVolumeType": "l_ssd"}, "not every node type offers"),
        ({"pools.gitlab.publicIp": False}, "Public Gateway"),
    ],
)
def test_what_only_scaleway_can_confirm_is_said(changes, note):
    assert note not in "".join(prod_platform().notes)
    assert note in "".join(prod_platform(changes).notes)


def test_a_pod_on_a_pool_that_never_has_a_node_is_an_error():
    found = check(prod_platform({"pools.ci-compile.autoscaling": False}))
    assert {finding.rule for finding in found} == {"too-many-pods"}
    assert all("ci-compile never has a node" in finding.message for finding in found)


def test_a_withdrawn_image_is_not_its_own_remedy():
    finding, *_ = check(prod_platform({"minio.image": "minio/minio:latest"}))
    assert DEFAULT_IMAGE in finding.fix
