"""Retained volumes that no claim is on. Their disks are billed, and erasing one cannot be undone."""

from collections.abc import Iterator

from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding
from foxctl.doctor.losses import LEFT_BEHIND, claim_key, find_losses, others_on_its_disk
from foxctl.doctor.rebinding import leave_behind
from foxctl.doctor.volume_move import is_on_a_copy_of
from foxctl.live.disk_commands import erased
from foxctl.live.objects import Volume
from foxctl.shell import kubectl


def replaced_volumes(case: Case) -> Iterator[Finding]:
    lost = {loss.claim.key for loss in find_losses(case)}
    for volume in case.cluster.volumes.values():
        key = claim_key(volume)
        if volume.phase == "Released" and volume.is_retained and volume.disk and key not in lost:
            advice, commands = _advice(volume, case)
            message = f"An earlier volume of {key} is kept in {volume.zone}, as {volume.name}. {advice}"
            yield Finding("old-volume", "note", volume.name, message.strip(), commands)


def _advice(volume: Volume, case: Case) -> tuple[str, list[str]]:
    forget = kubectl("delete", "pv", volume.name)
    if user := _other_user(volume, case):
        advice = f"Its disk is also that of {user}, so do not erase it or set this volume to Delete."
        is_recorded_twice = bool(others_on_its_disk(volume, case))
        return (f"{advice} This removes only the spare record.", [forget]) if is_recorded_twice else (advice, [])
    erase = erased(volume)
    claim = case.cluster.claims.get(claim_key(volume))
    if claim and is_on_a_copy_of(volume, claim, case):
        return "Delete it only once you have checked the copy. Then the move's snapshots and bucket can go too.", erase
    if volume.annotations.get(LEFT_BEHIND) == "unwanted" or (claim and not case.holds_data(claim)):
        return "This erases it for good.", erase
    mark = leave_behind(volume.name, "unwanted")
    return f"It may hold data that is nowhere else. To be given the commands that erase it, run: {mark}", []


def _other_user(volume: Volume, case: Case) -> str | None:
    """Another volume, one that the next `up` would make, or a server outside the cluster."""
    declared = [Volume(each.body) for each in case.platform.manifests if each.kind == "PersistentVolume"]
    others = [*others_on_its_disk(volume, case), *(each for each in declared if each.disk == volume.disk)]
    if others:
        return f"the volume {others[0].name}" if others[0].name != volume.name else "a volume of the stack"
    disk = case.account.disk(volume.disk) if case.account else None
    return "a server to which it is attached" if disk and disk.status == "in_use" else None
