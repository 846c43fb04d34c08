"""The zone incident, replayed on the real scheduler: both of its causes, and what this stack does about each."""

import pytest

from foxcore.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, ZONE_LABEL
from foxctl.replacement import POOL, VOLUME
from foxctl.sandbox.incident.scenario import STUCK_PODS
from foxctl.sandbox.simulation.view import unschedulable_message
from tests.support.sandbox import pod_on, succeeded, wait_until

VOLUME_AFFINITY = "didn't match PersistentVolume's node affinity"


@pytest.fixture(scope="module")
def scenario(new_bench):
    with new_bench() as bench:
        done = bench.foxctl("sandbox", "up", "--scenario", "incident")
        assert done.returncode == 0, done.stderr
        bench.printed = done.stdout
        yield bench


def why_pending(bench, pod):
    return unschedulable_message(bench.get("pod", pod)) or ""


def labels_where_placed(bench, pod):
    node = wait_until(lambda: bench.get("pod", pod)["spec"].get("nodeName"))
    return bench.get("node", node)["metadata"]["labels"]


def set_csi_plugin(bench, pool, *, ready):
    pool_id = bench.cloud.named(POOL, pool).id
    with bench.cloud.edit() as account:
        account.get(POOL, pool_id).csi_plugin_ready = ready


def test_the_cluster_was_made_without_pulumi(scenario):
    assert scenario.engine.checkpoint() == {}
    assert "kubectl.kubernetes.io/last-applied-configuration" in scenario.get("svc", "minio")["metadata"]["annotations"]
    assert "glrt-" in scenario.helm("get", "values", "gitlab-runner-rl", "--namespace=foxhunt")


def test_a_pool_with_no_zone_cannot_reach_the_volumes(scenario):
    assert scenario.cloud.named(POOL, "ci-compile-hm").properties["zone"] == "fr-par-1"
    assert {disk.properties["zone"] for disk in scenario.cloud.all(VOLUME)} == {"fr-par-2"}
    assert VOLUME_AFFINITY in why_pending(scenario, "ensure-binary")
    assert VOLUME_AFFINITY in scenario.printed


def test_with_track_1_alone_the_pod_is_still_pending(scenario):
    assert scenario.get("pod", "ensure-binary-track-1")["spec"]["nodeSelector"][ZONE_LABEL] == "fr-par-2"
    assert "didn't match Pod's node affinity/selector" in why_pending(scenario, "ensure-binary-track-1")


def test_a_node_in_the_right_zone_gives_the_same_message_until_it_has_the_csi_label(scenario):
    set_csi_plugin(scenario, "ci-training", ready=False)
    scenario.cloud.add_node(scenario.cloud.named(POOL, "ci-training").id)
    [node] = wait_until(lambda: scenario.get("nodes", f"--selector={POOL_LABEL}=ci-training"))
    assert node["metadata"]["labels"][ZONE_LABEL] == "fr-par-2"
    scenario.apply(pod_on("ci-training", "too-early", claim="sccache-l4-pvc"))
    wait_until(lambda: VOLUME_AFFINITY in why_pending(scenario, "too-early"))

    set_csi_plugin(scenario, "ci-training", ready=True)
    assert labels_where_placed(scenario, "too-early")[CSI_ZONE_LABEL] == "fr-par-2"


def test_an_empty_pool_without_the_csi_label_does_not_wake_for_a_bound_volume(scenario):
    scenario.apply(pod_on("ci-training-l40s", "asleep", claim="training-data-pvc"))
    wait_until(lambda: scenario.get("events", "--field-selector=involvedObject.name=asleep,reason=NotTriggerScaleUp"))
    assert scenario.cloud.named(POOL, "ci-training-l40s").nodes == []


def test_on_this_stack_the_same_pods_are_placed_whether_or_not_the_csi_plugin_is_ready(sandbox):
    succeeded(sandbox.up())
    sandbox.bind("bin-cache")
    set_csi_plugin(sandbox, "ci-compile-hm", ready=False)
    assert sandbox.cloud.named(POOL, "ci-compile-hm").nodes == []
    sandbox.kubectl("apply", "--namespace=foxhunt", f"--filename={STUCK_PODS}")
    for pod in ("ensure-binary", "ensure-binary-track-1"):
        labels = labels_where_placed(sandbox, pod)
        assert (labels[POOL_LABEL], labels[ZONE_LABEL]) == ("ci-compile-hm", "fr-par-2")
