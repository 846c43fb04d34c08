"""Each object in the cluster belongs to one resource. Pulumi would find out otherwise only in the middle of `up`."""

from collections.abc import Iterable

from components.errors import InputError
from components.kube.manifest import Manifest
from components.kube.origin import Location
from components.kube.release import HelmRelease


def require_own_names(manifests: Iterable[Manifest], releases: Iterable[HelmRelease]) -> None:
    """Raises if two things have one name, or if one would import an object of another name."""
    things: list[tuple[str, Manifest | HelmRelease]] = [(manifest.kind, manifest) for manifest in manifests]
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
