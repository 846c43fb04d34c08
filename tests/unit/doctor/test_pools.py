"""What doctor finds in pools, and when it prints a drain."""

import pytest

from foxcore.errors import InputError
from foxcore.placement.pool import Taint
from foxctl.doctor.examine import examine, examine_drain
from foxctl.doctor.pool_move import Move
from foxctl.live.state import StackState
from tests.support.clinic import MISPLACED, POOL, checks, in_order, kapsule_pool, recorded
from tests.support.live import RIGHT, WRONG, bound_claim, node, pod, thing, uuid, workload

OLD = {"old": MISPLACED}
WEB = {"app": "web"}


def test_a_cluster_that_matches_its_stack_has_no_finding(clinic):
    assert clinic.findings(bound_claim("data"), pod("web", on="platform-1", claims=["data"])) == []


def test_a_pool_in_the_wrong_zone_is_bridged_checked_drained_and_only_then_replaced(clinic):
    found = clinic.finding("pool-zone", pod("web", "old", on="old-1"), pools=OLD)
    steps = ["pools.old-spare.min=1", "pulumi up", "condition=Ready", "cordon", "--can-drain=old", "kubectl drain"]
    assert in_order(found.commands, *steps, "pools.old.protect=false", "pools.old.zone", "pulumi up", "=Ready")
    assert sum("pulumi up" in each for each in found.commands) == 2 and found.severity == "error"
    assert "pools.old-spare.protect=false" in found.commands[0] and "--leave" not in str(found.commands)
    assert "down for the minutes until it has a node: foxhunt/web" in found.message


def test_each_pod_that_waits_for_the_new_pool_is_named_and_no_other(clinic):
    pods = [pod("a", "old", on="old-1"), pod("b", "old", on="old-1"), pod("free", on="old-1")]
    message = clinic.finding("pool-zone", *pods, pools=OLD).message
    assert ["foxhunt/a" in message, "foxhunt/b" in message, "foxhunt/free" in message] == [True, True, False]


def test_an_empty_pool_in_the_wrong_zone_is_seen_through_the_api_and_needs_no_spare(clinic):
    empty = kapsule_pool("old", WRONG, size=0, min_size=0, autoscaling=True)
    found = clinic.finding("pool-zone", empty, pools={"old": MISPLACED | {"min": 0}})
    assert in_order(found.commands, "--can-drain=old", "pulumi up") and "spare" not in str(found.commands)


def test_a_pool_that_is_elsewhere_on_purpose_is_left(clinic):
    assert clinic.findings(pools=OLD, leave=["old"]) == []


def budget(allowed):
    spec, status = {"selector": {"matchLabels": WEB}}, {} if allowed is None else {"disruptionsAllowed": allowed}
    return thing("policy/v1", "PodDisruptionBudget", "web", spec=spec, status=status)


def writes_to_its_node(**mount):
    mounts = [{"name": "main", "image": "app:1", "volumeMounts": [{"name": "host", "mountPath": "/data", **mount}]}]
    return pod("web", on="old-1", containers=mounts, volumes=[{"name": "host", "hostPath": {"path": "/srv"}}])


@pytest.mark.parametrize(
    ("things", "words"),
    [
        ([pod("db", on="old-1", claims=["data"]), bound_claim("data", WRONG)], "db has nowhere to go"),
        ([workload("StatefulSet", "db", "old", claims=["data"]), bound_claim("data", WRONG)], "nowhere to run"),
        ([pod("big", on="old-1", cpu="64")], "big has nowhere to go"),
        ([pod("web", on="old-1", nodeSelector={"by-hand": "yes"})], "web has nowhere to go"),
        ([pod("job", on="old-1", restartPolicy="Never")], "a job that has not finished"),
        ([pod("bare", on="old-1", owner=None)], "nothing would start it again"),
        ([pod("minio", on="old-1", image="minio/minio:latest")], "could never start again"),
        ([writes_to_its_node()], "writes to /srv on its node"),
        ([pod("web", on="old-1", labels=WEB), budget(0)], "lets 0 of its pods be down"),
        ([pod("web", on="old-1", labels=WEB), budget(None)], "lets 0 of its pods be down"),
        ([pod("bare", on="old-1", owner=None), pod("web", on="old-1")], "nothing would start it again"),
        (
            [
                workload("Deployment", "a"),
                workload("StatefulSet", "db", "old", claims=["data"]),
                bound_claim("data", WRONG),
            ],
            "nowhere to run",
        ),
        ([pod(name, "old", on="old-1", labels=WEB) for name in "ab"] + [budget(1)], "the drain needs 2"),
    ],
)
def test_no_drain_is_printed_while_anything_unmanaged_would_be_stranded(clinic, things, words):
    case = clinic.case(*things, pools=OLD)
    [recheck] = examine_drain(case, "old")
    found = clinic.finding("pool-zone", *things, pools=OLD)
    assert words in str(found.blockers) and words in str(recheck.blockers)
    assert found.severity == recheck.severity == "error"
    assert [each for each in found.commands if "cordon" not in each] == []


@pytest.mark.parametrize(
    "things",
    [
        [pod("web", on="old-1", labels=WEB), budget(1)],
        [pod("other", on="old-1"), budget(0)],
        [writes_to_its_node(readOnly=True)],
        [workload("StatefulSet", "db", "old"), bound_claim("unrelated", WRONG)],
    ],
    ids=["within its budget", "another's budget", "only reads its node", "another's claim"],
)
def test_what_loses_nothing_holds_up_no_drain(clinic, things):
    assert examine_drain(clinic.case(*things, pools=OLD), "old") == []


def test_only_that_pool_is_closed_and_drained(clinic):
    selector = "--selector=k8s.scaleway.com/pool-name=old"
    assert in_order(
        clinic.finding("pool-zone", pools=OLD).commands,
        f"kubectl cordon {selector}",
        f"kubectl drain {selector} --ignore-daemonsets --delete-emptydir-data --timeout=30m",
    )
    job, bare = pod("job", on="old-1", restartPolicy="Never"), pod("bare", on="old-1", owner=None)
    assert clinic.finding("pool-zone", job, pools=OLD).commands == [f"kubectl cordon {selector}"]
    assert not clinic.finding("pool-zone", job, bare, pools=OLD).commands


def test_room_is_not_counted_twice_nor_on_a_pool_that_is_to_go_too(clinic):
    pods = [pod(name, on="a-1", cpu="5") for name in ("one", "two")]
    assert examine_drain(clinic.case(pods[0], pools={"a": POOL, **OLD}), "a") == []
    [refusal] = examine_drain(clinic.case(*pods, pools={"a": POOL, **OLD}), "a")
    assert len(refusal.blockers) == 1


@pytest.mark.parametrize(("zone", "is_room"), [(RIGHT, True), (WRONG, False)], ids=["stays", "is to go too"])
def test_a_node_that_a_pool_could_add_is_room_if_that_pool_stays(clinic, zone, is_room):
    empty = kapsule_pool("b", zone, size=0, min_size=0, autoscaling=True)
    pods = [pod(name, on=f"{name}-1", cpu="5") for name in ("platform", "a")]
    assert (examine_drain(clinic.case(empty, *pods, pools={"a": POOL}), "a") == []) == is_room


def test_the_spare_is_room_for_a_pod_that_need_not_wait_for_the_new_pool(clinic):
    pods = [pod(name, on=f"{name}-1", cpu="5") for name in ("platform", "old")]
    found = clinic.finding("pool-zone", *pods, pools=OLD)
    assert found.commands and "are down" not in found.message


def test_the_last_check_before_a_drain_has_the_new_pool_in_the_right_zone(clinic):
    waiting = [workload("StatefulSet", "db", "old", claims=["data"]), bound_claim("data")]
    assert examine_drain(clinic.case(*waiting, pools=OLD), "old") == []


@pytest.mark.parametrize("shy", ["a", "platform"])
def test_pods_need_a_node_each_if_either_shuns_the_other(clinic, shy):
    term = {"labelSelector": {"matchLabels": WEB}, "topologyKey": "kubernetes.io/hostname"}
    apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    pods = [pod(name, on=f"{name}-1", labels=WEB, affinity=apart if name == shy else {}) for name in ("a", "platform")]
    [refusal] = examine_drain(clinic.case(*pods, pools={"a": POOL}), "a")
    assert "must not be beside" in refusal.blockers[0]


def test_daemons_and_finished_pods_hold_up_no_drain(clinic):
    done = pod("job", on="old-1", restartPolicy="Never", status={"phase": "Succeeded"})
    assert examine_drain(clinic.case(done, pod("csi", on="old-1", owner="DaemonSet", cpu="64"), pools=OLD), "old") == []


@pytest.mark.parametrize("protect", [True, False])
def test_a_zone_that_was_edited_ahead_of_the_drain_is_taken_back_before_any_up(clinic, protect):
    live = [kapsule_pool("old", WRONG, root_volume_type="b_ssd"), node("old", WRONG), pod("web", on="old-1")]
    found = clinic.findings(*live, kapsule_pool("by-hand"), pools={"old": POOL | {"protect": protect}})
    assert checks(found) == ["misstated-zone", "undeclared-pool", "import-ids", "pool-zone"]
    assert "pulumi up" not in str(found[0].commands)
    assert all(each in str(found[0].commands) for each in (f"old.zone={WRONG}", "b_ssd", "old.version 1.35.9"))
    assert in_order(found[-1].commands, "old-spare", "kubectl drain", "pools.old.zone")


def test_a_hand_made_pool_is_imported_as_it_is_and_its_id_is_removed_again(clinic):
    found = clinic.findings(kapsule_pool("by-hand", WRONG, size=0, min_size=0, max_size=3, autoscaling=True))
    assert checks(found) == ["undeclared-pool", "import-ids", "pool-zone"]
    assert f"pools.by-hand.importId=fr-par/{uuid('by-hand')}" in found[0].commands[0]
    assert f"pools.by-hand.zone={WRONG}" in found[0].commands[0]
    assert found[1].commands[0].endswith("pools.by-hand.importId")


def test_without_keys_pools_are_known_by_their_nodes(clinic):
    found = clinic.findings(node("by-hand", WRONG), pools=OLD, keys=False)
    assert [(each.check, each.subject, bool(each.commands)) for each in found] == [
        ("undeclared-pool", "by-hand", False),
        ("pool-zone", "by-hand", False),
        ("pool-zone", "old", True),
    ]


def test_a_live_taint_is_declared_as_text_and_a_missing_one_is_put_back(clinic):
    tainted = node("a", taints=[{"key": "a.io/b", "value": "true", "effect": "NoSchedule"}])
    found = clinic.finding("taints", kapsule_pool("a"), tainted, pools={"a": POOL})
    assert found.commands[0].endswith("""--type=string 'pools.a.taints["a.io/b"]' true""")
    declared = {"a": POOL | {"taints": {"team": "ml"}}}
    assert in_order(clinic.finding("taints", pools=declared).commands, "pulumi refresh", "pulumi up")
    assert clinic.findings(kapsule_pool("a", taints=(Taint("team", "ml"),)), pools=declared) == []


@pytest.mark.parametrize("known", [(), (recorded("PrivateNetwork", "network"),)], ids=["no state", "only a network"])
def test_no_up_is_printed_for_a_cluster_that_the_stack_does_not_manage(clinic, known):
    found = clinic.findings(kapsule_pool("by-hand", WRONG), pools=OLD, state=lambda _: StackState(known))
    assert checks(found)[0] == "not-adopted"
    assert [each for finding in found for each in finding.commands] == ["foxctl adopt --stack=prod --out=adopted"]


def test_another_clusters_state_and_unknown_pools_are_refused(clinic):
    with pytest.raises(InputError, match="is for the cluster fr-par/other, and the kubeconfig points at"):
        clinic.findings(state=lambda _: StackState((recorded("Cluster", "cluster", "fr-par/other"),)))
    with pytest.raises(InputError, match="Did you mean 'platform'"):
        clinic.findings(move=Move("platfrom", "b"))
    with pytest.raises(InputError, match="--to must name another pool"):
        clinic.findings(move=Move("platform", "platform"))
    with pytest.raises(InputError, match="Did you mean 'platform'"):
        examine_drain(clinic.case(), "platfrom")


def test_a_pool_in_trouble_is_reported_and_a_pod_that_waits_for_it_is_not_merely_waiting(clinic):
    ill = kapsule_pool("gpu", size=0, min_size=0, autoscaling=True, status="warning", error_message="Out of stock.")
    found = clinic.findings(ill, pod("train", "gpu"), pools={"gpu": POOL | {"min": 0}})
    assert [(each.check, each.severity) for each in found] == [
        ("pool-health", "warning"),
        ("pending:waiting", "warning"),
    ]
    assert all("Scaleway reports pool gpu as warning: Out of stock." in each.message for each in found)
    assert clinic.findings(kapsule_pool("gpu", status="scaling"), node("gpu"), pools={"gpu": POOL}) == []


def test_labels_that_only_tags_give_are_declared(clinic):
    tags = ["a=b", "noprefix=team=ml", "noprefix=kept=yes", "not a label=!", "plain"]
    pools = {"tagged": POOL | {"tags": tags, "labels": {"kept": "yes"}}}
    found = clinic.finding("tag-labels", kapsule_pool("tagged", tags=tuple(tags)), node("tagged"), pools=pools)
    assert in_order(found.commands, 'pools.tagged.labels["k8s.scaleway.com/a"]=b', "pulumi up")
    assert "the labels k8s.scaleway.com/a, team." in found.message


def test_a_pod_that_can_never_be_placed_is_an_error_behind_one_that_runs(clinic):
    [found] = clinic.findings(pod("fine", on="platform-1"), pod("huge", cpu="64"))
    assert (found.subject, found.severity) == ("foxhunt/huge", "error")


def test_a_pool_that_scaleway_no_longer_has_is_an_error(clinic):
    case = clinic.case(pools={"gone": POOL})
    del case.account.pools["gone"]
    assert [(each.check, each.severity) for each in examine(case)] == [("missing-pool", "error")]
