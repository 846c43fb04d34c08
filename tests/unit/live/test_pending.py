import pytest

from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL
from foxctl.live.objects import Pod
from foxctl.live.pending import Cause, diagnose
from tests.support.live import RIGHT, WRONG, bound_claim, cluster_of, node, pod, thing
from tests.support.stacks import prod_platform

BUILD = pod("build", "ci-compile", claims=["cache"])


def why(subject, *objects, changes=None):
    pools = prod_platform(changes).pools
    cluster = cluster_of(node("platform"), bound_claim("cache"), subject, *objects)
    return diagnose(Pod(subject), cluster, pools)


@pytest.mark.parametrize(
    ("objects", "changes", "cause", "words"),
    [
        ([node("ci-compile", WRONG)], {"pools.ci-compile.zone": WRONG}, Cause.WRONG_ZONE, f"cache is in {RIGHT}"),
        ([], {"pools.ci-compile.zone": WRONG}, Cause.WRONG_ZONE, f"ci-compile, is in {WRONG}"),
        ([node("ci-compile", csi=False)], None, Cause.UNLABELLED_NODE, "ci-compile-1 is in the right zone"),
        ([], {"cluster.csiZoneLabel": False}, Cause.UNLABELLED_POOL, "it is empty"),
        ([], None, Cause.WAITING, "waits for pool ci-compile to add a node"),
    ],
)
def test_the_causes_of_the_volume_affinity_message_are_told_apart(objects, changes, cause, words):
    reason = why(BUILD, *objects, changes=changes)
    assert reason.cause == cause
    assert words in reason.text


def test_a_zone_selector_beside_a_pool_in_another_zone_is_a_wrong_zone():
    track_1 = pod("build", nodeSelector={POOL_LABEL: "ci-compile", ZONE_LABEL: RIGHT})
    reason = why(track_1, changes={"pools.ci-compile.zone": WRONG})
    assert (reason.cause, reason.where) == (Cause.WRONG_ZONE, "ci-compile")
    assert "A selector cannot move a pool" in reason.text


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        (pod("a", "ci-compiel"), "the pool ci-compiel, which does not exist"),
        (pod("a", "gitlab"), "has the taint gitlab=true:NoSchedule"),
        (pod("a", "platform", cpu="64"), "the pod needs 64 CPU"),
    ],
)
def test_a_pod_that_no_pool_suits_is_told_what_the_closest_lacks(subject, words):
    reason = why(subject)
    assert reason.cause == Cause.NO_POOL
    assert words in reason.text


def test_a_full_or_cordoned_pool_at_its_maximum_has_no_room():
    waiting, one_node = pod("a", "platform", cpu="3"), {"pools.platform.max": 1}
    assert "can allocate 2 CPU" in why(waiting, pod("big", on="platform-1", cpu="6"), changes=one_node).text
    cordoned = node("ci-compile-hm", unschedulable=True)
    assert "is cordoned" in why(pod("a", "ci-compile-hm"), cordoned).text


def test_a_missing_claim_is_named():
    refused = {"type": "PodScheduled", "message": 'persistentvolumeclaim "gone" not found'}
    reason = why(pod("a", claims=["gone"], status={"phase": "Pending", "conditions": [refused]}))
    assert (reason.cause, reason.text) == (
        Cause.MISSING_CLAIM,
        "It mounts the claim foxhunt/gone, which does not exist.",
    )


def test_a_placed_pod_is_told_what_keeps_it_from_starting():
    def placed(waiting, *objects):
        containers = [{"name": "main", "image": "minio/mc", "state": {"waiting": waiting}}]
        status = {"phase": "Pending", "containerStatuses": containers}
        return why(pod("a", on="platform-1", claims=["cache"], status=status), *objects).text

    creating = {"reason": "ContainerCreating"}
    assert "cannot pull minio/mc" in placed({"reason": "ImagePullBackOff"})
    assert 'secret "x" not found' in placed({"reason": "CreateContainerConfigError", "message": 'secret "x" not found'})
    assert "Pod foxhunt/other holds it on far-1" in placed(creating, pod("other", on="far-1", claims=["cache"]))
    assert "reports: no disk" in placed(creating, thing("v1", "Event", "e", reason="FailedMount", message="no disk"))
    assert placed(creating) == "It is starting on platform-1."


def test_with_no_right_to_read_nodes_the_scheduler_is_quoted():
    assert diagnose(Pod(BUILD), cluster_of(BUILD), {}).text == "The scheduler says: 0/2 nodes are available"
    with_pools = diagnose(Pod(BUILD), cluster_of(BUILD), prod_platform().pools).text
    assert "No node of pool ci-compile can take it yet" in with_pools and with_pools.endswith("nodes are available")


def test_a_running_pod_has_no_reason():
    assert why(pod("a", on="platform-1")) is None
