"""The team's own manifests: which of the stack's objects they replace, and where the rest belong.

An object's place decides its URN, so it follows from the kind and the name alone, never from the file.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from components.concept import Concept
from components.site import Site
from foxcore.objects.guards import HOLD_DATA
from foxcore.objects.manifest import Manifest
from foxcore.objects.stages import Stage, is_storage, stage_of
from foxcore.parts.bundle import Bundle, Part
from foxcore.parts.imports import AnyBundle
from foxcore.placement.pairing import pair_zones

PROTECT_ANNOTATION = "foxhunt.io/protect"


class TeamPrerequisites(Concept):
    """What the stack's own pods may need from manifests/."""

    component = "TeamManifests"

    def parts(self, site: Site) -> Iterator[Part]:
        yield Part(name="team-prerequisites", type=self.component, after=("namespace",), takes=is_prerequisite)


class TeamWorkloads(Concept):
    """Whatever no other part takes."""

    component = "TeamManifests"

    def parts(self, site: Site) -> Iterator[Part]:
        yield Part(name="team-workloads", type=self.component, after=("workflows",), takes=lambda _: True)

    def prepared(self, team_object: Manifest, site: Site) -> Manifest:
        return pair_zones(team_object, site.pools)


class TeamObjects:
    """Hands out each of the team's objects once."""

    def __init__(self, manifests: Iterable[Manifest]) -> None:
        self._left = {manifest.identity: _protected(manifest) for manifest in manifests}

    def replacing(self, ours: AnyBundle) -> AnyBundle:
        """Each of `ours`, or the team's object of the same kind and name, which inherits its protection and import."""
        return replace(ours, manifests=tuple(self._instead_of(manifest) for manifest in ours.manifests))

    def joining(self, part: Part, homes: Iterable[str]) -> Part:
        """The part with the objects that it takes. Other settings could have put each in any other of `homes`."""
        others = tuple(home for home in homes if home != part.type)
        manifests = [
            replace(each, lifecycle=replace(each.lifecycle, aliases=others)) if each.author == "team" else each
            for each in part.manifests + (self.take(part.takes).manifests if part.takes else ())
        ]
        return replace(part, manifests=tuple(manifests))

    def take(self, belongs: Callable[[Manifest], bool]) -> Bundle:
        taken = sorted(identity for identity, manifest in self._left.items() if belongs(manifest))
        return Bundle(tuple(self._left.pop(identity) for identity in taken))

    def _instead_of(self, ours: Manifest) -> Manifest:
        theirs = self._left.pop(ours.identity, None)
        if theirs is None:
            return ours
        lifecycle = replace(theirs.lifecycle, protect=ours.lifecycle.protect, import_id=ours.lifecycle.import_id)
        return replace(theirs, lifecycle=lifecycle, replaces=ours)


def is_prerequisite(manifest: Manifest) -> bool:
    return stage_of(manifest) <= Stage.CONFIGURATION and not is_storage(manifest)


def _protected(manifest: Manifest) -> Manifest:
    annotations: Mapping[str, object] = manifest.body["metadata"].get("annotations") or {}
    protect = manifest.kind in HOLD_DATA and annotations.get(PROTECT_ANNOTATION) != "false"
    return replace(manifest, lifecycle=replace(manifest.lifecycle, protect=protect))
