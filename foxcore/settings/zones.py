"""Zones and node types, checked against the catalog and the stack's own additions to it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from foxcore.catalog.node_types import NodeType, canonical, catalog, region_of
from foxcore.errors import suggest
from foxcore.objects.manifest import Json, map_at
from foxcore.settings.base import Bytes, Count, Declared, Model, Positive, Quantity, matching


def _zone_in_region(zone: str, info: ValidationInfo) -> str:
    if info.context is None:
        return zone
    zones = {*catalog().zones}.union(*info.context.node_type_zones.values())
    if zone not in zones:
        raise ValueError(f"Scaleway has no zone {zone!r}. {suggest(zone, zones)}")
    region = region_of(info.context.zone or zone)
    if region_of(zone) != region:
        in_region = ", ".join(sorted(other for other in zones if region_of(other) == region))
        raise ValueError(f"{zone} is outside the cluster's region, {region}. Choose from: {in_region}.")
    return zone


def _known_node_type(spelling: str, info: ValidationInfo) -> str:
    name = canonical(spelling)
    if info.context is not None and name not in info.context.node_type_zones:
        raise ValueError(
            f"No node type is named {spelling!r}. {suggest(name, info.context.node_type_zones)} "
            "A type that is newer than the catalog goes under nodeTypes."
        )
    return name


Zone = Annotated[str, AfterValidator(_zone_in_region)]
NodeTypeName = Annotated[str, AfterValidator(_known_node_type)]
ZoneName = Annotated[str, matching(r"[a-z]{2}-[a-z]{3}-\d", "the name of a zone")]


class NodeTypeSettings(Model):
    cpus: Positive | None = None
    """Virtual CPUs. Required for a type that the catalog lacks."""
    memory_gib: Positive | None = None
    """Memory in GiB. Required for a type that the catalog lacks."""
    arch: Literal["amd64", "arm64"] | None = None
    """The processor architecture; amd64 for a new type."""
    gpus: Count | None = None
    """GPUs on each node."""
    compute_capability: Annotated[str, matching(r"\d+\.\d", 'a compute capability such as "8.9"')] | None = None
    """The GPUs' CUDA compute capability."""
    hourly_eur: dict[ZoneName, Annotated[float, Field(ge=0)] | None] = Field(default_factory=dict)
    """The price of a node-hour by zone, or null if unknown. Listing a zone says that it offers the type."""
    allocatable_cpu: Quantity | None = None
    """CPU that pods can request on one node, as measured, in place of the estimate."""
    allocatable_memory: Bytes | None = None
    """Memory that pods can request on one node, as measured, in place of the estimate."""

    def node_type(self, name: str) -> NodeType:
        """The catalog's entry with these corrections, or a new one."""
        listed = catalog().node_types.get(name) or NodeType(name, cpus=0, memory_gib=0, hourly_eur={})
        facts = self.model_dump(include={"cpus", "memory_gib", "arch", "gpus", "compute_capability"}, exclude_none=True)
        return replace(listed, **facts, hourly_eur={**listed.hourly_eur, **self.hourly_eur})


def _complete(node_types: dict[str, NodeTypeSettings]) -> dict[str, NodeTypeSettings]:
    for name, facts in node_types.items():
        if name not in catalog().node_types and not (facts.cpus and facts.memory_gib and facts.hourly_eur):
            raise ValueError(
                f"The catalog lacks {name}, so it needs cpus, memoryGib and hourlyEur. "
                + suggest(name, catalog().node_types)
            )
    return node_types


NodeTypes = Annotated[dict[NodeTypeName, NodeTypeSettings], AfterValidator(_complete)]


def declared_zones(stack: Json) -> Declared:
    """The zone and the node types of settings that have not been validated."""
    offered = {name: set(node_type.hourly_eur) for name, node_type in catalog().node_types.items()}
    for name, facts in map_at(stack, "nodeTypes").items():
        offered.setdefault(canonical(name), set()).update(map_at(facts, "hourlyEur"))
    zone = stack.get("zone")
    is_known = isinstance(zone, str) and any(zone in zones for zones in (catalog().zones, *offered.values()))
    return Declared(zone=zone if is_known else None, node_type_zones=offered)


def node_type_of(name: str, corrections: Mapping[str, NodeTypeSettings]) -> NodeType:
    return corrections[name].node_type(name) if name in corrections else catalog().node_types[name]
