import json
import re

import pytest

from components.workflows.shared.scripts.marks import LIMITED
from components.workflows.shared.steps import RETRY_ON_NODE_LOSS
from foxcore.errors import InputError
from foxcore.placement.pool import GPU, NETWORK_NOT_READY, NO_SCALE_DOWN, POOL_LABEL, ZONE_LABEL
from foxcore.rules.check import check
from tests.support.stacks import REMOVE, find, prod_platform

NAMES = ["ensure-binary", "nsys-test", "train-multi-seed", "load-data"]
PROD = prod_platform()


def spec_of(name, platform=PROD):
    return find(platform, "WorkflowTemplate", name)["spec"]


def step(name, template, platform=PROD):
    [found] = [one for one in spec_of(name, platform)["templates"] if one["name"] == template]
    return found


def pods_of(name, platform=PROD):
    return [template for template in spec_of(name, platform)["templates"] if "container" in template]


def containers_of(pod):
    return [pod["container"], *pod.get("initContainers", [])]


def env_of(container):
    return {variable["name"]: variable.get("value") for variable in container["env"]}


def parameters_of(name, platform=PROD):
    return {parameter["name"]: parameter for parameter in spec_of(name, platform)["arguments"]["parameters"]}


def locks_of(template):
    return {mutex["name"] for mutex in template.get("synchronization", {}).get("mutexes", [])}


@pytest.mark.parametrize("name", NAMES)
def test_every_pod_is_placed_bounded_guarded_and_retried(name):
    spec = spec_of(name)
    assert spec["activeDeadlineSeconds"] and spec["ttlStrategy"] and spec["podGC"]["strategy"] == "OnPodCompletion"
    for pod in pods_of(name):
        assert pod["nodeSelector"].keys() == {POOL_LABEL, ZONE_LABEL}
        assert {toleration["key"] for toleration in pod.get("tolerations", [])} <= {GPU, NETWORK_NOT_READY.key}
        assert 0 < pod["activeDeadlineSeconds"] < spec["activeDeadlineSeconds"]
        assert NO_SCALE_DOWN.items() <= pod["metadata"]["annotations"].items()
        assert LIMITED.items() <= pod["metadata"]["labels"].items()
        assert pod["retryStrategy"] == RETRY_ON_NODE_LOSS
        assert "{{" not in json.dumps([(one["command"], one["args"]) for one in containers_of(pod)])


@pytest.mark.parametrize(
    ("message", "retried"),
    [
        ("pod deleted", True),
        ("Pod was terminated in response to imminent node shutdown.", True),
        ("Pod was rejected: Node didn't have enough resource: nvidia.com/gpu", True),
        ("pod failed: neither main nor wait container completed successfully", True),
        ("main: Error (exit code 143)", True),
        ("main: Error (exit code 101)", False),
        ("main: Error (exit code 1): assertion failed: pod deleted", False),
        ("main: OOMKilled (exit code 137)", False),
        ("wait: Error (exit code 64): Access Denied.", False),
        ("Pod was active on the node longer than the specified deadline", False),
    ],
)
def test_only_the_loss_of_a_node_is_retried(message, retried):
    pattern = RETRY_ON_NODE_LOSS["expression"].split("'")[1]
    assert bool(re.search(pattern, message)) == retried


def test_runs_are_kept_for_as_long_as_argos_setting_says():
    ttl = spec_of("nsys-test", prod_platform({"argo.keepWorkflowsDays": 2}))["ttlStrategy"]
    assert ttl == {"secondsAfterCompletion": 2 * 24 * 3600}


def test_locks_follow_from_the_claims():
    platform = prod_platform({"workflows.data.claim": "test-data-pvc", "workflows.nsysTest.cacheClaim": "bin-cache"})
    locks = {pod["name"]: locks_of(pod) for pod in pods_of("nsys-test", platform) if locks_of(pod)}
    data = {"claim-test-data-pvc"}
    assert locks == {"compile": {"claim-bin-cache"}, "check-data": data, "profile": data}
    assert locks_of(step("train-multi-seed", "all-seeds", platform)) == {"claim-test-data-pvc"}
    assert not locks_of(step("train-multi-seed", "train", platform))


@pytest.mark.parametrize("name", ["nsys-test", "train-multi-seed"])
@pytest.mark.parametrize("source", ["claim", "bucket"])
def test_no_container_that_runs_the_teams_code_can_see_a_secret(name, source):
    platform = prod_platform({"workflows.data.source": source})
    for pod in pods_of(name, platform):
        secret_volumes = {volume["name"] for volume in pod.get("volumes", []) if "secret" in volume}
        for container in containers_of(pod):
            sees_a_secret = "secretKeyRef" in json.dumps(container["env"]) or secret_volumes & {
                mount["name"] for mount in container.get("volumeMounts", [])
            }
            assert not (sees_a_secret and container["image"].startswith(platform.site.registry))
    # nsys records the environment of every process that it can see.
    assert not re.search("shareProcessNamespace|hostPID", json.dumps(spec_of(name, platform)))


def test_the_compute_capability_follows_the_node_type():
    platform = prod_platform({"pools.ci-training-l40s.nodeType": "H100-1-80G"})
    assert parameters_of("nsys-test", platform)["cuda-compute-cap"]["value"] == "90"
    capabilities = env_of(step("ensure-binary", "resolve", platform)["container"])["POOL_CAPABILITIES"]
    assert capabilities == "ci-training-l40s=90 ci-training=89"


def test_a_run_may_name_only_gpu_pools_of_the_zone_that_have_room():
    elsewhere = {"nodeType": "L4-2-24G", "zone": "fr-par-1", "min": 0, "max": 1}
    small = {"nodeType": "L4-1-24G", "min": 0, "max": 1}
    platform = prod_platform({"pools.far": elsewhere, "pools.small": small, "workflows.nsysTest.memory": "64Gi"})
    assert parameters_of("nsys-test", platform)["gpu-pool"]["enum"] == ["ci-training-l40s", "ci-training"]
    assert "small" in parameters_of("train-multi-seed", platform)["gpu-pool"]["enum"]


def test_a_gpu_template_on_a_pool_without_gpus_is_refused():
    with pytest.raises(InputError, match=r"'ci-compile' has no GPU.*ci-training, ci-training-l40s"):
        prod_platform({"workflows.nsysTest.pool": "ci-compile"})


def test_a_new_node_type_needs_its_compute_capability():
    node_type = {"cpus": 8, "memoryGib": 96, "gpus": 1, "hourlyEur": {"fr-par-2": 2.0}}
    with pytest.raises(InputError, match="X1-1-96G needs a computeCapability"):
        prod_platform({"nodeTypes": {"X1-1-96G": node_type}, "pools.ci-training-l40s.nodeType": "X1-1-96G"})


@pytest.mark.parametrize(
    ("changes", "at_once", "reason"),
    [
        ({}, 1, "training-data-pvc is a block volume"),
        ({"pools.ci-training-l40s.nodeType": "L40S-4-48G"}, 4, "block volume"),
        ({"pools.ci-training-l40s.nodeType": "L40S-4-48G", "workflows.trainMultiSeed.cpu": "12"}, 2, "block volume"),
        ({"workflows.data.source": "bucket"}, 2, "its maximum"),
        ({"workflows.data.source": "bucket", "pools.ci-training-l40s.max": 5}, 5, "staged"),
        ({"workflows.data.source": "bucket", "gpuQuota": {"L40S-1-48G": 1}}, 1, "the GPU quota"),
    ],
)
def test_the_fan_out_follows_from_the_data_the_pool_and_the_quota(changes, at_once, reason):
    platform = prod_platform(changes)
    assert spec_of("train-multi-seed", platform)["parallelism"] == at_once
    note = platform.workflows.notes[0]
    assert note.startswith(f"train-multi-seed runs {at_once} at a time") and reason in note
    assert [finding.message for finding in check(platform) if "train-multi-seed" in finding.object] == []


def test_a_kept_binary_is_told_apart_by_what_it_was_built_with():
    def recipe(changes, name="train-multi-seed"):
        return env_of(step(name, "resolve", prod_platform(changes))["container"])["RECIPE"]

    assert recipe({}) == recipe({}, "ensure-binary") == recipe({"workflows.trainMultiSeed.env": {"RUST_LOG": "debug"}})
    different = [
        recipe({}),
        recipe({}, "nsys-test"),
        recipe({"workflows.build.env": {"RUSTFLAGS": "-Cpanic=abort"}}),
        recipe({"workflows.build.hook": []}),
        recipe({"workflows.images.builder": "example.org/builder:2"}),
    ]
    assert len(set(different)) == len(different)


def test_what_is_switched_off_needs_no_pool_or_claim():
    off = {f"workflows.{name}.enabled": False for name in ("ensureBinary", "nsysTest", "trainMultiSeed")}
    platform = prod_platform({**off, "workflows.build.pool": "gone", "volumes.cargo-target-cuda": REMOVE})
    assert [name for name in NAMES if name in {manifest.name for manifest in platform.manifests}] == ["load-data"]
    with pytest.raises(InputError, match="No pool is named 'gone'"):
        prod_platform({"workflows.build.pool": "gone"})


def test_staged_data_needs_no_claim():
    platform = prod_platform({"workflows.data": {"source": "bucket", "claim": "gone"}})
    assert "gone" not in json.dumps(spec_of("train-multi-seed", platform))


def test_the_engineers_role_reads_no_key_that_can_write():
    [secrets] = [rule for rule in find(PROD, "Role", "foxctl-user")["rules"] if rule["resources"] == ["secrets"]]
    assert secrets["verbs"] == ["get"] and PROD.site.store.reader_key.secret in secrets["resourceNames"]
    assert PROD.site.store.workflows_key.secret not in secrets["resourceNames"]


def test_upload_is_offered_only_where_workflows_may_write_results():
    off = {f"workflows.{name}.enabled": False for name in ("nsysTest", "trainMultiSeed")}
    closed = {"benchmarks": REMOVE, "minio.buckets.foxhunt-training-results": {"workflows": "read"}}
    offered = [
        {one["name"] for one in spec_of("ensure-binary", each)["templates"]}
        for each in (PROD, prod_platform(off | closed))
    ]
    assert offered[0] - offered[1] == {"upload"}
