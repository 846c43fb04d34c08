"""A claim that has left its disk is an error, and no advice erases a disk that is in use."""

import json
import shlex
from dataclasses import replace

import pytest

from foxctl.doctor.case import ADOPT_FIRST
from foxctl.doctor.examine import examine
from foxctl.doctor.losses import LEFT_BEHIND
from foxctl.doctor.users import STOPPED
from foxctl.live.account import Disk
from tests.support.clinic import MISPLACED, checks, disk, in_order
from tests.support.live import RIGHT, WRONG, bound_claim, pod, thing, uuid, workload
from tests.support.workloads import as_yaml, claim, kube

VOLUMES = {"data": {"size": "10Gi"}}
NAMESPACE = thing("v1", "Namespace", "foxhunt", None)
USER = workload("Deployment", "db", claims=["data"], spec={"replicas": 2})
UP = "pulumi up --stack=prod --refresh '--target=**:PersistentVolumeClaim::foxhunt/data'"


def volume(of, phase="Released", name=None, mark=None, **options):
    """A volume of the claim `data`, and the disk `uuid(of)`."""
    _, body = bound_claim(of, **options)
    body["spec"]["claimRef"]["name"] = "data"
    body["metadata"] |= {"name": name or f"pv-{of}", "annotations": {LEFT_BEHIND: mark} if mark else {}}
    return body | {"status": {"phase": phase}}


def claim_on(name, **metadata):
    return bound_claim("data", volumeName=name, metadata=metadata)[0]


OLD = (volume("old"), disk("old"))
REMADE = (claim_on("pv-new"), volume("new", "Bound"), disk("new"))


def found(clinic, *things, volumes=VOLUMES, **options):
    return clinic.findings(NAMESPACE, *things, volumes=volumes, **options)


def recorded_as(uid, **spec):
    def edit(state):
        outputs = {"metadata": {"uid": uid}, "spec": spec}
        return replace(state, resources=[replace(each, outputs=outputs) for each in state.resources])

    return edit


def test_a_lost_claim_is_made_again_only_once_its_volume_is_reserved(clinic):
    [lost] = found(clinic, *OLD, USER)
    assert (lost.check, lost.severity) == ("lost-claim", "error") and f"{RIGHT}/{uuid('old')}" in lost.message
    assert in_order(lost.commands, "patch pv pv-old", UP, "volumeName}=pv-old") and "scale" not in str(lost.commands)


def test_a_remade_claim_goes_back_with_its_users_stopped_and_its_new_disk_kept(clinic):
    erasable = (claim_on("pv-new"), volume("new", "Bound", policy="Delete"))
    remade = clinic.finding("remade-claim", NAMESPACE, *OLD, *erasable, USER, volumes=VOLUMES)
    steps = ["patch pv pv-new", "--replicas=0", f"pv-new {LEFT_BEHIND}=kept", "delete pvc data", "patch pv pv-old", UP]
    assert in_order(remade.commands, *steps, "volumeName}=pv-old", "--replicas=2", f"{STOPPED}-")


def test_the_steps_name_the_claims_namespace_and_free_only_the_old_claims_uid(clinic):
    assert found(clinic, *OLD, *REMADE)[0].commands == [
        f"kubectl annotate pv pv-new {LEFT_BEHIND}=kept --overwrite",
        "kubectl -n foxhunt delete pvc data --ignore-not-found --timeout=15m",
        """kubectl patch pv pv-old --type=merge '--patch={"spec":{"claimRef":{"uid":null,"resourceVersion":null}}}'""",
        UP,
        "kubectl -n foxhunt wait pvc/data '--for=jsonpath={.status.phase}=Bound' --timeout=5m",
        "kubectl -n foxhunt wait pvc/data '--for=jsonpath={.spec.volumeName}=pv-old' --timeout=5m",
    ]


def test_a_claim_that_waits_for_its_pod_to_be_deleted_is_an_error_already(clinic):
    [lost] = found(clinic, claim_on("pv-old", deletionTimestamp="now"), volume("old", "Bound"), disk("old"), USER)
    assert lost.check == "lost-claim"
    assert in_order(lost.commands, "--replicas=0", "delete pvc", "patch pv pv-old", UP, "--replicas=2")


def test_steps_that_were_cut_short_are_taken_up_and_nothing_starts_before_their_end(clinic):
    stopped = workload("Deployment", "db", claims=["data"], spec={"replicas": 0})
    stopped["metadata"]["annotations"] = {STOPPED: "2"}
    [lost] = found(clinic, volume("old", "Available"), disk("old"), volume("new", mark="kept"), stopped)
    assert lost.commands[0] == UP and in_order(lost.commands, "volumeName}=pv-old", "--replicas=2")


def test_a_claim_that_names_its_volume_and_is_not_bound_yet_does_not_leave_it_behind(clinic):
    remade = clinic.finding("remade-claim", NAMESPACE, claim_on("pv-old"), *OLD, USER)
    assert in_order(remade.commands, "patch pv pv-old") and LEFT_BEHIND not in str(remade.commands)


def test_a_claim_of_others_is_made_again_as_it_is(clinic):
    things = (claim_on("pv-new", labels={"app": "db"}), volume("new", "Bound", policy="Delete"), *OLD, USER)
    remade = clinic.finding("remade-claim", NAMESPACE, *things)
    assert in_order(remade.commands, "patch pv pv-new", "--replicas=0", "replace --force", "patch pv pv-old")
    [made] = [json.loads(shlex.split(each)[2]) for each in remade.commands if "replace --force" in each]
    assert (made["spec"]["volumeName"], made["metadata"]["labels"]) == ("pv-old", {"app": "db"})
    assert "pulumi" not in str(remade.commands)


def test_a_lost_claim_of_others_has_its_volume_reserved_for_its_owner_to_make_it_again(clinic):
    [lost] = found(clinic, *OLD, USER, volumes={})
    assert lost.subject == "foxhunt/data" and "The stack did not make it" in str(lost.blockers)
    assert in_order(lost.commands, "patch pv pv-old")


def test_a_workload_that_lost_two_claims_starts_only_after_the_second(clinic):
    _, logs = bound_claim("logs")
    both = workload("Deployment", "db", claims=["data", "logs"], spec={"replicas": 0})
    both["metadata"]["annotations"] = {STOPPED: "2"}
    things = (*OLD, logs | {"status": {"phase": "Released"}}, disk("logs"), both)
    first, second = found(clinic, *things, volumes=VOLUMES | {"logs": {"size": "10Gi"}})
    assert first.commands and "--replicas=2" not in str(first.commands) and "--replicas=2" in str(second.commands)


def test_it_is_the_declared_size_that_must_fit_since_up_makes_the_claim_again(clinic):
    [remade] = found(clinic, *OLD, *REMADE, volumes={"data": {"size": "20Gi"}})
    assert "It asks for 20Gi" in str(remade.blockers) and not remade.commands


def test_a_teams_claim_is_not_made_again_empty_while_scaleway_has_its_disk(clinic):
    manifests = {"data.yaml": as_yaml(claim("data", f"foxhunt-bssd-{RIGHT}"))}
    stray = Disk(uuid("old"), RIGHT, "pvc-first")
    [lost] = found(clinic, stray, volumes={}, manifests=manifests, state=recorded_as("first"))
    assert "Add a PersistentVolume for its disk" in str(lost.blockers) and not lost.commands


def test_a_volume_that_is_being_erased_is_not_one_to_go_back_to(clinic):
    lost = clinic.finding("lost-claim", volume("old", policy="Delete"), disk("old"), volumes=VOLUMES)
    assert "No retained disk of it was found" in lost.message and not lost.commands


def test_a_claim_on_the_volume_that_it_names_hides_no_loss_that_comes_after_it(clinic):
    manifests = {"a.yaml": as_yaml(claim("a", "scw-bssd", volumeName="pv-a"))}
    assert (
        clinic.finding("lost-claim", bound_claim("a"), *OLD, volumes=VOLUMES, manifests=manifests).subject
        == "foxhunt/data"
    )


@pytest.mark.parametrize(("name", "is_lost"), [("pv-old", True), (f"disk-{uuid('old')}", False)])
def test_a_reserved_volume_that_the_claim_passed_over_is_a_loss_unless_a_move_made_it(clinic, name, is_lost):
    assert ("remade-claim" in checks(found(clinic, volume("old", "Available", name), disk("old"), *REMADE))) == is_lost


def test_a_claim_is_not_made_again_before_the_cluster_is_adopted(clinic):
    lost = clinic.finding("lost-claim", *OLD, volumes=VOLUMES, state=lambda state: replace(state, resources=[]))
    assert ADOPT_FIRST in lost.blockers and not lost.commands


def test_a_stray_disk_outside_its_claims_declared_zone_takes_the_claim_with_it(clinic):
    volumes, stray = {"data": {"size": "10Gi", "zone": WRONG}}, Disk(uuid("old"), RIGHT, "pvc-first")
    lost = clinic.finding("lost-claim", stray, volumes=volumes, state=recorded_as("first"))
    assert f"volumes.data.zone={RIGHT}" in lost.commands[0]


def test_a_cache_hides_no_loss_that_comes_after_it(clinic):
    volumes = {"a-cache": {"size": "1Gi", "disposable": True}, **VOLUMES}
    assert [each.subject for each in found(clinic, *OLD, volumes=volumes)] == ["foxhunt/data"]


def test_a_claim_goes_back_to_the_disk_that_the_stack_names_and_no_other(clinic):
    volumes, name = {"data": {"size": "10Gi", "disk": f"{RIGHT}/{uuid('mine')}"}}, f"disk-{uuid('mine')}"
    mine = volume("mine", name=name)
    lost = clinic.finding("lost-claim", NAMESPACE, mine, disk("mine"), *OLD, volumes=volumes)
    assert in_order(lost.commands, f"patch pv {name}", f"PersistentVolume::{name}") and "pv-old" not in str(
        lost.commands
    )
    assert "Scaleway lists no" in str(clinic.finding("lost-claim", mine, *OLD, volumes=volumes).blockers)
    assert f"volumeName}}={name}" in str(clinic.finding("lost-claim", disk("mine"), *OLD, volumes=volumes).commands)


def test_a_volume_that_is_reserved_is_taken_before_one_that_is_released(clinic):
    [lost] = found(clinic, *OLD, volume("picked", "Available"), disk("picked"))
    assert lost.commands[0] == UP and "volumeName}=pv-picked" in lost.commands[-1]


@pytest.mark.parametrize(
    "things",
    [
        [claim_on("pv-new", ownerReferences=[{"kind": "Pod", "name": "it"}]), *REMADE[1:], *OLD],
        [claim_on("pv-new", ownerReferences=[{"kind": "Workflow", "name": "it"}]), *REMADE[1:], *OLD],
        [bound_claim("data", volumeName="pv-new", dataSource={"name": "snapshot"})[0], *REMADE[1:], *OLD],
        [claim_on("pv-old", deletionTimestamp="now"), volume("old", "Bound"), disk("old")],
        [claim_on("pv-old", deletionTimestamp="now"), volume("old", "Bound", mark="kept"), disk("old"), USER],
        [claim_on(None), volume("old", "Available"), disk("old")],
    ],
    ids=["a pod's", "a workflow's", "from a snapshot", "deleted and unused", "deleted on purpose", "about to bind"],
)
def test_what_was_meant_is_no_loss(clinic, things):
    assert not {"lost-claim", "remade-claim"} & set(checks(found(clinic, *things, volumes={})))


def test_an_adopted_claim_loses_its_import_id_and_a_lost_namespace_is_made_too(clinic):
    lost = clinic.finding("lost-claim", *OLD, volumes={"data": {"size": "10Gi", "importId": "foxhunt/data"}})
    assert in_order(lost.commands, "volumes.data.importId", f"{UP} '--target=**:core/v1:Namespace::foxhunt'")


@pytest.mark.parametrize("name", ["data", "foxhunt/data"])
def test_a_teams_lost_claim_is_taken_out_of_imports_and_nothing_else_is(clinic, name):
    manifests = {"data.yaml": as_yaml(claim("data", f"foxhunt-bssd-{RIGHT}"), kube("ConfigMap", "data"))}
    imports = ["ConfigMap/data", f"PersistentVolumeClaim/{name}"]
    lost = clinic.finding("lost-claim", NAMESPACE, *OLD, manifests=manifests, imports=imports)
    assert in_order(lost.commands, "imports[1]", UP) and "imports[0]" not in str(lost.commands)


def test_a_disk_that_has_lost_its_volume_too_is_found_at_scaleway(clinic):
    [lost] = found(clinic, Disk(uuid("old"), RIGHT, "pvc-first"), disk("other"), state=recorded_as("first"))
    assert in_order(lost.commands, f"data.disk={RIGHT}/{uuid('old')}", f"PersistentVolume::disk-{uuid('old')}")


def test_that_disk_is_known_by_the_volume_in_the_state_and_keeps_its_zone(clinic):
    disks = [Disk(uuid("other"), RIGHT, "pvc-second"), Disk(uuid("old"), WRONG, "pvc-first")]
    [lost] = found(clinic, *disks, state=recorded_as("second", volumeName="pvc-first"))
    assert f"volumes.data.disk={WRONG}/{uuid('old')} --plaintext=volumes.data.zone={WRONG}" in lost.commands[0]


def test_a_claim_that_was_made_again_by_hand_is_known_by_its_uid(clinic):
    new = f"pvc-{uuid('data')}"
    things = (claim_on(new), volume("new", "Bound", new))
    assert found(clinic, *things, state=recorded_as(uuid("data"))) == []
    [remade] = found(clinic, *things, state=recorded_as("first"))
    assert remade.check == "remade-claim" and "foxctl restore" in str(remade.blockers) and not remade.commands


def test_a_claim_whose_first_volume_was_left_on_purpose_is_no_loss_for_its_new_uid(clinic):
    new, left = f"pvc-{uuid('data')}", volume("old", mark="kept")
    left["spec"]["claimRef"]["uid"] = "first"
    assert checks(found(clinic, claim_on(new), volume("new", "Bound", new), left, state=recorded_as("first"))) == [
        "old-volume"
    ]


def test_a_claim_that_was_made_again_and_has_no_disk_yet_is_known_by_its_uid_too(clinic):
    waiting = claim_on(None)
    del waiting["spec"]["volumeName"]
    assert "remade-claim" in checks(found(clinic, waiting, state=recorded_as("first")))


def test_a_lost_claim_is_an_error_without_keys_too(clinic):
    assert clinic.finding("lost-claim", volumes=VOLUMES, keys=False).severity == "error"


def test_a_volume_whose_disk_another_claim_has_now_is_not_one_to_go_back_to(clinic):
    heir, its_volume = bound_claim("heir")
    its_volume["spec"]["csi"] = OLD[0]["spec"]["csi"]
    lost = clinic.finding("lost-claim", *OLD, heir, its_volume, volumes=VOLUMES)
    assert "No retained disk of it was found" in lost.message and not lost.commands


def test_a_claim_is_bound_to_the_volume_that_its_manifest_names(clinic):
    manifests = {"data.yaml": as_yaml(claim("data", "scw-bssd", volumeName="pv-old"))}
    things = (NAMESPACE, *OLD, volume("other"), disk("other"))
    assert "volumeName}=pv-old" in str(clinic.finding("lost-claim", *things, manifests=manifests).commands)
    bound = (claim_on("pv-old"), volume("old", "Bound"), disk("old"), volume("other"))
    assert "remade-claim" not in checks(clinic.findings(*bound, manifests=manifests))


@pytest.mark.parametrize(
    ("things", "words"),
    [
        ([*OLD, volume("older"), disk("older")], "Only you can tell"),
        ([volume("old", size="5Gi"), disk("old")], "holds 5Gi"),
        ([volume("old")], "Scaleway lists no"),
        ([*OLD, *REMADE, pod("train", on="platform-1", claims=["data"], restartPolicy="Never")], "train is using it"),
        ([], "foxctl restore"),
    ],
)
def test_steps_that_could_not_end_well_are_withheld(clinic, things, words):
    [lost] = found(clinic, *things)
    assert lost.severity == "error" and words in str(lost.blockers) and not lost.commands


def test_no_other_step_is_given_while_a_claim_is_lost(clinic):
    lost, *others = found(clinic, *OLD, pools={"old": MISPLACED})
    assert lost.commands and checks(others) == ["pool-zone"] and not others[0].commands


@pytest.mark.parametrize(
    ("things", "volumes", "erases"),
    [
        ([*OLD, *REMADE], {"data": {"size": "10Gi", "disposable": True}}, True),
        ([volume("old", mark="unwanted"), *REMADE], VOLUMES, True),
        ([volume("old", mark="kept"), *REMADE], VOLUMES, False),
        (OLD, {}, False),
        ([volume("old", mark="unwanted"), disk("old", status="in_use")], {}, False),
    ],
    ids=["a cache", "unwanted", "kept", "removed from the stack", "attached"],
)
def test_a_disk_that_was_left_on_purpose_is_a_note(clinic, things, volumes, erases):
    [note] = found(clinic, *things, volumes=volumes)
    assert (note.check, note.severity, "volume delete" in str(note.commands)) == ("old-volume", "note", erases)


@pytest.mark.parametrize("disposable", [False, True])
def test_a_disk_that_another_volume_uses_is_never_offered_for_erasing(clinic, disposable):
    live = (claim_on("twin"), volume("old", "Bound", "twin"))
    volumes = {"data": {"size": "10Gi", "disposable": disposable}}
    [note] = found(clinic, volume("old", mark="unwanted"), *live, volumes=volumes)
    assert note.commands == ["kubectl delete pv pv-old"] and "also that of the volume twin" in note.message
    [armed] = found(clinic, volume("old", policy="Delete"), *live, volumes=volumes)
    assert armed.severity == "error" and in_order(armed.commands, "patch pv pv-old")


def test_a_disk_that_the_stack_is_about_to_bind_is_not_offered_either(clinic):
    volumes = {"other": {"size": "10Gi", "disk": f"{RIGHT}/{uuid('old')}"}}
    assert not clinic.finding("old-volume", volume("old", mark="unwanted"), volumes=volumes).commands


@pytest.mark.parametrize(
    ("storage_class", "disks", "keys", "is_named"),
    [
        (f"foxhunt-bssd-{RIGHT}", [], True, True),
        (f"foxhunt-bssd-{RIGHT}", [disk("data")], True, False),
        (f"foxhunt-bssd-{RIGHT}", [], False, False),
        ("scw-bssd", [], True, False),
        ("sbs-default", [], True, True),
    ],
)
def test_a_bound_claim_whose_disk_scaleway_does_not_list_is_named(clinic, storage_class, disks, keys, is_named):
    findings = found(clinic, bound_claim("data", storageClassName=storage_class), *disks, keys=keys)
    assert [each.subject for each in findings if each.check == "missing-disk"] == ["foxhunt/data"] * is_named


def test_a_claim_is_not_deleted_for_a_volume_that_lacks_its_access_mode(clinic):
    [remade] = found(clinic, *OLD, *REMADE, volumes={"data": {"size": "10Gi", "accessMode": "ReadWriteOncePod"}})
    assert "ReadWriteOncePod, which pv-old does not offer" in str(remade.blockers) and not remade.commands


def test_a_claim_goes_back_to_the_copy_that_a_move_made_and_not_to_the_disk_before_it(clinic):
    name = f"disk-{uuid('copy')}"
    lost = clinic.finding("lost-claim", *OLD, volume("copy", name=name), disk("copy"), volumes=VOLUMES)
    assert f"volumeName}}={name}" in lost.commands[-1]


def test_a_disk_that_another_volume_has_is_no_stray(clinic):
    heir = Disk(uuid("heir"), RIGHT, "pvc-first")
    [lost] = found(clinic, bound_claim("heir"), heir, state=recorded_as("first"))
    assert "No retained disk of it was found" in lost.message and not lost.commands


def test_a_lock_is_lifted_before_a_lost_claim_is_made_again(clinic):
    lock, lost, *_ = found(clinic, *OLD, state=lambda state: replace(state, locks=({"username": "ci"},)))
    assert (lock.commands, lost.check) == (["pulumi cancel --stack=prod"], "lost-claim")


def test_a_lost_claim_is_found_without_the_state(clinic):
    case = replace(clinic.case(*OLD, volumes=VOLUMES), state=None)
    assert "lost-claim" in checks(examine(case))
