"""The `gpu-pool` parameter: which pools a run may name, and what follows from the one that it names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from components.site import Site
from components.workflows.shared.parameters import Parameter
from foxcore.documents.origin import Origin
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import GPU, Pool

_WAIT_CONTAINER = {"cpu": "100m", "memory": "128Mi"}


@dataclass(frozen=True)
class GpuPools:
    default: Pool
    choices: tuple[Pool, ...]

    @classmethod
    def like(cls, name: str, site: Site, origin: Origin, requests: Mapping[str, str] | None = None) -> Self:
        """The pool `name`, and the other GPU pools of its zone that have room for a pod with `requests`."""
        default = site.pools[name]
        with_gpus = [pool for _, pool in sorted(site.pools.items()) if pool.node_type.gpus]
        if default not in with_gpus:
            hint = suggest("", [pool.name for pool in with_gpus])
            raise InputError(f"{origin.at()}: The pool {name!r} has no GPU, and this workflow needs one. {hint}")
        others = [
            pool
            for pool in with_gpus
            if pool != default and pool.zone == default.zone and pool.max_nodes and capability(pool)
        ]
        return cls(default, (default, *(pool for pool in others if pods_per_node(pool, requests or {GPU: "1"}))))

    @property
    def parameter(self) -> Parameter:
        names = [pool.name for pool in self.choices]
        return Parameter("gpu-pool", self.default.name, f"The GPU pool: {', '.join(names)}.", choices=names)

    @property
    def placement(self) -> Json:
        taints = tuple(dict.fromkeys(taint for pool in self.choices for taint in pool.taints_to_tolerate))
        return replace(self.default, name=self.parameter.ref, taints=taints).placement


def capability(pool: Pool) -> str:
    """The CUDA compute capability as build scripts take it: 89 for 8.9."""
    return (pool.node_type.compute_capability or "").replace(".", "")


def pods_per_node(pool: Pool, requests: Mapping[str, str]) -> int:
    """How many steps with these requests one node holds."""
    room = {
        GPU: parse_quantity(pool.allocatable.gpus),
        "cpu": parse_quantity(f"{pool.allocatable.millicpus}m"),
        "memory": parse_quantity(pool.allocatable.memory_bytes),
        "ephemeral-storage": parse_quantity(pool.allocatable.ephemeral_bytes),
    }
    return min(
        room[resource] // (parse_quantity(amount) + parse_quantity(_WAIT_CONTAINER.get(resource, 0)))
        for resource, amount in requests.items()
    )
