"""What Helm does to a chart's pods and claims. It patches each object, and never replaces one."""

from collections.abc import Collection, Iterator
from typing import Any

from foxcore.objects.guards import claim_templates
from foxcore.objects.manifest import Json, value_at
from foxcore.rules.finding import listing
from foxctl.report.change import Change, Effect
from foxctl.report.disks import lost_disks, size_of
from foxctl.report.locks import is_locked
from foxctl.report.restarts import SERVICES
from foxctl.words import code

_LOSSES = {
    "PersistentVolumeClaim": "and its data is lost",
    "PersistentVolume": "and the claim that is bound to it loses its data",
    "Namespace": "with everything in it",
    "CustomResourceDefinition": "with every object of its kind, unless it came from the chart's `crds/`",
}
_UNKNOWN = "What this does to its pods and claims is not known: the repository lacks the lock of one side."


def effects_of(release: Change, caches: Collection[str] = ()) -> list[Effect]:
    """In Markdown."""
    if release.inside is None:
        if not (is_locked(release) and release.op == "update" and release.old):
            return []
        return [("destructive" if release.old.protect else "caution", _UNKNOWN)]
    effects = [effect for each in release.inside if each.old for effect in _effects(each, each.old.inputs, caches)]
    updated = [each for each in release.inside if each.op == "update"]
    if restarted := [code(each.name) for each in updated if each.kind in SERVICES and _differs(each, "template")]:
        effects.append(("restart", f"The pods of {listing(restarted, most=12)} restart."))
    if read := [code(each.name) for each in updated if each.kind == "ConfigMap" and _differs(each, within="data")]:
        effects.append(("restart", f"Pods that read {listing(read)} may restart."))
    return effects


def _effects(change: Change, old: Json, caches: Collection[str]) -> Iterator[Effect]:
    name = code(change.name)
    if change.new is None:
        yield from _dropped(change.kind, name, old)
        return
    new = change.new.inputs
    yield from (("destructive", f"Data at risk in {name}. {text}") for text in lost_disks(change, caches))
    before, after = size_of(old), size_of(new)
    if change.kind == "PersistentVolumeClaim" and before and after and before != after:
        if after < before:
            yield "refused", f"{name} cannot shrink. Put the size back."
        else:
            yield "note", f"{name} grows, and can never shrink back."
    if fixed := [code(path) for path in change.replaced_by if path != "spec.revisionHistoryLimit"]:
        cost = {
            "PersistentVolumeClaim": ", which loses its data",
            "StatefulSet": " with `--cascade=orphan`. The claims that it has keep their size and class",
        }.get(change.kind, "")
        problem = f"Kubernetes refuses to change {listing(fixed)} of {name}"
        yield "destructive", f"{problem}, so the upgrade fails unless you first delete that{cost}."
    elif change.kind != "StatefulSet" and _templates(old) not in ([], _templates(new)):
        yield "destructive", f"{name} asks for other claims, and its operator may start its pods without their data."
    if _deletes_claims(new, "whenScaled") and _replicas(new) < _replicas(old):
        yield "destructive", f"{name} has fewer pods, and deletes the claims of those that go."


def _dropped(kind: str, name: str, old: Json) -> Iterator[Effect]:
    if value_at(old, "metadata", "annotations", "helm.sh/resource-policy") == "keep":
        yield "caution", f"{name} stays, and Helm no longer manages it."
    elif kind in _LOSSES:
        yield "destructive", f"{name} is deleted, {_LOSSES[kind]}."
    elif _deletes_claims(old, "whenDeleted"):
        yield "destructive", f"{name} is deleted with its claims, and their data is lost."
    elif claim_templates(old):
        fate = "Its claims stay, and no pod has their data" if kind == "StatefulSet" else "Its claims may go with it"
        yield "destructive", f"{name} is deleted. {fate}."
    elif kind in SERVICES:
        yield "restart", f"The pods of {name} are stopped."


def _differs(change: Change, *path: str, within: str = "spec") -> bool:
    old, new = (value_at(state and state.inputs, within, *path) for state in (change.old, change.new))
    return bool(old != new)


def _templates(body: Json) -> list[Any]:
    return [each.plain() for each in claim_templates(body)]


def _deletes_claims(body: Json, when: str) -> bool:
    return (
        bool(claim_templates(body)) and value_at(body, "spec", "persistentVolumeClaimRetentionPolicy", when) == "Delete"
    )


def _replicas(body: Json) -> int:
    count = value_at(body, "spec", "replicas")
    return count if isinstance(count, int) else 1
