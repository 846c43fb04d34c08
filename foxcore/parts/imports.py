"""Which object in the cluster each resource stands for: those that Pulumi adopts, and no two for one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from foxcore.documents.origin import Location, Origin
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Manifest, annotated
from foxcore.parts.bundle import Bundle, HelmRelease

AnyBundle = TypeVar("AnyBundle", bound=Bundle)


class Imports:
    """The `imports` setting: KIND/NAME, or KIND/NAMESPACE/NAME."""

    def __init__(self, references: Sequence[str], stack_file: Origin, default_namespace: str) -> None:
        self._places = {reference: stack_file.at("imports", index) for index, reference in enumerate(references)}
        self._default_namespace = default_namespace

    def marked(self, bundle: AnyBundle) -> AnyBundle:
        """The bundle, with an import id on each object that the setting lists."""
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


def require_own_names(manifests: Iterable[Manifest], releases: Iterable[HelmRelease]) -> None:
    """Raises if two things have one name, or if one would import an object of another name.

    Pulumi would find out only in the middle of `up`.
    """
    things: list[tuple[str, Manifest | HelmRelease]] = [(manifest.identity[0], manifest) for manifest in manifests]
    things += [("Helm release", release) for release in releases]
    taken: dict[tuple[str, str], Location] = {}
    problems = []
    for kind, thing in things:
        name, place, import_id = thing.logical_name, thing.origin.at(), thing.lifecycle.import_id
        if first := taken.get((kind, name)):
            problems.append(f"{place}: The {kind} {name} is declared at {first} too. Give one of them another name.")
        taken.setdefault((kind, name), place)
        if import_id and import_id != name:
            problems.append(
                f"{place}: The {kind} {name} has the importId {import_id}. Nothing can be renamed: make the two agree."
            )
    if problems:
        raise InputError("\n".join(problems))
