"""Scaleway's node types: their size, their zones and their prices, from the dated table beside this file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class NodeType:
    name: str
    cpus: int
    memory_gib: float
    hourly_eur: Mapping[str, float | None]
    """The zones that offer the type, each with its list price if that is known."""
    arch: str = "amd64"
    gpus: int = 0
    gpu_memory_gib: int | None = None
    compute_capability: str | None = None
    """As NVIDIA writes it, such as "8.9"."""
    scratch_gb: int = 0
    network_mbit: int | None = None


@dataclass(frozen=True)
class Catalog:
    as_of: str
    zones: tuple[str, ...]
    node_types: Mapping[str, NodeType]
    unrecorded_zones: tuple[str, ...] = ()
    """Zones that opened after the table was made, so that any type may be there."""


def canonical(node_type: str) -> str:
    """Kapsule's API answers `l40s_1_48g` for `L40S-1-48G`."""
    return node_type.upper().replace("_", "-")


def region_of(zone: str) -> str:
    return zone.rpartition("-")[0]


@cache
def catalog() -> Catalog:
    table = json.loads(Path(__file__).with_name("node_types.json").read_bytes())
    node_types = {name: NodeType(name, **facts) for name, facts in table["node_types"].items()}
    return Catalog(table["as_of"], tuple(table["zones"]), node_types, tuple(table["unrecorded_zones"]))
