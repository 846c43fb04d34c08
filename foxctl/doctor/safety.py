"""What comes before any move: data volumes outlive their claims, and have a snapshot."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding
from foxctl.doctor.losses import others_on_its_disk
from foxctl.live.account import Snapshot
from foxctl.live.disk_commands import retain, scw_in_project, snapshot
from foxctl.live.objects import Live, Volume

_RECENT = timedelta(days=7)
_BEFORE_A_ONE_WAY_STEP = timedelta(days=1)


def erasable_volumes(case: Case) -> Iterator[Finding]:
    if exposed := [
        (claim, volume) for claim, volume in case.bound if case.holds_data(claim) and not volume.is_retained
    ]:
        names = ", ".join(claim.key for claim, _ in exposed)
        message = f"Deleting one of these claims, or its namespace, would erase its data: {names}."
        yield Finding("reclaim-policy", "error", "volumes", message, [retain(volume) for _, volume in exposed])
    for volume in case.cluster.volumes.values():
        others = others_on_its_disk(volume, case)
        if others and not volume.is_retained and all(volume is not each for _, each in exposed):
            message = f"{volume.name} is set to erase its disk, which is also that of {others[0].name}."
            yield Finding("reclaim-policy", "error", volume.name, message, [retain(volume)])


def missing_disks(case: Case) -> Iterator[Finding]:
    """Only in the stack's classes and the sbs ones: an older one may hold Instance volumes, which are not listed."""
    classes = {each.name for each in case.platform.manifests if each.kind == "StorageClass"}
    for claim, volume in case.bound:
        name = claim.spec.get("storageClassName") or ""
        is_block = volume.disk and (name in classes or name.startswith("sbs-"))
        if is_block and case.account and not case.account.disk(volume.disk):
            message = f"Scaleway lists no disk {volume.disk} in the project, and {claim.key} is bound to it."
            yield Finding(
                "missing-disk", "warning", claim.key, f"{message} If it is gone, see docs/operate/recovery.md."
            )


def missing_snapshots(case: Case) -> Iterator[Finding]:
    if case.account is None:
        return
    data = {claim: volume for claim, volume in case.bound if case.holds_data(claim)}
    if others := [claim.key for claim, volume in data.items() if not case.account.disk(volume.disk)]:
        message = f"These are no Block Storage volumes of the project, so back them up yourself: {', '.join(others)}."
        yield Finding("snapshot", "note", "volumes", message)
    if exposed := [
        (claim, volume)
        for claim, volume in data.items()
        if claim.key not in others and not recent_snapshots(case, claim)
    ]:
        names = ", ".join(claim.key for claim, _ in exposed)
        message = f"Something is about to move, and these have no recent snapshot: {names}."
        commands = [take_snapshot(case, volume, f"safety-{claim.name}") for claim, volume in exposed]
        yield Finding("snapshot", "warning", "volumes", message, commands)


def recent_snapshots(case: Case, claim: Live) -> list[Snapshot]:
    """Finished or not, the oldest first."""
    minio, volume = case.platform.settings.minio, case.cluster.volume_of(claim.key)
    since = datetime.now(UTC) - (_BEFORE_A_ONE_WAY_STEP if minio.adopted and claim.name == minio.volume else _RECENT)
    taken = case.account.snapshots_of(volume.disk) if case.account and volume else []
    return [each for each in taken if each.created > since]


def take_snapshot(case: Case, volume: Volume, name: str) -> str:
    return snapshot(case.account, volume, name)


def scw(case: Case, *words: object) -> str:
    return scw_in_project(case.account, *words)
