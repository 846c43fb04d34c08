"""What the services take of each pool, and the bounds that settle most questions of room without a search."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from foxcore.placement.landing import Pools
from foxcore.placement.packing import Replicas
from foxcore.placement.peers import HOSTNAME
from foxcore.pods.requests import Amounts


class Room:
    def __init__(self, services: Iterable[Replicas], pools: Pools) -> None:
        self._pools = pools
        self.services: defaultdict[str, dict[Replicas, None]] = defaultdict(dict)
        self.taken: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """A service counts in full in each pool that it may land on."""
        self._totals: defaultdict[frozenset[str], Counter[str]] = defaultdict(Counter)
        self._shapes: dict[frozenset[str], list[tuple[list[str], Counter[str]]]] = {}
        for group in services:
            self._totals[group.pools].update(group.total)
            for pool in group.pools:
                self.services[pool][group] = None
        for names, total in self._totals.items():
            for pool in names:
                self.taken[pool].update(total)

    def drop(self, group: Replicas) -> None:
        for pool in group.pools:
            del self.services[pool][group]
            self.taken[pool] -= group.total

    def surely_holds(self, group: Replicas) -> bool:
        """Whether it has room however the others are laid out. False says only that the bounds cannot tell."""
        if group.near or any(topology != HOSTNAME for _, topology in group.rivals):
            return False
        if not group.spreads:
            return self._hold(group, group.pools, group.count, group.count)
        spread, *more = group.spreads
        if more or spread.counted - {group}:
            return False
        if spread.topology == HOSTNAME:
            return self._hold(group, group.pools & spread.pools, group.count, spread.max_skew)
        # The emptiest domain is always allowed, so it is enough that each holds its share.
        domains: defaultdict[str, set[str]] = defaultdict(set)
        for pool in spread.pools:
            domains[self._pools.nodes[pool].labels[spread.topology]].add(pool)
        share = -(-group.count // max(len(domains), 1))
        return (
            len(domains) >= spread.min_domains
            and bool(spread.counted)
            and all(self._hold(group, group.pools & pools, share, share) for pools in domains.values())
        )

    def _hold(self, group: Replicas, pools: frozenset[str], wanted: int, per_node: int) -> bool:
        def room(names: list[str], taken: Counter[str]) -> int:
            others = taken - group.total if group in self.services[names[0]] else taken
            nodes = sum(self._pools.by_name[name].max_nodes for name in names)
            rivals = (rival for rival, _ in group.rivals if rival is not group and not rival.pools.isdisjoint(names))
            nodes -= sum(nodes if rival.is_daemon else rival.count for rival in rivals)
            most = 1 if (group, HOSTNAME) in group.rivals else per_node
            return sure_room(group.needs, most, nodes, self._pools.nodes[names[0]].allocatable, others)

        return sum(room(*alike) for alike in self._by_shape(pools)) >= wanted or (
            len(pools) > 1 and sum(room([pool], self.taken[pool]) for pool in pools) >= wanted
        )

    def _by_shape(self, pools: frozenset[str]) -> list[tuple[list[str], Counter[str]]]:
        """Pools with equal nodes are as good as one, in which a service that may land on several counts once."""
        if len(pools) == 1:
            return [([pool], self.taken[pool]) for pool in pools]
        if pools not in self._shapes:
            alike = defaultdict(list)
            for pool in pools:
                alike[*self._pools.nodes[pool].allocatable.items()].append(pool)
            self._shapes[pools] = [(names, self._taken_of(names)) for names in alike.values()]
        return self._shapes[pools]

    def _taken_of(self, pools: Collection[str]) -> Counter[str]:
        return sum((total for names, total in self._totals.items() if not names.isdisjoint(pools)), Counter())


def sure_room(needs: Amounts, most: int, nodes: int, free: Amounts, others: Amounts) -> int:
    """How many pods equal nodes hold, at `most` on each, beside pods that need `others` in all. It errs low."""
    reached = min(nodes, others.get("pods", 0))

    def room(each: int) -> int:
        lost = 0
        for resource, amount in needs.items():
            # A node loses its first place once its spare room is overdrawn, and one more for each `amount`.
            first, taken = free[resource] - each * amount + 1, others.get(resource, 0)
            if touched := min(reached, taken // first):
                lost += min(touched * each, max(n + (taken - n * first) // amount for n in (1, touched)))
        return nodes * each - min(lost, reached * each)

    fit = min(most, *(free.get(resource, 0) // amount for resource, amount in needs.items()))
    return max(map(room, {1, min(fit, -(-most // nodes)), fit})) if fit > 0 and nodes > 0 else 0


def outnumbered(groups: Sequence[Replicas], pools: Pools) -> Replicas | None:
    """A group for which there are more pods of at least its size than places of that size."""
    for group in reversed(groups):
        for resource, amount in group.needs.items():
            large = [each for each in groups if each.pools <= group.pools and each.needs.get(resource, 0) >= amount]
            places = sum(
                pools.nodes[name].allocatable.get(resource, 0) // amount * pools.by_name[name].max_nodes
                for name in group.pools
            )
            if sum(each.count * (each.needs[resource] // amount) for each in large) > places:
                return large[-1]
    return None
