"""The nodes that services keep awake above their pools' `min`, and the costly empty pools that they may pin."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from foxcore.placement.fit import VOLUMES
from foxcore.placement.peers import host_ports
from foxcore.placement.pool import GPU, NO_SCALE_DOWN, Pool
from foxcore.pods.pod import Pod
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.place.neighbours import count_of, priority_of
from foxcore.rules.survey import Placed, Survey

PINNED_POOL = Rule(
    "pinned-pool",
    "warning",
    finds="A service keeps a node of a costly pool with `min: 0` awake, or may land on one and stop its removal. "
    "Costly is a GPU, or €0.50 an hour.",
    remedy="Select a pool that always has a node. If the node is meant to stay, raise the pool's `min`.",
    is_advice=True,
)

_COSTLY_HOURLY_EUR = 0.5


@dataclass
class Awake:
    """Of one pool."""

    nodes: list[Counter[str]] = field(default_factory=list)
    """What is free on each node that holds a service."""
    keepers: dict[Placed, None] = field(default_factory=dict)
    """The services on those above the pool's minimum."""


def awake_nodes(survey: Survey) -> dict[str, Awake]:
    """Packs the services, the least free to move first, and wakes the cheapest node when one finds no room."""
    pools: defaultdict[str, Awake] = defaultdict(Awake)

    def turn(placed: Placed) -> tuple[int, ...]:
        requests = dict(placed.demand.requests)
        return len(placed.landing.pools), *(-requests.get(each, 0) for each in (GPU, "memory", "cpu"))

    for placed in sorted(_services(survey), key=turn):
        needs = {name: amount for name, amount in placed.demand.requests if amount > 0 and name != VOLUMES}
        needs["pods"], left = 1, count_of(placed.pod)
        per_node = 1 if placed.pod.keeps_apart or next(host_ports(placed.pod), None) else left
        for pool, number, free in _nodes_for(placed, pools, survey):
            if copies := max(0, min(left, per_node, *(free[name] // amount for name, amount in needs.items()))):
                free.subtract({name: amount * copies for name, amount in needs.items()})
                if number >= pool.min_nodes:
                    pools[pool.name].keepers[placed] = None
            if not (left := left - copies):
                break
    return {name: awake for name, awake in pools.items() if awake.keepers}


def _services(survey: Survey) -> Iterator[Placed]:
    for pod, placed in survey.placed.items():
        if pod.lifetime == "service" and placed.landing.pools and count_of(pod) > 0:
            priority = priority_of(pod, survey)
            if isinstance(priority, str) or priority >= survey.platform.scale_down.lowest_priority:
                yield placed


def _nodes_for(placed: Placed, pools: dict[str, Awake], survey: Survey) -> Iterator[tuple[Pool, int, Counter[str]]]:
    """Those that are paid for already, and then new ones. A node is added only when it is asked for."""

    def nodes(pool: Pool, start: int, stop: int) -> Iterator[tuple[Pool, int, Counter[str]]]:
        used = pools[pool.name].nodes
        for number in range(start, stop):
            if number == len(used):
                used.append(Counter(survey.pools.nodes[pool.name].allocatable))
            yield pool, number, used[number]

    for pool in placed.landing.pools:
        yield from nodes(pool, 0, max(pool.min_nodes, len(pools[pool.name].nodes)))
    for pool in sorted(placed.landing.pools, key=lambda pool: (_price(pool) is None, _price(pool) or 0)):
        yield from nodes(pool, len(pools[pool.name].nodes), pool.max_nodes)


def costly_pools_can_empty(survey: Survey) -> Iterator[Finding]:
    costly = {name for name, pool in survey.pools.by_name.items() if _is_costly_and_empty(pool)}
    # A pod on a GPU pool that asks for no GPU has its own finding.
    suspects = [
        each
        for each in _services(survey)
        if not costly.isdisjoint(each.landing.names) and (each.demand.gpus or not each.landing.has_only_gpu_nodes)
    ]
    awake = awake_nodes(survey) if suspects else {}
    keepers = {placed for each in awake.values() for placed in each.keepers}
    for placed in suspects:
        pod, pools = placed.pod, [pool for pool in placed.landing.pools if pool.name in costly]
        names = listing(sorted(pool.name for pool in pools), "or")
        if len(pools) == len(placed.landing.pools):
            outcome = f"never ends, so it keeps a node of {names} awake"
        elif placed in keepers:
            outcome = f"has no room on the nodes that always run, so it may keep a node of {names} awake"
        elif why := _why_it_stays(placed, pools, survey):
            outcome = f"may land on a node of {names}, and it {why}, so the autoscaler would keep that node"
        else:
            continue
        price = max(_price(pool) or 0 for pool in pools)
        cost = f", at up to €{price:.2f} an hour" if price else ""
        yield PINNED_POOL.at(pod.at, "", f"{pod.name} {outcome}{cost}.", PINNED_POOL.remedy)


def _why_it_stays(placed: Placed, pools: list[Pool], survey: Survey) -> str:
    """The autoscaler moves any other pod off a node that it wants to remove."""
    removes_nodes, _, share = survey.platform.scale_down
    if not removes_nodes:
        return ""  # The node stays with or without this pod.
    requests, nodes = dict(placed.demand.requests), (survey.pools.nodes[pool.name].allocatable for pool in pools)
    if any(requests.get(key, 0) >= free[key] * share for free in nodes for key in ("cpu", "memory")):
        return f"requests {share:.0%} of it or more"
    [(key, refusal)] = NO_SCALE_DOWN.items()
    if placed.pod.annotations is not None and (safe := placed.pod.annotations[key].text) in (refusal, "true"):
        return "is marked as not safe to evict" if safe == refusal else ""
    return "has local storage" if _has_local_storage(placed.pod) else ""


def _has_local_storage(pod: Pod) -> bool:
    return any(
        "hostPath" in volume or ("emptyDir" in volume and volume["emptyDir"]["medium"].text != "Memory")
        for volume in pod.spec["volumes"]
    )


def _is_costly_and_empty(pool: Pool) -> bool:
    is_costly = pool.node_type.gpus > 0 or (_price(pool) or 0) >= _COSTLY_HOURLY_EUR
    return is_costly and pool.min_nodes == 0 < pool.max_nodes


def _price(pool: Pool) -> float | None:
    return pool.node_type.hourly_eur.get(pool.zone)
