"""What adoption and a move put in the stack file, and what must come out of it again."""

from collections.abc import Iterator
from typing import Any

from components.cluster.settings import is_supported
from components.storage.spec import class_name
from foxcore.documents.origin import KeyPath
from foxcore.objects.manifest import Json
from foxcore.rules.accept.existing import clashes
from foxcore.rules.check import check
from foxcore.rules.finding import listing
from foxcore.rules.waivers import UNUSED_WAIVER
from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding
from foxctl.doctor.losses import is_chosen
from foxctl.doctor.pool_move import Move, spare_for
from foxctl.live.objects import Live, Volume
from foxctl.shell import command


def not_adopted(case: Case) -> Iterator[Finding]:
    if not case.is_adopted:
        message = "The stack does not manage this cluster. Do not run `pulumi up`: it would create a second one."
        adopt = command("foxctl", "adopt", f"--stack={case.project.stack}", "--out=adopted")
        yield Finding("not-adopted", "error", "stack", message, [adopt])


def misstated_zones(case: Case) -> Iterator[Finding]:
    """After an edit by hand, or a move whose `up` failed. Any `up` could then replace a pool that is not drained."""
    if not case.is_adopted:
        return
    truth: dict[KeyPath, Json] = {}
    for name, declared in case.platform.pools.items():
        if (pool := case.pools.get(name)) and pool.zone != declared.zone:
            truth["pools", name] = {"zone": pool.zone}
            if live := case.account and case.account.pools[name]:
                truth["pools", name] |= {"version": live.version, "rootVolumeType": live.root_volume_type}
    for claim, volume in case.bound:
        if (settings := case.settings_of(claim)) and volume.zone not in (None, settings.zone or case.zone):
            truth["volumes", claim.name] = _as_bound(claim, volume)
    if not truth:
        return
    names = ", ".join(str(name) for _, name in truth)
    message = (
        f"The stack has {names} in another zone than the real one, so any `up` would try to replace that. "
        "Run no `up` until the stack says what is there."
    )
    changes = {(*path, key): value for path, fields in truth.items() for key, value in fields.items()}
    waivers = [error.waiver(f"Until {names} can move.") for error in case.draft.new_errors(changes)]
    edit = case.draft.edit({**changes, **case.draft.appending("waivers", waivers)})
    yield Finding("misstated-zone", "error", "stack", message, edit)


def _as_bound(claim: Live, volume: Volume) -> Json:
    storage_class = claim.spec["storageClassName"]
    return {
        "zone": volume.zone,
        "storageClass": None if storage_class == class_name(str(volume.zone), claim.namespace) else storage_class,
        "disk": f"{volume.zone}/{volume.disk}" if is_chosen(volume) else None,
    }


def external_entries(case: Case) -> Iterator[Finding]:
    """The check for orphans imports those that the state lacks. With no state, only what is imported is known."""
    ours = [each for each in clashes(case.platform) if case.state or each.manifest.lifecycle.import_id]
    if ours and case.is_adopted:
        message = f"The stack declares {listing(str(each.manifest) for each in ours)}, which `external` lists too."
        edit = case.draft.edit(dict.fromkeys(each.entry for each in reversed(ours)))  # Later entries first.
        yield Finding("external-entry", "warning", "stack", message, edit)


def import_ids(case: Case) -> Iterator[Finding]:
    draft = case.draft
    paths = [*_import_paths(draft.settings), *([("imports",)] if draft.settings.get("imports") else [])]
    if not is_supported(case.platform.kubernetes_version):  # Only an adopted cluster may have such a version.
        paths = [path for path in paths if path != ("cluster", "importId")]
    if paths:
        message = "The stack has import ids. While it does, `up` refuses any replacement, and only halfway through."
        # Without its id, a resource that is not in the state yet would be created a second time.
        first = [] if draft.has_run_up or _all_imported(case) else draft.deploy()
        yield Finding("import-ids", "warning", "stack", message, [*first, *draft.deploy(dict.fromkeys(paths))])


def lifted_protection(case: Case, move: Move | None) -> Iterator[Finding]:
    settings = case.platform.settings
    moving = {*case.misplaced_pools, *(key.partition("/")[2] for key in case.misplaced_claims), move and move.pool}
    spares = {spare_for(name) for name in settings.pools}
    pools = [name for name, pool in settings.pools.items() if not pool.protect and name not in spares]
    volumes = [name for name, volume in settings.volumes.items() if volume.protect is False and not volume.disposable]
    paths = [
        (section, name, "protect")
        for section, names in [("pools", pools), ("volumes", volumes)]
        for name in names
        if name not in moving
    ]
    if paths:
        message = (
            f"Nothing protects {', '.join(name for _, name, _ in paths)}, so an edit could delete or replace them."
        )
        yield Finding("unprotected", "warning", "stack", message, case.draft.deploy(dict.fromkeys(paths)))


def spent_waivers(case: Case) -> Iterator[Finding]:
    """Of the stack as it is, not as it will be. It goes last, since removing an entry renumbers those after it."""
    spent = {int(each.subject) for each in check(case.platform) if each.rule == UNUSED_WAIVER.name}
    if spent:
        spent &= {int(each.subject) for each in check(case.draft.describe()) if each.rule == UNUSED_WAIVER.name}
    if spent:
        waivers = case.draft.settings["waivers"]
        listed = ", ".join(f"{waivers[index]['rule']} for {waivers[index]['object']}" for index in sorted(spent))
        paths: list[KeyPath] = [("waivers", index) for index in sorted(spent, reverse=True)]
        edit = case.draft.edit(dict.fromkeys([("waivers",)] if len(spent) == len(waivers) else paths))
        yield Finding("spent-waiver", "warning", "stack", f"These waivers have done their work: {listed}.", edit)


def _import_paths(section: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    for key, value in section.items() if isinstance(section, dict) else ():
        if key == "importId":
            yield (*path, key) if len(section) > 1 else path
        elif key not in ("values", "extraValues", "labels", "annotations", "taints"):
            yield from _import_paths(value, (*path, key))


def _all_imported(case: Case) -> bool:
    platform = case.platform
    scaleway = [platform.settings.cluster, platform.settings.cluster.network, platform.settings.registry]
    wanted = {("Release", each.lifecycle.import_id) for each in platform.releases}
    wanted |= {(each.kind, each.lifecycle.import_id) for each in platform.manifests}
    wanted |= {("", each.import_id) for each in [*scaleway, *platform.settings.pools.values()]}  # type: ignore[attr-defined]
    recorded = {(kind, each.id) for each in (case.state.resources if case.state else ()) for kind in (each.kind, "")}
    return all(each in recorded for each in wanted if each[1])
