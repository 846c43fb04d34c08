"""Marks the objects that Pulumi adopts instead of creating."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from components.errors import InputError, suggest
from components.kube.manifest import Manifest, annotated
from components.kube.origin import Origin
from components.kube.release import Bundle


class Imports:
    """The `imports` setting: KIND/NAME, or KIND/NAMESPACE/NAME."""

    def __init__(self, references: Sequence[str], stack_file: Origin, default_namespace: str) -> None:
        self._places = {reference: stack_file.at("imports", index) for index, reference in enumerate(references)}
        self._default_namespace = default_namespace

    def marked(self, bundle: Bundle) -> Bundle:
        return replace(bundle, manifests=tuple(map(self._marked, bundle.manifests)))

    def require_all_found(self, manifests: Iterable[Manifest]) -> None:
        declared = {reference for manifest in manifests for reference in self._references(manifest)}
        if problems := [
            f"{place}: imports: The stack declares no {reference}. {suggest(reference, declared)}"
            for reference, place in self._places.items()
            if reference not in declared
        ]:
            raise InputError("\n".join(problems))

    def _references(self, manifest: Manifest) -> set[str]:
        short = [str(manifest)] if manifest.namespace == self._default_namespace else []
        return {f"{manifest.kind}/{manifest.logical_name}", *short}

    def _marked(self, manifest: Manifest) -> Manifest:
        if self._references(manifest) & self._places.keys():
            manifest = replace(manifest, lifecycle=replace(manifest.lifecycle, import_id=manifest.logical_name))
        # kubectl owns the fields that it applied, and the preview would report each one that differs as a conflict.
        return annotated(manifest, {"pulumi.com/patchForce": "true"}) if manifest.lifecycle.import_id else manifest
