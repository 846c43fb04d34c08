"""Whether pods fit together, on pools at their largest, in whatever order the scheduler takes them.

The scheduler never moves a pod to make room. So pods can fit in every order, in some, or in none.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from foxcore.placement.landing import Pools
from foxcore.placement.peers import HOSTNAME
from foxcore.pods.requests import Amounts

MOST_GROUPS = 40
MOST_STEPS = 30_000
"""Of one search. A step looks at one node for one pod."""


class Spread(NamedTuple):
    topology: str
    max_skew: int
    min_domains: int
    pools: frozenset[str]
    """Those whose nodes make its domains, even if the pod cannot run there."""
    counted: frozenset["Replicas"]


@dataclass(eq=False)
class Replicas:
    """Pods that are alike, and that all run at once."""

    count: int
    needs: Amounts
    pools: frozenset[str]
    is_daemon: bool = False
    rivals: dict[tuple["Replicas", str], bool] = field(default_factory=dict)
    """Those that it cannot share a domain of some topology with, and whether that is certain."""
    near: tuple[str, ...] = ()
    """The topologies in which it must share a domain with one of its `friends`."""
    friends: frozenset["Replicas"] = frozenset()
    spreads: tuple[Spread, ...] = ()

    @property
    def total(self) -> Counter[str]:
        return Counter({resource: amount * self.count for resource, amount in self.needs.items()})

    @property
    def related(self) -> list["Replicas"]:
        counted = (each for spread in self.spreads for each in spread.counted)
        return [*(rival for rival, _ in self.rivals), *self.friends, *counted]


@dataclass
class Outcome:
    can_fit: bool = False
    stuck: list[Replicas] = field(default_factory=list)
    """Those that some order leaves Pending. If none fits, those that the best order leaves."""
    is_cut_short: bool = False

    @property
    def never_fits(self) -> bool:
        return not self.can_fit and not self.is_cut_short

    @property
    def always_fits(self) -> bool:
        return not self.stuck and not self.is_cut_short


_Node = tuple[str, tuple[int, ...]]
"""A pool's name, and the groups of the pods on one of its nodes, by their position."""
_Layout = tuple[_Node, ...]
"""The nodes that hold a pod, sorted, since a pool's nodes are alike."""


class Search:
    """Tries every order and every choice of node. What is not certain may block a pod, and is never relied on to."""

    def __init__(self, groups: Sequence[Replicas], pools: Pools, others: Mapping[str, Amounts]) -> None:
        """`others` is what further pods need in each pool. All of that may be on any one node."""
        self._groups, self._pools, self._others = groups, pools, others
        self._steps = 0

    def run(self, last: Replicas | None = None) -> Outcome:
        """With `last`, only that group is judged, and it comes once the rest are running."""
        outcome, best = Outcome(), None
        seen: set[_Layout] = {()}
        layouts: list[_Layout] = [()]
        while layouts and not (outcome.can_fit and outcome.stuck):
            layout = layouts.pop()
            running = Counter(index for _, held in layout for index in held)
            waiting = {index: each for index, each in enumerate(self._groups) if running[index] < each.count}
            if not waiting:
                outcome.can_fit = True
                continue
            turn = [index for index, each in waiting.items() if each is not last] or list(waiting)
            has_sure_move = False
            for after, is_sure in (move for index in turn for move in self._moves(index, layout)):
                has_sure_move |= is_sure
                if after not in seen:
                    seen.add(after)
                    layouts.append(after)
                if self._steps > MOST_STEPS:
                    return Outcome(outcome.can_fit, outcome.stuck, is_cut_short=True)
            rank = len(waiting), -min(waiting), -running.total()
            if not has_sure_move and (last is None or len(waiting) == 1) and (best is None or rank < best):
                best, outcome.stuck = rank, list(waiting.values())
        return outcome

    def _moves(self, index: int, layout: _Layout) -> Iterator[tuple[_Layout, bool]]:
        group, used = self._groups[index], Counter(pool for pool, _ in layout)
        empty: list[_Node] = [(name, ()) for name in sorted(group.pools) if used[name] < self._size(name)]
        for node in dict.fromkeys([*(each for each in layout if each[0] in group.pools), *empty]):
            rest = list(layout)
            if node[1]:
                rest.remove(node)
            self._steps += 1 + len(rest) + len(node[1]) // 4
            if self._takes(group, node, rest, surely=False):
                after = tuple(sorted([*rest, (node[0], tuple(sorted((*node[1], index))))]))
                yield after, self._takes(group, node, rest, surely=True)

    def _takes(self, group: Replicas, node: _Node, rest: list[_Node], *, surely: bool) -> bool:
        free, others = self._pools.nodes[node[0]].allocatable, self._others.get(node[0], {}) if surely else {}
        for resource, amount in group.needs.items():
            taken = others.get(resource, 0) + sum(self._groups[each].needs.get(resource, 0) for each in node[1])
            if taken + amount > free.get(resource, 0):
                return False
        for (rival, topology), is_certain in group.rivals.items():
            if (is_certain or surely) and self._is_beside(rival, node, rest, topology, counts_idle_pools=surely):
                return False
        return self._has_friends(group, node, rest, surely) and all(
            self._keeps_even(group, spread, node, rest, surely) for spread in group.spreads
        )

    def _has_friends(self, group: Replicas, node: _Node, rest: list[_Node], surely: bool) -> bool:
        if any(self._domain(node[0], topology) is None for topology in group.near):
            return False
        # The first of a series that selects itself may go anywhere.
        is_first = group in group.friends and not any(
            self._copies(friend, each) and any(self._domain(each[0], topology) is not None for topology in group.near)
            for friend in group.friends
            for each in ([(pool, ()) for pool in friend.pools] if friend.is_daemon else (node, *rest))
        )
        return is_first or all(
            any(self._is_beside(friend, node, rest, topology, counts_idle_pools=not surely) for friend in group.friends)
            for topology in group.near
        )

    def _keeps_even(self, group: Replicas, spread: Spread, node: _Node, rest: list[_Node], surely: bool) -> bool:
        """A node that the autoscaler has not added is no domain. So an empty one may count, or not."""
        if node[0] not in spread.pools:
            return False
        counts: Counter[object] = Counter()
        possible: set[object] = set()
        nodes = [each for each in (node, *rest) if each[0] in spread.pools]
        used = Counter(pool for pool, _ in nodes)
        idle = [
            ((name, ()), surely or number < self._pools.by_name[name].min_nodes)
            for name in spread.pools
            for number in range(used[name], min(self._size(name), MOST_STEPS))
        ]
        self._steps += len(idle) // 4
        for position, (each, exists) in enumerate([*((each, True) for each in nodes), *idle]):
            domain = position if spread.topology == HOSTNAME else self._domain(each[0], spread.topology)
            possible.add(domain)
            if exists:
                counts[domain] += sum(self._copies(counted, each) for counted in spread.counted)
        least = min(counts.values()) if len(possible) >= spread.min_domains else 0
        return next(iter(counts.values())) + (group in spread.counted) - least <= spread.max_skew

    def _is_beside(
        self, group: Replicas, node: _Node, rest: list[_Node], topology: str, *, counts_idle_pools: bool
    ) -> bool:
        if topology == HOSTNAME:
            return bool(self._copies(group, node))
        if group.is_daemon:
            awake = (name for name in group.pools if counts_idle_pools or self._pools.by_name[name].min_nodes)
            rest = [*rest, *((name, ()) for name in awake)]
        domain = self._domain(node[0], topology)
        return domain is not None and any(
            self._domain(each[0], topology) == domain and self._copies(group, each) for each in (node, *rest)
        )

    def _copies(self, group: Replicas, node: _Node) -> int:
        return node[0] in group.pools if group.is_daemon else sum(self._groups[each] is group for each in node[1])

    def _domain(self, pool: str, topology: str) -> str | None:
        return pool if topology == HOSTNAME else self._pools.nodes[pool].labels.get(topology)

    def _size(self, pool: str) -> int:
        return self._pools.by_name[pool].max_nodes
