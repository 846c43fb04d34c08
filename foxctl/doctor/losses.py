"""Finds each data claim that has left its disk: it is gone, is being deleted, or was made again on another.

The evidence is the retained volume, which still names its claim, and the claim's uid in Pulumi's state.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from foxcore.objects.manifest import Manifest, value_at
from foxctl.doctor.case import Case
from foxctl.live.account import Disk
from foxctl.live.objects import Live, Volume

CLAIM = "PersistentVolumeClaim"
LEFT_BEHIND = "foxhunt.io/left-behind"
"""On a volume whose claim is not to return to it: `unwanted` if it may be erased, or `kept`."""


@dataclass(frozen=True)
class Loss:
    claim: Live
    """As it is, or else as the stack declares it, or else only its name."""
    exists: bool
    declared: Manifest | None
    present: Volume | None
    """The other volume, which it is on now."""
    retained: list[Volume]
    """Those that may hold its data."""
    disk: Disk | None = None
    """Its disk at Scaleway, if the cluster has no volume for it any more."""

    @property
    def is_being_deleted(self) -> bool:
        return self.claim.is_being_deleted


def find_losses(case: Case) -> Iterator[Loss]:
    declared = {each.logical_name: each for each in case.platform.manifests if each.kind == CLAIM}
    named = {claim_key(volume) for volume in case.cluster.volumes.values()}
    for key in sorted({*declared, *named} - {""}):
        live, manifest = case.cluster.claims.get(key), declared.get(key)
        namespace, _, name = key.partition("/")
        claim = live or Live(manifest.body if manifest else {"metadata": {"namespace": namespace, "name": name}})
        is_needed = manifest or any(each.mounts(claim) for each in case.cluster.workloads)
        is_scratch = any(each["kind"] in ("Pod", "Workflow") for each in claim.metadata.get("ownerReferences", []))
        if is_scratch or not case.holds_data(claim):
            continue
        present = case.cluster.volume_of(key)
        present = present if present and present.phase == "Bound" else None
        if live and live.is_being_deleted:
            if is_needed and present and LEFT_BEHIND not in present.annotations:
                yield Loss(live, True, manifest, None, [present])
        elif present and manifest and manifest.body["spec"].get("volumeName") == present.name:
            continue
        elif (live or is_needed) and (retained := _retained(key, live, present, case)):
            yield Loss(claim, live is not None, manifest, present, retained)
        elif manifest and _has_left_no_volume(key, live, present, case):
            yield Loss(claim, live is not None, manifest, present, [], _stray_disk(key, case))


def claim_key(volume: Volume) -> str:
    """Of the claim that has it, had it or is to have it. Empty if there is none."""
    reference = volume.spec.get("claimRef")
    return f"{reference.get('namespace')}/{reference.get('name')}" if reference else ""


def is_chosen(volume: Volume) -> bool:
    """Made for an existing disk, by the setting `disk` or by a move, and so never empty by accident."""
    return volume.name == f"disk-{volume.disk}"


def others_on_its_disk(volume: Volume, case: Case) -> list[Volume]:
    volumes = case.cluster.volumes.values()
    return [each for each in volumes if volume.disk and each.disk == volume.disk and each.name != volume.name]


def _retained(key: str, claim: Live | None, present: Volume | None, case: Case) -> list[Volume]:
    if claim and present and (is_chosen(present) or "dataSource" in claim.spec):
        return []
    idle = [
        volume
        for volume in case.cluster.volumes.values()
        if claim_key(volume) == key
        and volume.phase != "Bound"
        and LEFT_BEHIND not in volume.annotations
        and not any(each.phase == "Bound" for each in others_on_its_disk(volume, case))
    ]
    reserved = [each for each in idle if each.phase == "Available"]
    released = [each for each in idle if each not in reserved and each.is_retained]
    if claim and not present and reserved:
        return []  # It is about to be bound.
    if claim and not released:
        return [each for each in reserved if not is_chosen(each)]  # A chosen one is a move's, before its last stage.
    return reserved or [each for each in released if is_chosen(each)] or released


def _has_left_no_volume(key: str, claim: Live | None, present: Volume | None, case: Case) -> bool:
    recorded = case.state.find(CLAIM, key) if case.state else None
    if recorded is None or claim is None:
        return recorded is not None
    uid = value_at(recorded.outputs, "metadata", "uid")
    is_new = present.name == f"pvc-{claim.metadata['uid']}" if present else "volumeName" not in claim.spec
    known = {value_at(each.spec, "claimRef", "uid") for each in case.cluster.volumes.values()}
    return is_new and uid not in (None, claim.metadata["uid"], *known)


def _stray_disk(key: str, case: Case) -> Disk | None:
    """The driver names a disk after its volume, and the volume after the uid of its first claim."""
    recorded = case.state.find(CLAIM, key) if case.state else None
    if not (recorded and case.account):
        return None
    name = value_at(recorded.outputs, "spec", "volumeName") or f"pvc-{value_at(recorded.outputs, 'metadata', 'uid')}"
    used = {volume.disk for volume in case.cluster.volumes.values()}
    unused = (each for each in case.account.disks if each.uuid not in used)
    return next((each for each in unused if each.name.endswith(name) or name == f"disk-{each.uuid}"), None)
