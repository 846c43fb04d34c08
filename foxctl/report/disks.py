"""A service that gets another disk, or none, starts without its data though no resource is deleted."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from foxcore.objects.manifest import Json, map_at, value_at
from foxcore.objects.quantity import parse_quantity
from foxctl.replacement import HELM_RELEASE
from foxctl.report.change import Change
from foxctl.words import code

_SERVICES = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "CronJob")
_NAMES_A_CLAIM = ("existingClaim", "claimName")


@dataclass(frozen=True)
class _Place:
    claim: str
    folder: str

    def __str__(self) -> str:
        return f"the claim {code(self.claim)}" + (f" (its folder {code(self.folder)})" if self.folder else "")


def lost_disks(change: Change, caches: Collection[str] = ()) -> list[str]:
    """In Markdown. `caches` are the claims that hold no data, as NAMESPACE/NAME."""
    if not (change.old and change.new) or change.inside is not None:
        return []
    if change.type == HELM_RELEASE:
        paths = _changed_persistence(change.old.inputs.get("values"), change.new.inputs.get("values"), "")
        return [f"With {code(path)} changed, its pods may start without their data." for path in paths]
    if change.kind not in _SERVICES:
        return []
    namespace = value_at(change.old.inputs, "metadata", "namespace")
    before, after = _mounts(change.old.inputs), _mounts(change.new.inputs)
    return [
        f"At {code(path)} it gets {after.get(path) or 'no claim'} in place of {place}, and starts without that data."
        for path, place in before.items()
        if place
        and f"{namespace}/{place.claim}" not in caches
        and (after[path] != place if path in after else place not in after.values())
    ]


def size_of(claim: Json) -> Fraction | None:
    try:
        return parse_quantity(value_at(claim, "spec", "resources", "requests", "storage"))
    except ValueError:
        return None


def _mounts(workload: Json) -> dict[str, _Place | None]:
    """By the path in the container. None where there is something other than a claim."""
    spec = map_at(workload, "spec", "jobTemplate", "spec") or map_at(workload, "spec")
    pod = map_at(spec, "template", "spec")
    claims = {each.get("name"): value_at(each, "persistentVolumeClaim", "claimName") for each in _maps(pod, "volumes")}
    claims |= {(name := value_at(each, "metadata", "name")): name for each in _maps(spec, "volumeClaimTemplates")}
    found: dict[str, _Place | None] = {}
    for container in _maps(pod, "containers"):
        for mount in (*_maps(container, "volumeMounts"), *_maps(container, "volumeDevices")):
            path, claim = str(mount.get("mountPath") or mount.get("devicePath")), claims.get(mount.get("name"))
            folder = str(mount.get("subPath") or mount.get("subPathExpr") or "")
            found[path] = found.get(path) or (_Place(str(claim), folder) if claim else None)
    return found


def _maps(holder: Json, key: str) -> list[Json]:
    """A secret value stands as text in place of a list."""
    items = holder.get(key)
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def _changed_persistence(old: Any, new: Any, path: str) -> Iterator[str]:
    """By the names that charts usually give these values."""
    old, new = map_at(old), map_at(new)
    for key in sorted(old.keys() | new.keys()):
        before, after, here = old.get(key), new.get(key), f"{path}.{key}".removeprefix(".")
        is_switched_off = here.endswith("persistence.enabled") and after is False and before is not False
        if is_switched_off or (key in _NAMES_A_CLAIM and (before or None) != (after or None)):
            yield here
        yield from _changed_persistence(before, after, here)
