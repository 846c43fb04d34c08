"""Which pools a pod can land on. Pools are found by label, so the cost does not grow with their number."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from foxcore.placement.fit import VOLUMES, Demand, Node, Obstacle, obstacles
from foxcore.placement.labels import OLD_SPELLINGS, Affinity, Requirement, is_late_label
from foxcore.placement.pool import GPU, Pool

_PROGRESS = {"selector": 0, "affinity": 1, "taint": 2, "resource": 3, "volume": 4}


@dataclass(frozen=True, eq=False)
class Landing:
    pools: tuple[Pool, ...]
    refusals: tuple[tuple[Pool, tuple[Obstacle, ...]], ...]
    """The pools that came closest and still cannot take the pod."""

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(pool.name for pool in self.pools)

    @cached_property
    def zones(self) -> frozenset[str]:
        return frozenset(pool.zone for pool in self.pools)

    @cached_property
    def max_nodes(self) -> int:
        return sum(pool.max_nodes for pool in self.pools)

    @cached_property
    def has_only_gpu_nodes(self) -> bool:
        return bool(self.pools) and all(pool.allocatable.gpus for pool in self.pools)


def node_of(pool: Pool) -> Node:
    """The node that the pool would add."""
    free, labels = pool.allocatable, pool.node_labels
    allocatable = {
        "cpu": free.millicpus,
        "memory": free.memory_bytes,
        "ephemeral-storage": free.ephemeral_bytes,
        "pods": free.pods,
        GPU: free.gpus,
        VOLUMES: free.volumes,
    }
    return Node(pool.name, {old: labels[new] for old, new in OLD_SPELLINGS.items()} | labels, pool.taints, allocatable)


class Pools:
    def __init__(self, pools: Iterable[Pool]) -> None:
        self.by_name: Mapping[str, Pool] = {pool.name: pool for pool in pools}
        self.nodes = {name: node_of(pool) for name, pool in self.by_name.items()}
        self._by_label: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        for name, node in self.nodes.items():
            for key, value in node.labels.items():
                self._by_label[key].setdefault(value, []).append(name)
        self._landings: dict[Demand, Landing] = {}

    def values_of(self, label: str) -> Collection[str]:
        return self._by_label.get(label, {}).keys()

    @property
    def labels(self) -> Iterable[str]:
        return self._by_label.keys()

    def late_labels(self, demand: Demand) -> set[str]:
        """The labels that the pod asks about, and that only a live node can answer for."""
        asked = [*demand.selector, *(demand.affinity.requirements if demand.affinity else ())]
        return {each.key for each in asked if is_late_label(each.key) and each.key not in self._by_label}

    def landing(self, demand: Demand) -> Landing:
        """Pods that differ only in their claims' names share one. Its refusals name claims only if no pool is left."""
        key = replace(demand, volumes=tuple(dict.fromkeys(("", affinity) for _, affinity in demand.volumes)))
        if key not in self._landings:
            self._landings[key] = self.judge(key)
        landing = self._landings[key]
        return landing if landing.pools or not demand.volumes else self.judge(demand)

    def selected_by(self, demand: Demand, *, heeds_taints: bool) -> list[str]:
        """The pools with nodes whose labels suit the pod, whether or not it fits there."""
        kinds = ("selector", "affinity", "taint") if heeds_taints else ("selector", "affinity")
        names = (name for name in self._candidates(demand) if self.by_name[name].max_nodes)
        return [name for name in names if not any(each.kind in kinds for each in obstacles(demand, self.nodes[name]))]

    def reserve(self, demand: Demand) -> None:
        """Sets aside a daemon's requests on each node that it runs on."""
        for name in self.landing(demand).names:
            free = dict(self.nodes[name].allocatable)
            for resource, amount in (*demand.requests, ("pods", 1)):
                free[resource] = free.get(resource, 0) - amount
            self.nodes[name] = replace(self.nodes[name], allocatable=free)
        self._landings.clear()

    def judge(self, demand: Demand) -> Landing:
        late = self.late_labels(demand)
        demand = replace(
            demand,
            selector=tuple(each for each in demand.selector if each.key not in late),
            affinity=demand.affinity and demand.affinity.without(late),
            volumes=tuple((claim, _known_part(affinity)) for claim, affinity in demand.volumes),
        )
        verdicts = [
            (self.by_name[name], tuple(obstacles(demand, self.nodes[name]))) for name in self._candidates(demand)
        ]
        refused = [verdict for verdict in verdicts if verdict[1]]
        closest = max((_closeness(found) for _, found in refused), default=None)
        return Landing(
            tuple(pool for pool, found in verdicts if not found),
            tuple(verdict for verdict in refused if _closeness(verdict[1]) == closest),
        )

    def _candidates(self, demand: Demand) -> Iterable[str]:
        """Few pools that include all those which match. If none does, the reasons of these are the ones to tell."""
        found = self._narrowest(demand.selector)
        if found is None and demand.affinity:
            by_term = [self._narrowest(term) for term in demand.affinity.terms]
            if None not in by_term:
                found = list(dict.fromkeys(name for names in by_term for name in names or ()))
        return self.by_name if found is None else found

    def _narrowest(self, requirements: Iterable[Requirement]) -> list[str] | None:
        buckets = [
            [self._by_label.get(each.key, {}).get(value, []) for value in dict.fromkeys(each.values)]
            for each in requirements
            if each.operator == "In"
        ]
        if not buckets:
            return None
        return [name for bucket in min(buckets, key=lambda each: sum(map(len, each))) for name in bucket]


def _known_part(affinity: Affinity) -> Affinity:
    return affinity.without({each.key for each in affinity.requirements if is_late_label(each.key)})


def _closeness(found: tuple[Obstacle, ...]) -> tuple[bool, bool, int, int]:
    """A pool that the pod selects comes first, and then one that has the GPUs it asks for."""
    selected = found[0].kind not in ("selector", "affinity")
    has_gpus = not any(each.kind == "resource" and each.subject == GPU for each in found)
    return selected, has_gpus, _PROGRESS[found[0].kind], -len(found)
