"""Binds a lost or re-made claim to its disk again.

The retained volume is reserved for the claim's name, and the claim is made anew: a bound one cannot change volume.
"""

from collections.abc import Iterator

from foxcore.objects.quantity import parse_quantity
from foxctl.doctor.case import ADOPT_FIRST, Case
from foxctl.doctor.draft import Changes
from foxctl.doctor.finding import BlockedError, Finding, require
from foxctl.doctor.losses import CLAIM, LEFT_BEHIND, Loss, find_losses
from foxctl.doctor.users import start_users, stop_users, why_not_stoppable
from foxctl.doctor.volume_move import recreate_claim
from foxctl.live.disk_commands import retain
from foxctl.live.objects import Live, Volume
from foxctl.shell import compact, kubectl

LOST, REMADE = "lost-claim", "remade-claim"
_RESTORE = "Then bring its data back from the backup, with `foxctl restore`."


def lost_claims(case: Case) -> Iterator[Finding]:
    losses = list(find_losses(case))
    for number, loss in enumerate(losses):
        check = REMADE if loss.exists and not loss.is_being_deleted else LOST
        message = f"{_what_happened(loss)} {_where_its_data_is(loss)}"
        try:
            steps = _steps(loss, case, [each.claim for each in losses[number + 1 :]])
        except BlockedError as blocked:
            yield Finding(check, "error", loss.claim.key, message, blocked.meanwhile, blocked.reasons)
        else:
            yield Finding(check, "error", loss.claim.key, f"{message} {_outlook(loss)}", steps)


def leave_behind(volume: str, why: str) -> str:
    return kubectl("annotate", "pv", volume, f"{LEFT_BEHIND}={why}", "--overwrite")


def _what_happened(loss: Loss) -> str:
    claim = f"The claim {loss.claim.key}"
    if loss.is_being_deleted:
        return f"{claim} was deleted, and goes as soon as no pod uses it."
    if not loss.exists:
        return f"{claim} is gone." + (" `pulumi up --refresh` would make it again, empty." if loss.declared else "")
    since = loss.claim.metadata.get("creationTimestamp")
    where = f"is on another disk, {loss.present.name}" if loss.present else "has no disk"
    return f"{claim} was made again{f' on {since}' if since else ''}, and {where}."


def _where_its_data_is(loss: Loss) -> str:
    if loss.disk:
        return f"Its volume is gone too, but Scaleway still has its disk, {loss.disk.zone}/{loss.disk.uuid}."
    if not loss.retained:
        return "No retained disk of it was found."
    return f"Its data is on {' or '.join(map(_described, loss.retained))}."


def _described(volume: Volume) -> str:
    made = volume.metadata.get("creationTimestamp")
    facts = [volume.disk and f"disk {volume.zone}/{volume.disk}", made and f"made on {made}"]
    return f"{volume.name} ({', '.join(filter(None, facts))})" if any(facts) else volume.name


def _outlook(loss: Loss) -> str:
    outlook = "These steps bind it to that again."
    if loss.present:
        outlook += f" What was written since stays on {loss.present.name}, which is kept."
    if loss.retained and not loss.is_being_deleted:
        mark = leave_behind(loss.retained[0].name, "kept")
        outlook += f" To go on without that data, run this in their place: {mark}"
    return outlook


def _steps(loss: Loss, case: Case, later: list[Live]) -> list[str]:
    """`later` are the claims that the next findings fix, for which a workload may have to stay down."""
    claim = loss.claim
    volume, name, changes = _destination(loss, case)
    is_freed = volume and (loss.is_being_deleted or volume.phase != "Available")
    unbinding = compact({"spec": {"claimRef": {"uid": None, "resourceVersion": None}}})
    reserve = [kubectl("patch", "pv", name, "--type=merge", f"--patch={unbinding}")] if is_freed else []
    if not (loss.exists or loss.declared):
        raise BlockedError(["The stack did not make it. Have its chart or its StatefulSet make it again."], reserve)
    require(*([ADOPT_FIRST] if loss.declared and not case.is_adopted else []))
    require(*(why_not_stoppable(claim, case) if loss.exists else ()), *_why_not_bindable(loss, volume))

    steps = [retain(each) for each in (loss.present, volume) if each and not each.is_retained]
    if loss.exists:
        steps += stop_users(claim, case)
        steps += [leave_behind(loss.present.name, "kept")] if loss.present else []
    delete = kubectl("delete", "pvc", claim.name, "--ignore-not-found", "--timeout=15m", namespace=claim.namespace)
    if loss.declared:
        steps += [*([delete] if loss.exists else []), *reserve, *_redeclare(loss, name, changes, case)]
    else:
        steps += [recreate_claim(claim, name), *reserve]
    for field, value in {".status.phase": "Bound", ".spec.volumeName": name}.items():
        until = f"--for=jsonpath={{{field}}}={value}"
        steps.append(kubectl("wait", f"pvc/{claim.name}", until, "--timeout=5m", namespace=claim.namespace))
    return [*steps, *start_users(claim, case, later, stopped_now=loss.exists)]


def _destination(loss: Loss, case: Case) -> tuple[Volume | None, str, Changes]:
    """The volume to bind, if it exists yet; its name; and the settings that would make it."""
    settings, written = case.settings_of(loss.claim), loss.declared and loss.declared.body["spec"].get("volumeName")
    if written and (written in case.cluster.volumes or case.declares(_named_volume(written))):
        volume = case.cluster.volumes.get(written)
        _require_disk(volume, case)
        return volume, written, {}
    if loss.disk and settings:
        fields = {"disk": f"{loss.disk.zone}/{loss.disk.uuid}"}
        fields |= {"zone": loss.disk.zone} if loss.disk.zone != (settings.zone or case.zone) else {}
        return None, f"disk-{loss.disk.uuid}", {("volumes", loss.claim.name, key): fields[key] for key in fields}
    if loss.disk or written:
        raise BlockedError(["It is declared in manifests/. Add a PersistentVolume for its disk, as its volumeName."])
    if not loss.retained:
        way = case.draft.pulumi("up", "--refresh")
        raise BlockedError([f"If Scaleway has no disk or snapshot of it, go on with an empty one: {way}", _RESTORE])
    if len(loss.retained) > 1:
        mark = leave_behind("NAME", "kept")
        raise BlockedError([f"Only you can tell which is right. Mark each of the others: {mark}"])
    [volume] = loss.retained
    _require_disk(volume, case)
    return volume, volume.name, {}


def _named_volume(name: str) -> Live:
    return Live({"kind": "PersistentVolume", "metadata": {"name": name}})


def _require_disk(volume: Volume | None, case: Case) -> None:
    if volume and volume.disk and case.account and not case.account.disk(volume.disk):
        gone = f"If it is gone, run `{kubectl('delete', 'pv', volume.name)}`."
        raise BlockedError([f"Scaleway lists no Block Storage volume {volume.disk} in the project. {gone} {_RESTORE}"])


def _why_not_bindable(loss: Loss, volume: Volume | None) -> Iterator[str]:
    """Kubernetes would pass such a volume over, and give the claim another empty disk."""
    if volume is None:
        return
    wanted = loss.declared.body["spec"] if loss.declared else loss.claim.spec
    size, capacity = wanted["resources"]["requests"]["storage"], volume.spec["capacity"]["storage"]
    if parse_quantity(size) > parse_quantity(capacity):
        yield f"It asks for {size}, and {volume.name} holds {capacity}. Ask for that, and grow it afterwards."
    if modes := set(wanted["accessModes"]) - set(volume.spec["accessModes"]):
        yield f"It asks for {', '.join(sorted(modes))}, which {volume.name} does not offer."


def _redeclare(loss: Loss, volume: str, changes: Changes, case: Case) -> list[str]:
    """Only this claim is refreshed and made: any other that is lost would come back empty."""
    claim, draft = loss.claim, case.draft
    targets = [f"{CLAIM}::{claim.key}"]
    if changes or case.declares(_named_volume(volume)):
        targets.append(f"PersistentVolume::{volume}")
    if case.cluster.find("v1", "Namespace", claim.namespace) is None:
        targets.append(f"core/v1:Namespace::{claim.namespace}")
    # What is gone cannot be imported.
    spellings = (f"{CLAIM}/{claim.name}", f"{CLAIM}/{claim.key}")
    imported = [("imports", index) for index, each in enumerate(draft.settings.get("imports", [])) if each in spellings]
    edit = draft.edit({**changes, **dict.fromkeys([("volumes", claim.name, "importId"), *imported])})
    return [*edit, draft.pulumi("up", "--refresh", *(f"--target=**:{each}" for each in targets))]
