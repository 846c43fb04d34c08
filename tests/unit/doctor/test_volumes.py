"""Data is made safe first, and a claim leaves its disk only for a finished copy of the last write."""

import json
import shlex
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from foxctl.doctor.pool_move import Move
from foxctl.doctor.users import STOPPED
from foxctl.live.account import Disk
from foxctl.live.state import StackState
from tests.support.clinic import MISPLACED, checks, disk, in_order, snapshot
from tests.support.live import RIGHT, WRONG, bound_claim, pod, thing, uuid, workload
from tests.support.workloads import as_yaml, claim

DECLARED = {"data": {"size": "10Gi", "zone": WRONG, "storageClass": "scw-bssd"}}
DATA, DISK = bound_claim("data", WRONG), disk("data", WRONG)
SOURCE = snapshot("data", "move-data", WRONG)
IMPORTED = snapshot(None, f"copy-of-{SOURCE.uuid}")
COPY = Disk(uuid("copy"), RIGHT, IMPORTED.name)
USER = [workload("Deployment", "db", claims=["data"])]


def stage(clinic, *things, volumes=DECLARED, **options):
    return clinic.finding("volume-zone", *things, volumes=volumes, **options)


def test_data_is_retained_and_snapshotted_before_any_move_and_a_cache_is_not(clinic):
    claims = [bound_claim(name, policy="Delete") for name in ("unmanaged", "cache")]
    cache = {"cache": {"size": "10Gi", "disposable": True}}
    found = clinic.findings(*claims, disk("unmanaged"), disk("cache"), volumes=cache, pools={"old": MISPLACED})
    assert checks(found) == ["reclaim-policy", "snapshot", "pool-zone"]
    assert [each.severity for each in found] == ["error", "warning", "error"]
    assert all(each.message.endswith(": foxhunt/unmanaged.") for each in found[:2])
    [patch], [take] = found[0].commands, found[1].commands
    assert "pv-unmanaged" in patch and '"Retain"' in patch
    assert f"create {uuid('unmanaged')} " in take and f"zone={RIGHT}" in take and uuid("project") in take


@pytest.mark.parametrize(("fields", "counts"), [({}, True), ({"hours_ago": 200}, False), ({"status": "error"}, False)])
def test_only_a_recent_snapshot_that_did_not_fail_counts(clinic, fields, counts):
    found = clinic.findings(bound_claim("data"), disk("data"), snapshot("data", **fields), pools={"old": MISPLACED})
    assert ("snapshot" not in checks(found)) == counts


def test_a_volume_that_cannot_be_snapshotted_is_named(clinic):
    found = clinic.finding("snapshot", bound_claim("data"), pools={"old": MISPLACED})
    assert "back them up yourself: foxhunt/data" in found.message


def test_a_copy_takes_four_stages_and_only_the_last_touches_the_claim(clinic):
    running = pod("db-1", on="platform-1", claims=["data"], labels={"app.kubernetes.io/name": "db"})
    first = stage(clinic, DATA, DISK, USER, running).commands
    assert in_order(first, f"{STOPPED}=1", "--replicas=0", "--for=delete", "volume wait", "snapshot create")
    second = stage(clinic, DATA, DISK, SOURCE).commands
    assert in_order(second, "bucket create", f"export-to-object-storage snapshot-id={SOURCE.uuid}", "wait", "import-")
    third = stage(clinic, DATA, DISK, SOURCE, IMPORTED).commands
    assert f"from-snapshot.snapshot-id={IMPORTED.uuid} zone={RIGHT}" in third[-1]
    fourth = stage(clinic, DATA, DISK, SOURCE, IMPORTED, COPY).commands
    assert in_order(fourth, f"volumes.data.disk={RIGHT}/{COPY.uuid}", "volumes.data.zone", "pulumi up")
    assert "pulumi" not in str([first, second, third])


def test_each_stage_makes_what_the_next_one_looks_for(clinic):
    project, stored = (
        f"project-id={uuid('project')}",
        f"bucket=foxhunt-move-{uuid('cluster')[:8]} key={SOURCE.uuid}.qcow2",
    )
    first, second, third = (stage(clinic, DATA, DISK, *made) for made in ([], [SOURCE], [SOURCE, IMPORTED]))
    assert (first.severity, first.subject) == ("error", "foxhunt/data")
    assert f"scw block snapshot create {DISK.uuid} name={SOURCE.name} zone={WRONG}" in first.commands[-1]
    assert in_order(
        second.commands,
        f"scw block snapshot export-to-object-storage snapshot-id={SOURCE.uuid} {stored} zone={WRONG}",
        f"scw block snapshot wait {SOURCE.uuid}",
        f"scw block snapshot import-from-object-storage {stored} name={IMPORTED.name} zone={RIGHT} {project}",
    )
    assert in_order(third.commands, f"snapshot wait {IMPORTED.uuid}", f"volume create name={COPY.name} ")
    assert project in third.commands[-1]


@pytest.mark.parametrize(
    "since",
    [[replace(DISK, last_detached=datetime.now(UTC))], [replace(DISK, status="in_use")], [DISK, USER]],
    ids=["was attached", "is attached", "its user is back"],
)
def test_a_copy_is_begun_again_if_the_volume_may_have_been_written_since(clinic, since):
    assert "Stage 1 of 4" in stage(clinic, DATA, *since, SOURCE, IMPORTED, COPY).message


@pytest.mark.parametrize("status", ["creating", "error"])
def test_no_claim_is_bound_to_an_unfinished_copy(clinic, status):
    found = stage(clinic, DATA, DISK, SOURCE, IMPORTED, replace(COPY, status=status))
    assert "Stage 3 of 4" in found.message and "pulumi" not in str(found.commands)
    assert ("volume create" in str(found.commands)) == (status == "error")


@pytest.mark.parametrize(
    ("made", "failed", "again"),
    [
        ([], SOURCE, "snapshot create"),
        ([SOURCE], IMPORTED, "import-from-object-storage"),
        ([SOURCE, IMPORTED], COPY, "volume create"),
    ],
    ids=["snapshot", "import", "disk"],
)
def test_what_failed_is_made_again_and_nothing_uses_it_or_waits_for_it(clinic, made, failed, again):
    commands = stage(clinic, DATA, DISK, *made, replace(failed, status="error")).commands
    assert again in commands[-1] and failed.uuid not in str(commands)


@pytest.mark.parametrize("volumes", [DECLARED, {}], ids=["declared", "of others"])
def test_a_claim_is_bound_to_the_copy_that_worked_and_not_to_an_earlier_one_that_failed(clinic, volumes):
    failed = replace(COPY, uuid=uuid("failed"), status="error")
    commands = str(stage(clinic, DATA, DISK, SOURCE, IMPORTED, failed, COPY, volumes=volumes).commands)
    assert f"{RIGHT}/{COPY.uuid}" in commands and failed.uuid not in commands


@pytest.mark.parametrize(("volumes", "swap"), [(DECLARED, "pulumi up"), ({}, "replace --force")])
def test_the_step_that_deletes_a_claim_retains_its_volume_itself(clinic, volumes, swap):
    erasable = bound_claim("data", WRONG, policy="Delete")
    assert in_order(stage(clinic, erasable, DISK, SOURCE, IMPORTED, COPY, volumes=volumes).commands, "patch pv", swap)


def test_a_claim_of_others_keeps_its_name_labels_and_owner(clinic):
    metadata = {"labels": {"app": "db"}, "annotations": {"meta.helm.sh/release-name": "gitlab", "note": "it's $HOME"}}
    metadata["ownerReferences"] = [{"kind": "StatefulSet", "name": "db"}]
    origins = {key: {"name": "seed"} for key in ("dataSource", "dataSourceRef", "selector")}
    claim, old = bound_claim("data", WRONG, policy="Delete", metadata=metadata, **origins)
    old["spec"]["claimRef"]["uid"] = uuid("data")
    _, *made = stage(clinic, claim, old, DISK, SOURCE, IMPORTED, COPY, volumes={}).commands

    name = f"disk-{COPY.uuid}"
    plain, retained = (each["spec"] for each in bound_claim("data", volumeName=name))
    retained["csi"]["volumeHandle"] = f"{RIGHT}/{COPY.uuid}"
    assert made[0].endswith("| kubectl apply --filename=-")
    assert [json.loads(shlex.split(each)[2]) for each in made] == [
        {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": retained},
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": "data", "namespace": "foxhunt", **metadata},
            "spec": plain,
        },
    ]


def test_a_swap_whose_up_failed_is_taken_back_so_that_no_other_up_binds_a_stale_copy(clinic):
    armed = {"data": {"size": "10Gi", "disk": f"{RIGHT}/{COPY.uuid}", "protect": False}}
    first, second = clinic.findings(DATA, DISK, USER, SOURCE, IMPORTED, COPY, volumes=armed)
    assert in_order(first.commands, f"data.zone={WRONG} --plaintext=volumes.data.storageClass=scw-bssd", "data.disk")
    assert "Stage 1 of 4" in second.message and "pulumi up" not in str([first, second])


def test_a_cache_is_recreated(clinic):
    found = stage(clinic, DATA, DISK, volumes={"data": DECLARED["data"] | {"disposable": True}})
    assert in_order(found.commands, "volumes.data.zone", "pulumi up") and "scw" not in str(found.commands)


DELETING = {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"}}
OPERATED = {"ownerReferences": [{"kind": "Postgres", "name": "db", "controller": True}]}


def mounted_with(**csi):
    claim, volume = bound_claim("data", WRONG)
    volume["spec"]["csi"] |= csi
    return [claim, volume]


@pytest.mark.parametrize(
    ("things", "words"),
    [
        ([bound_claim("data", WRONG, size="2T"), DISK], "at most 1 TB"),
        ([DATA], "not a Block Storage volume"),
        ([mounted_with(fsType="xfs"), DISK], "encrypted or not ext4"),
        ([mounted_with(nodeStageSecretRef={"name": "passphrase"}), DISK], "encrypted or not ext4"),
        ([DATA, DISK, pod("train", on="platform-1", claims=["data"], restartPolicy="Never")], "train is using it"),
        ([DATA, DISK, workload("StatefulSet", "db", claims=["data"], spec=DELETING)], "would delete its claims"),
        ([DATA, DISK, workload("StatefulSet", "db", claims=["data"], metadata=OPERATED)], "would start it again"),
        ([DATA, DISK, workload("Deployment", "s3", claims=["data"], image="minio/minio")], "could never start again"),
    ],
)
def test_a_move_that_could_not_end_well_is_not_begun(clinic, things, words):
    found = stage(clinic, *things)
    assert found.severity == "error" and words in str(found.blockers) and not found.commands


def test_no_volume_is_moved_in_a_cluster_that_the_stack_does_not_manage(clinic):
    found = stage(clinic, DATA, DISK, state=lambda _: StackState())
    assert "Adopt it first" in str(found.blockers) and not found.commands


def test_a_swap_lifts_the_claims_protection_and_drops_its_old_class(clinic):
    commands = stage(clinic, DATA, DISK, SOURCE, IMPORTED, COPY).commands
    assert in_order(commands, "volumes.data.protect=false", "volumes.data.storageClass", "pulumi up")


def test_a_stopped_workload_is_started_again_only_once_its_volume_has_moved(clinic):
    stopped = workload(
        "Deployment", "db", claims=["data"], spec={"replicas": 0}, metadata={"annotations": {STOPPED: "3"}}
    )
    assert "stopped" not in checks(clinic.findings(DATA, DISK, stopped))
    found = clinic.finding("stopped", bound_claim("data"), stopped)
    assert found.severity == "error" and in_order(found.commands, "--replicas=3", f"{STOPPED}-")


def test_an_old_volume_is_offered_for_deletion_only_if_the_claim_is_on_its_copy(clinic):
    _, old = bound_claim("data", WRONG)
    old["status"]["phase"] = "Released"
    claim, present = bound_claim("copy")
    claim["metadata"]["name"] = "data"
    present["metadata"]["name"] = claim["spec"]["volumeName"] = f"disk-{COPY.uuid}"
    copied = clinic.finding("old-volume", old, claim, present, SOURCE, COPY)
    assert copied.severity == "note" and in_order(copied.commands, f"volume delete {DISK.uuid}", "delete pv pv-data")
    remade = clinic.finding("old-volume", old, claim, present, SOURCE, replace(COPY, name="pvc-1"))
    unseen = clinic.finding("old-volume", old, claim, present, keys=False)
    assert all("nowhere else" in each.message and not each.commands for each in (remade, unseen))


def steps(findings):
    return [(each.check, each.subject) for each in findings if each.commands and each.check != "snapshot"]


def test_one_workload_is_stopped_at_a_time_and_only_after_every_other_step(clinic):
    other = [bound_claim("logs", WRONG), disk("logs", WRONG), workload("Deployment", "web", claims=["logs"])]
    found = clinic.findings(DATA, DISK, USER, *other, pools={"old": MISPLACED})
    assert steps(found) == [("pool-zone", "old"), ("volume-zone", "foxhunt/data")]
    assert found[-1].blockers == ["Deployment foxhunt/db moves first."]


STOPPED_USER = workload(
    "StatefulSet", "db", claims=["data"], spec={"replicas": 0}, metadata={"annotations": {STOPPED: "3"}}
)


@pytest.mark.parametrize("made", [[], [IMPORTED], [IMPORTED, COPY]], ids=["stage 2", "stage 3", "stage 4"])
def test_no_unrelated_step_is_given_while_a_workload_is_stopped_and_the_last_stage_starts_it(clinic, made):
    unrelated = [bound_claim("logs", WRONG), disk("logs", WRONG)]
    found = clinic.findings(DATA, DISK, SOURCE, *made, STOPPED_USER, *unrelated, pools={"old": MISPLACED})
    assert steps(found) == [("volume-zone", "foxhunt/data")] and "pool-zone" in checks(found)
    [move] = [each for each in found if each.subject == "foxhunt/data"]
    assert in_order(move.commands, "replace --force", "--replicas=3") == (COPY in made)


def test_the_pool_of_a_workload_whose_volume_has_moved_follows_before_any_other(clinic):
    claim, moved = bound_claim("data", volumeName=f"disk-{uuid('data')}")
    moved["metadata"]["name"] = claim["spec"]["volumeName"]
    waiting = workload("StatefulSet", "db", "old", claims=["data"])
    found = clinic.findings(claim, moved, waiting, pools={"another": MISPLACED, "old": MISPLACED})
    assert steps(found) == [("pool-zone", "old")]


def test_a_safety_snapshot_may_lack_the_last_write_and_is_never_copied(clinic):
    assert "Stage 1 of 4" in stage(clinic, DATA, DISK, snapshot("data", "safety-data", WRONG)).message


@pytest.mark.parametrize(
    ("user", "clearing"),
    [
        (pod("done", on="platform-1", claims=["data"], status={"phase": "Succeeded"}), ["delete pod/done"]),
        (pod("waiting", claims=["data"]), []),
    ],
    ids=["finished", "pending"],
)
def test_a_pod_that_cannot_write_spoils_no_copy_and_is_not_waited_for(clinic, user, clearing):
    found = stage(clinic, DATA, DISK, SOURCE, IMPORTED, COPY, user)
    assert "Stage 4 of 4" in found.message and "--for=delete" not in str(found.commands)
    assert in_order(found.commands, *clearing, "pulumi up")


def test_a_cron_job_is_suspended_for_the_copy_and_nothing_starts_before_the_last_stage(clinic):
    nightly = thing("batch/v1", "CronJob", "nightly", spec={"jobTemplate": {"spec": USER[0]["spec"]}})
    commands = stage(clinic, DATA, DISK, nightly).commands
    assert in_order(commands, '"suspend":true', "snapshot create") and '"suspend":false' not in str(commands)


def test_a_claim_in_another_namespace_is_not_the_stacks_cache_of_the_same_name(clinic):
    theirs, volume = bound_claim("data", WRONG, metadata={"namespace": "other"})
    volume["spec"]["claimRef"]["namespace"] = "other"
    found = stage(clinic, theirs, volume, DISK, volumes={"data": {"size": "10Gi", "disposable": True}})
    assert found.subject == "other/data" and "Stage 1 of 4" in found.message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"keys": False}, "there are no keys"),
        ({"volumes": {}, "manifests": {"data.yaml": as_yaml(claim("data", "scw-bssd"))}}, "declared in manifests/"),
    ],
)
def test_a_copy_that_doctor_could_not_follow_or_bind_is_not_begun(clinic, options, words):
    found = stage(clinic, DATA, DISK, **options)
    assert words in str(found.blockers) and not found.commands


def test_a_pool_that_is_still_in_the_old_zone_is_waived_until_it_follows(clinic):
    user = {"db.yaml": str(workload("Deployment", "db", "old", claims=["data"]))}
    things = (DATA, DISK, SOURCE, IMPORTED, COPY)
    found = stage(clinic, *things, manifests=user, pools={"old": MISPLACED}, leave=["old"])
    assert in_order(found.commands, "rule=volume-zone", "pulumi up")


def test_a_move_whose_last_up_would_be_refused_is_not_begun(clinic):
    """The class of the old zone goes with the stack's last volume there."""
    manifests = {"team.yaml": as_yaml(claim("team", f"foxhunt-bssd-{WRONG}"))}
    volumes = {"data": {"size": "10Gi", "zone": WRONG}}
    found = stage(clinic, DATA, DISK, bound_claim("team"), volumes=volumes, manifests=manifests)
    assert "The preview would refuse it" in str(found.blockers) and not found.commands


def test_a_workload_whose_move_is_blocked_holds_up_no_other(clinic):
    other = [bound_claim("logs", WRONG), disk("logs", WRONG), workload("Deployment", "web", claims=["logs"])]
    assert steps(clinic.findings(DATA, USER, *other)) == [("volume-zone", "foxhunt/logs")]


@pytest.mark.parametrize(
    ("things", "options"),
    [([DATA, DISK], {}), ([bound_claim("data"), disk("data")], {"move": Move("platform", "b")})],
    ids=["a volume", "a pool on request"],
)
def test_every_kind_of_move_begins_with_a_snapshot(clinic, things, options):
    assert "snapshot create" in clinic.finding("snapshot", *things, **options).commands[0]


def test_a_claim_that_two_workloads_share_is_moved_once(clinic):
    found = clinic.findings(DATA, DISK, USER, workload("Deployment", "web", claims=["data"]))
    assert checks(found).count("volume-zone") == 1


def test_a_zone_that_was_edited_after_a_move_is_taken_back_with_the_claims_disk(clinic):
    claim, moved = bound_claim("data", volumeName=f"disk-{uuid('data')}")
    moved["metadata"]["name"] = claim["spec"]["volumeName"]
    found = clinic.finding("misstated-zone", claim, moved, volumes=DECLARED)
    assert found.severity == "error" and f"volumes.data.disk={RIGHT}/{uuid('data')}" in found.commands[0]


@pytest.mark.parametrize(("disposable", "expected"), [(False, ["unprotected"]), (True, [])])
def test_protection_that_a_move_lifted_is_put_back_on_data(clinic, disposable, expected):
    volumes = {"data": {"size": "10Gi", "protect": False, "disposable": disposable}}
    assert checks(clinic.findings(bound_claim("data"), volumes=volumes)) == expected
