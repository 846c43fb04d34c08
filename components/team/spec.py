"""The team's own manifests: which of the stack's objects they replace, and where the rest belong.

An object's place decides its URN, so it follows from the kind and the name alone, never from the file.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from components.kube.manifest import Manifest
from components.kube.release import Bundle
from components.kube.stages import Stage, stage_of

PROTECT_ANNOTATION = "foxhunt.io/protect"
_HOLD_DATA = ("Namespace", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition")


class TeamObjects:
    """Hands out each of the team's objects once."""

    def __init__(self, manifests: Iterable[Manifest]) -> None:
        self._left = {manifest.identity: _protected(manifest) for manifest in manifests}

    def replacing(self, ours: Bundle) -> Bundle:
        """Each of `ours`, or the team's object of the same kind and name, which inherits its protection and import."""
        return replace(ours, manifests=tuple(self._instead_of(manifest) for manifest in ours.manifests))

    def take(self, belongs: Callable[[Manifest], bool]) -> Bundle:
        taken = sorted(identity for identity, manifest in self._left.items() if belongs(manifest))
        return Bundle(tuple(self._left.pop(identity) for identity in taken))

    def _instead_of(self, ours: Manifest) -> Manifest:
        theirs = self._left.pop(ours.identity, None)
        if theirs is None:
            return ours
        lifecycle = replace(theirs.lifecycle, protect=ours.lifecycle.protect, import_id=ours.lifecycle.import_id)
        return replace(theirs, lifecycle=lifecycle)


def is_storage(manifest: Manifest) -> bool:
    return manifest.kind in ("StorageClass", "PersistentVolume", "PersistentVolumeClaim")


def is_argo(manifest: Manifest) -> bool:
    return manifest.api_version.startswith("argoproj.io/")


def is_prerequisite(manifest: Manifest) -> bool:
    return stage_of(manifest) <= Stage.CONFIGURATION


def _protected(manifest: Manifest) -> Manifest:
    annotations: Mapping[str, object] = manifest.body["metadata"].get("annotations") or {}
    protect = manifest.kind in _HOLD_DATA and annotations.get(PROTECT_ANNOTATION) != "false"
    return replace(manifest, lifecycle=replace(manifest.lifecycle, protect=protect))
