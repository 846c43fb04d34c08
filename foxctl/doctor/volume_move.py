"""Moves a volume to the stack's zone: a cache is recreated, and data is copied by snapshot, export and import.

Each stage of a copy makes the id that the next one needs, so each run of doctor prints the next stage.
"""

from collections.abc import Collection, Iterator

from foxcore.errors import InputError
from foxcore.objects.manifest import Json, without_empty
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import CSI_ZONE_LABEL, required_zone
from foxcore.rules.place.scheduling import VOLUME_ZONE
from foxctl.doctor.case import ADOPT_FIRST, Case
from foxctl.doctor.draft import Changes, refusal
from foxctl.doctor.finding import BlockedError, Finding, require
from foxctl.doctor.safety import scw, take_snapshot
from foxctl.doctor.users import is_idle, start_users, stop_users, why_not_stoppable
from foxctl.live.account import Account, Disk, Snapshot
from foxctl.live.disk_commands import created, retain, waited_for
from foxctl.live.objects import Live, Volume
from foxctl.shell import command, compact, kubectl

LARGEST_EXPORT_BYTES = 10**12
_SOURCE, _COPY = "move-", "copy-of-"
_RECREATE = "It holds no data, so it is recreated empty."
_BIND = "Stage 4 of 4: bind the claim to the copy, and start its users. The old volume is kept."


def misplaced_volumes(case: Case, only: Collection[str] | None = None) -> Iterator[Finding]:
    unmoved = {key: case.cluster.claims[key] for key in case.misplaced_claims}
    for key, zone in case.misplaced_claims.items():
        if only is not None and key not in only:
            continue
        claim, volume = case.cluster.claims[key], case.cluster.volume_of(key)
        message = f"The volume of {key} is in {zone}, where no pod in {case.zone} can reach it."
        try:
            require(*([] if case.is_adopted else [ADOPT_FIRST]), *why_not_stoppable(claim, case))
            if volume and case.holds_data(claim):
                stage, commands = _copy(claim, volume, case)
            else:
                stage, commands = _RECREATE, _redeclare(claim, case, None)
        except BlockedError as blocked:
            yield Finding("volume-zone", "error", key, message, blockers=blocked.reasons)
        else:
            if stage in (_BIND, _RECREATE):
                del unmoved[key]
                commands += start_users(claim, case, unmoved.values())
            yield Finding("volume-zone", "error", key, f"{message} {stage}", commands)


def is_on_a_copy_of(old: Volume, claim: Live, case: Case) -> bool:
    present = case.cluster.volume_of(claim.key)
    if not (case.account and present and (disk := case.account.disk(present.disk))):
        return False
    return any(disk.name == _COPY + source.uuid for source in case.account.snapshots_of(old.disk))


def _copy(claim: Live, volume: Volume, case: Case) -> tuple[str, list[str]]:
    account = case.account
    if account is None:
        raise BlockedError(["A copy is followed through Scaleway's API, and there are no keys."])
    disk = account.disk(volume.disk)
    if disk is None:
        raise BlockedError(["It is not a Block Storage volume of the cluster's project. Copy its files by hand."])
    require(*_why_not_copyable(claim, volume, case))
    if case.settings_of(claim):
        _redeclaration(claim, case, None)  # What would block the last stage must block the first.

    source = _final_snapshot(disk, account) if is_idle(claim, case) else None
    if source is None:
        steps = [
            *stop_users(claim, case),
            waited_for("volume", disk),
            take_snapshot(case, volume, _SOURCE + claim.name),
        ]
        return "Stage 1 of 4: stop its users, who stay down until the last stage, and snapshot it.", steps
    name, here = _COPY + source.uuid, f"zone={case.zone}"
    imported = next((each for each in account.snapshots if _is_copy(each, name, case.zone)), None)
    copy = next((each for each in account.disks if _is_copy(each, name, case.zone)), None)
    if copy and copy.status == "available":
        swap = _redeclare(claim, case, copy) if case.settings_of(claim) else _rebind(claim, volume, copy, case)
        steps = [*([] if volume.is_retained else [retain(volume)]), *swap]
        return _BIND, steps
    if copy:  # `scw ... wait` succeeds on a failure too, so only the next visit can tell that the copy is whole.
        return f"Stage 3 of 4: its copy is {copy.status}.", [waited_for("volume", copy)]
    if imported:
        origin = [f"perf-iops={disk.iops}", f"from-snapshot.snapshot-id={imported.uuid}"]
        create = created(account, "volume", case.zone, f"name={name}", *origin)
        return "Stage 3 of 4: make a volume from the imported snapshot.", [waited_for("snapshot", imported), create]
    bucket, region = f"foxhunt-move-{account.id.partition('/')[2][:8]}", f"region={account.region}"
    stored = [f"bucket={bucket}", f"key={source.uuid}.qcow2"]
    export = ["export-to-object-storage", f"snapshot-id={source.uuid}", *stored, f"zone={source.zone}"]
    return "Stage 2 of 4: carry the snapshot over, through a bucket.", [
        waited_for("snapshot", source),
        f"({' || '.join(scw(case, 'object', 'bucket', verb, bucket, region) for verb in ('get', 'create'))})",
        command("scw", "block", "snapshot", *export),
        waited_for("snapshot", source),
        scw(case, "block", "snapshot", "import-from-object-storage", *stored, f"name={name}", here),
    ]


def _why_not_copyable(claim: Live, volume: Volume, case: Case) -> Iterator[str]:
    if parse_quantity(volume.spec["capacity"]["storage"]) > LARGEST_EXPORT_BYTES:
        yield "Scaleway exports at most 1 TB. Copy its files between two pods, one in each zone."
    csi = volume.spec["csi"]
    if case.settings_of(claim) and (csi.get("fsType", "ext4") != "ext4" or "nodeStageSecretRef" in csi):
        yield "It is encrypted or not ext4, and the setting `disk` mounts plain ext4. Copy its files by hand."
    if case.declares(claim) and not case.settings_of(claim):
        yield "It is declared in manifests/. Declare it under `volumes` in its place."


def _final_snapshot(disk: Disk, account: Account) -> Snapshot | None:
    """One that holds the last write: if the disk was attached after it was taken, it may not."""
    taken = [each for each in account.snapshots_of(disk.uuid) if each.name.startswith(_SOURCE)]
    if not taken or disk.status == "in_use" or (disk.last_detached and disk.last_detached > taken[-1].created):
        return None
    return taken[-1]


def _is_copy(found: Disk | Snapshot, name: str, zone: str) -> bool:
    return (found.name, found.zone) == (name, zone) and found.status != "error"


def _redeclare(claim: Live, case: Case, copy: Disk | None) -> list[str]:
    return [*stop_users(claim, case), *case.draft.deploy(_redeclaration(claim, case, copy))]


def _redeclaration(claim: Live, case: Case, copy: Disk | None) -> Changes:
    """A pool that is still in the old zone cannot reach the new volume. That is waived until it has moved too."""
    fields: Json = {"zone": None, "storageClass": None, "disk": copy and f"{copy.zone}/{copy.uuid}"}
    if case.platform.settings.volumes[claim.name].protected:
        fields["protect"] = False
    changes = {("volumes", claim.name, key): value for key, value in fields.items()}
    try:
        errors = case.draft.new_errors(changes)
    except InputError as error:
        raise BlockedError([str(error)]) from None
    require(*(refusal(error) for error in errors if error.rule != VOLUME_ZONE.name))
    waivers = [error.waiver(f"Until its pool has followed {claim.name} to {case.zone}.") for error in errors]
    return {**changes, **case.draft.appending("waivers", waivers)}


def _rebind(claim: Live, old: Volume, copy: Disk, case: Case) -> list[str]:
    """For a claim that others made. It keeps its name, labels and class, so its StatefulSet or chart still owns it."""
    name = f"disk-{copy.uuid}"
    spec = old.spec | {
        "persistentVolumeReclaimPolicy": "Retain",
        "claimRef": {"namespace": claim.namespace, "name": claim.name},
        "csi": old.spec["csi"] | {"volumeHandle": f"{copy.zone}/{copy.uuid}"},
        "nodeAffinity": {"required": required_zone(copy.zone, CSI_ZONE_LABEL)},
    }
    volume = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}
    return [*stop_users(claim, case), _piped(volume, "apply"), recreate_claim(claim, name)]


def recreate_claim(claim: Live, volume: str) -> str:
    kept = {key: claim.metadata.get(key) for key in ("name", "namespace", "labels", "ownerReferences")}
    wanted = {key: value for key, value in claim.spec.items() if key not in ("dataSource", "dataSourceRef", "selector")}
    successor = {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": without_empty(kept | {"annotations": claim.own_annotations}),
        "spec": wanted | {"volumeName": volume},
    }
    return _piped(successor, "replace", "--force")


def _piped(body: Json, *verb: str) -> str:
    return f"{command('printf', '%s', compact(body))} | {kubectl(*verb, '--filename=-')}"
