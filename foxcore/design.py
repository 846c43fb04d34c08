"""All that the rules and the estimate read: the pools, the parts, and what they are told about the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Manifest
from foxcore.parts.bundle import HelmRelease, Part
from foxcore.placement.pool import Pool
from foxcore.project import NAMESPACE
from foxcore.settings.checks import External, Waiver
from foxcore.settings.prices import PriceSettings
from foxcore.settings.zones import NodeTypeSettings


@dataclass(frozen=True)
class Claim:
    name: str
    zone: str
    size: str
    disposable: bool
    takes_one_pod: bool
    namespace: str = NAMESPACE
    has_own_zone: bool = False
    is_adopted: bool = False


@dataclass(frozen=True)
class ImageRegistry:
    """Where the stack's own images are."""

    address: str
    """HOST/NAMESPACE"""
    is_created: bool
    pull_secrets: tuple[str, ...]


@dataclass(frozen=True)
class Billing:
    """What decides the cost, beside the pools and the objects."""

    zone: str
    control_plane: str
    prices: PriceSettings
    node_types: Mapping[str, NodeTypeSettings]
    idle_seconds: int | None
    """How long a node can outlast its last pod. None if no node is ever removed."""


class ScaleDown(NamedTuple):
    """What keeps a node from the autoscaler. The defaults are its own."""

    is_on: bool = True
    lowest_priority: int = -10
    """A pod below it wakes no node, and keeps none."""
    busy_share: float = 0.5
    """A node stays while pods request this much of it."""


@dataclass(frozen=True, kw_only=True)
class Design:
    parts: tuple[Part, ...]
    pools: Mapping[str, Pool]
    claims: Mapping[str, Claim]
    default_namespace: str
    stack_file: Origin
    kubernetes_version: str
    external: External
    waivers: Sequence[Waiver] = ()
    strict: bool = False
    """Whether each warning is an error."""
    node_quota: Mapping[str, int] = field(default_factory=dict)
    """How many nodes of each type the stack may run."""
    gpu_quota: Mapping[str, int] = field(default_factory=dict)
    """The same, under the older name that waivers may hold."""
    cluster_tags: Sequence[str] = ()
    scale_down: ScaleDown = field(default_factory=ScaleDown)
    image_registry: ImageRegistry | None = None
    team_values: tuple[HelmRelease, ...] = ()
    """Helm values files among the team's manifests. They are checked, and never deployed."""

    @cached_property
    def manifests(self) -> tuple[Manifest, ...]:
        return tuple(manifest for part in self.parts for manifest in part.manifests)

    @cached_property
    def objects(self) -> tuple[Manifest, ...]:
        """The manifests, and what the releases are known to render to."""
        return tuple(manifest for part in self.parts for manifest in part.objects)

    @cached_property
    def releases(self) -> tuple[HelmRelease, ...]:
        return tuple(release for part in self.parts for release in part.releases)

    @property
    def untouchable_files(self) -> set[str]:
        """The team's files that `--fix` leaves alone."""
        return set()

    @property
    def notes(self) -> list[str]:
        return [note for part in self.parts for note in part.notes]


@dataclass(frozen=True, kw_only=True)
class PricedDesign(Design):
    billing: Billing
