"""What comes before any move: data volumes outlive their claims, and have a snapshot."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding
from foxctl.live.objects import Volume
from foxctl.shell import command, compact, kubectl

RECENT = timedelta(days=7)


def erasable_volumes(case: Case) -> Iterator[Finding]:
    if exposed := [
        (claim, volume) for claim, volume in case.bound if case.holds_data(claim) and not volume.is_retained
    ]:
        names = ", ".join(claim.key for claim, _ in exposed)
        message = f"Deleting one of these claims, or its namespace, would erase its data: {names}."
        retain = compact({"spec": {"persistentVolumeReclaimPolicy": "Retain"}})
        commands = [kubectl("patch", "pv", volume.name, f"--patch={retain}") for _, volume in exposed]
        yield Finding("reclaim-policy", "error", "volumes", message, commands)


def missing_snapshots(case: Case) -> Iterator[Finding]:
    if case.account is None:
        return
    since = datetime.now(UTC) - RECENT
    exposed = [
        (claim, volume)
        for claim, volume in case.bound
        if case.holds_data(claim)
        and case.account.disk(volume.disk)
        and not any(each.created > since for each in case.account.snapshots_of(volume.disk))
    ]
    if exposed:
        names = ", ".join(claim.key for claim, _ in exposed)
        message = f"Something is about to move, and these have no snapshot from the last {RECENT.days} days: {names}."
        commands = [take_snapshot(case, volume, f"safety-{claim.name}") for claim, volume in exposed]
        yield Finding("snapshot", "warning", "volumes", message, commands)


def take_snapshot(case: Case, volume: Volume, name: str) -> str:
    return scw(case, "block", "snapshot", "create", volume.disk, f"name={name}", f"zone={volume.zone}", "--wait")


def scw(case: Case, *words: object) -> str:
    """For a command that makes something. Left to itself, scw would use the key's default project."""
    return command("scw", *words, *([f"project-id={case.account.project_id}"] if case.account else []))
