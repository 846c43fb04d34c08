"""The steps that move a pool, and when doctor lets the old one go."""

import pytest

from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL
from foxctl.doctor.case import ADOPT_FIRST
from foxctl.doctor.examine import examine_drain
from foxctl.doctor.pool_move import Move, requested_move
from foxctl.live.account import OWN_NETWORK
from foxctl.live.state import StackState
from tests.support.clinic import MISPLACED, POOL, checks, in_order, kapsule_pool
from tests.support.live import RIGHT, WRONG, bound_claim, pod, workload
from tests.unit.doctor.test_pools import OLD


def test_a_move_to_a_new_name_adds_retargets_and_removes(clinic):
    move, both = Move("a", "b", "PRO2-M"), {"a": POOL, "b": POOL}
    running = [workload("StatefulSet", "gitaly", "a"), pod("gitaly-0", "a", on="a-1")]
    adding = clinic.finding("pool-move", *running, pools={"a": POOL}, move=move)
    assert in_order(adding.commands, "pools.b.nodeType=PRO2-M", "pulumi up", "condition=Ready")
    retargeting = clinic.finding("pool-move", *running, pools=both, move=move)
    assert in_order(retargeting.commands, 'pool-name":"b"', "status.phase=Pending", "rollout status")
    assert "drain" not in str(retargeting.commands)
    removing = clinic.finding("pool-move", pools=both, move=move)
    assert in_order(removing.commands, "a.protect=false", "pulumi up", "kubectl drain", "rm-all", "pulumi up")


def test_a_pool_is_not_removed_from_under_a_job_or_a_volume(clinic):
    job, db = pod("job", on="old-1", restartPolicy="Never"), pod("db", on="old-1", claims=["data"])
    for things, words in ([job], "has not finished"), ([db, bound_claim("data", WRONG)], "db has nowhere to go"):
        found = clinic.finding("pool-move", *things, pools=OLD | {"b": POOL}, move=Move("old", "b"))
        assert words in str(found.blockers) and all("cordon" in each for each in found.commands)


def test_a_move_retargets_the_stacks_own_settings_and_patches_only_what_others_run_there(clinic):
    selector = {POOL_LABEL: "old", ZONE_LABEL: WRONG}
    argo = {"pool": "old", "extraValues": {"controller": {"nodeSelector": selector}}}
    theirs = [workload("Deployment", "web", nodeSelector=selector), workload("Deployment", "other", "platform")]
    ours = workload(
        "Deployment", "argo", "old", metadata={"annotations": {"meta.helm.sh/release-name": "argo-workflows"}}
    )
    commands = clinic.finding(
        "pool-move", *theirs, ours, pools=OLD | {"b": POOL}, argo=argo, move=Move("old", "b")
    ).commands

    assert all(each in commands[0] for each in ("argo.pool=b", f'{POOL_LABEL}"]=b', f'{ZONE_LABEL}"]={RIGHT}'))
    assert in_order(
        commands, "pulumi up", f'"{POOL_LABEL}":"b","{ZONE_LABEL}":"{RIGHT}"', "rollout status deployment/web"
    )
    assert len(commands) == 4


@pytest.mark.parametrize(
    ("kind", "top", "waits"), [("Deployment", "template", True), ("CronJob", "jobTemplate", False)]
)
def test_a_patch_reaches_the_pods_template_and_only_a_rollout_is_waited_for(clinic, kind, top, waits):
    body = workload(kind, "web", "a")
    body["spec"] = {"jobTemplate": {"spec": body["spec"]}} if kind == "CronJob" else body["spec"]
    patch, *rest = clinic.finding("pool-move", body, pools={"a": POOL, "b": POOL}, move=Move("a", "b")).commands
    assert f'--patch={{"spec":{{"{top}":' in patch and ZONE_LABEL not in patch and len(rest) == waits


def test_a_move_to_a_node_type_that_does_not_exist_is_an_error(clinic):
    found = clinic.finding("pool-move", move=Move("platform", "b", "PRO2-XXXL"))
    assert found.severity == "error" and "PRO2-XXXL" in found.blockers[0] and not found.commands


def test_a_move_goes_no_further_until_the_cluster_is_adopted_and_the_new_pool_exists(clinic):
    case = clinic.case(pools={"a": POOL, "b": POOL})
    del case.account.pools["b"]
    [early] = requested_move(case, Move("a", "b"))
    [unadopted] = requested_move(clinic.case(state=lambda _: StackState()), Move("platform", "b"))
    assert (early.blockers, unadopted.blockers) == (("Scaleway has no pool b yet.",), (ADOPT_FIRST,))


@pytest.mark.parametrize(
    ("old", "spare", "goes"),
    [(POOL, {"protect": False}, True), (MISPLACED, {"protect": False}, False), (POOL, {}, False)],
    ids=["has moved", "has yet to move", "is the team's"],
)
def test_a_spare_is_removed_only_once_its_pool_has_moved(clinic, old, spare, goes):
    assert ("spare-pool" in checks(clinic.findings(pools={"old": old, "old-spare": POOL | spare}))) == goes


def test_a_spare_that_is_declared_already_must_have_a_node_before_the_drain(clinic):
    found = clinic.finding("pool-zone", pools=OLD | {"old-spare": POOL | {"protect": False}})
    assert in_order(found.commands, "pool-name=old-spare --for=condition=Ready", "kubectl drain")


def test_a_hand_made_pool_is_declared_before_it_is_moved(clinic):
    found = clinic.findings(kapsule_pool("by-hand"), move=Move("by-hand", "b"))
    assert checks(found) == ["undeclared-pool", "import-ids", "pool-move"] and not found[-1].commands
    assert found[-1].severity == "error"


def test_a_removal_that_stopped_halfway_is_not_protected_again(clinic):
    pools = {"a": POOL | {"protect": False}, "b": POOL}
    assert checks(clinic.findings(pools=pools, move=Move("a", "b"))) == ["pool-move"]
    assert checks(clinic.findings(pools=pools)) == ["unprotected"]


def test_the_last_check_before_a_removal_counts_on_no_replacement(clinic):
    found = clinic.finding("pool-move", pools=OLD | {"b": POOL}, move=Move("old", "b"))
    assert "foxctl doctor --stack=prod --can-drain=old --leave=old" in found.commands
    assert examine_drain(clinic.case(pod("late", "old", on="old-1"), pools=OLD, leave=["old"]), "old")


def test_a_pool_that_a_team_file_still_selects_is_not_removed(clinic):
    manifests = {"web.yaml": str(workload("Deployment", "web", "a"))}
    found = clinic.finding("pool-move", pools={"a": POOL, "b": POOL}, manifests=manifests, move=Move("a", "b"))
    assert "manifests/web.yaml:1" in found.blockers[0] and not found.commands


@pytest.mark.parametrize(("check", "move"), [("pool-zone", None), ("pool-move", Move("old", "new"))])
def test_a_move_names_what_the_new_pool_lacks_and_stops_for_a_network(clinic, check, move):
    def finding(*extras):
        return clinic.finding(check, kapsule_pool("old", WRONG, extras=extras), pools=OLD, move=move)

    assert (
        "It has user data and the security group web, which" in finding("user data", "the security group web").message
    )
    blocked = finding(OWN_NETWORK)
    assert not blocked.commands and OWN_NETWORK in blocked.blockers[0]
