"""Pods that must all run at once must fit their pools at the largest size, and the pools must fit the quota."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from foxcore.placement.fit import how_many_fit
from foxcore.placement.pool import GPU, Pool
from foxcore.pods.requests import describe_amount
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.survey import Placed, Survey

TOO_MANY_PODS = Rule(
    "too-many-pods",
    "error",
    finds="Replicas or MPI workers that must all run at once need more than their pools can have, "
    "alone or beside the other services there.",
    remedy="Ask for fewer, or raise the pool's `max`.",
)
FULL_POOL = Rule(
    "full-pool",
    "warning",
    finds="Services take so much of a pool, at its largest, that a job which must run there never gets its turn.",
    remedy="Raise the pool's `max`, or give the services a pool of their own.",
)
GPU_QUOTA = Rule(
    "gpu-quota",
    "warning",
    finds="The pools can ask for more nodes of a type than `gpuQuota` allows. Scaleway refuses the rest.",
    remedy="Lower the pools' `max`, or ask Scaleway for more quota.",
)

_SHARED_OUT = (GPU, "cpu", "memory")


def pools_hold_their_pods(survey: Survey) -> Iterator[Finding]:
    confined: defaultdict[str, list[Placed]] = defaultdict(list)
    for placed in survey.placed.values():
        pod, pools = placed.pod, placed.landing.pools
        if not pools or pod.unknown_patch is not None or pod.chosen_by:
            continue
        if not placed.landing.max_nodes:
            yield from never_has_a_node(placed)
        elif finding := _gang_too_large(placed, survey):
            yield finding
        # A priority decides who gives way, as it does for a placeholder that keeps a node warm.
        elif len(pools) == 1 and pod.lifetime != "daemon" and not pod.spec["priorityClassName"]:
            confined[pools[0].name].append(placed)
    for name, pods in confined.items():
        yield from _crowded_out(pods, survey.pools.by_name[name], survey)


def _count(placed: Placed) -> int:
    gang = placed.pod.gang
    return 1 if gang is None or gang.integer is None else gang.integer


def never_has_a_node(placed: Placed) -> Iterator[Finding]:
    pod, pools = placed.pod, listing(sorted(placed.landing.names))
    if pod.lifetime != "daemon" and _count(placed):
        message = f"{pod.name} would stay Pending: with a `min` of 0 and no autoscaling, {pools} never has a node."
        yield TOO_MANY_PODS.at(pod.at, pools, message, "Turn on the pool's `autoscaling`, or use another pool.")


def _gang_too_large(placed: Placed, survey: Survey) -> Finding | None:
    pod, wanted, room = placed.pod, _count(placed), 0
    if pod.gang is None or wanted < 2:
        return None
    for pool in placed.landing.pools:
        per_node = 1 if pod.keeps_apart else how_many_fit([(placed.demand, 1)], survey.pools.nodes[pool.name])
        room += per_node * pool.max_nodes
        if room >= wanted:
            return None
    each = f" with {describe_amount(GPU, placed.demand.gpus)} each" if placed.demand.gpus else ""
    pools = listing(sorted(placed.landing.names))
    return TOO_MANY_PODS.at(
        pod.gang.cause,
        "replicas",
        f"{pod.name} needs {wanted} pods at once{each}, and {pools} can hold {room}. The rest would stay Pending.",
        f"Ask for {room} or fewer, or raise the pool's `max`.",
    )


def _crowded_out(pods: list[Placed], pool: Pool, survey: Survey) -> Iterator[Finding]:
    """Services never give their room back. Only totals are compared, so no way of packing them would do better."""
    free = {resource: survey.pools.nodes[pool.name].allocatable[resource] * pool.max_nodes for resource in _SHARED_OUT}
    fix = f"Raise `max` of the pool {pool.name}, request less, or use another pool."
    running: list[Placed] = []

    def needs(placed: Placed, resource: str) -> int:
        return dict(placed.demand.requests).get(resource, 0) * _count(placed)

    def lacking(placed: Placed) -> str | None:
        return next((resource for resource in _SHARED_OUT if needs(placed, resource) > free[resource]), None)

    def shortfall(placed: Placed, resource: str) -> str:
        holders = listing(each.pod.name for each in running if needs(each, resource))
        wanted, left = (describe_amount(resource, amount) for amount in (needs(placed, resource), free[resource]))
        return (
            f"{placed.pod.name} needs {wanted}, and would stay Pending: the pool {pool.name} has {left} left "
            f"beside what always runs there ({holders})."
        )

    # The stack's own services come first, so that a finding points at a file of the team's.
    services = [placed for placed in pods if placed.pod.lifetime == "service"]
    for placed in sorted(services, key=lambda placed: bool(placed.pod.at.source.origin.lines)):
        if resource := lacking(placed):
            yield TOO_MANY_PODS.at(placed.pod.at, pool.name, shortfall(placed, resource), fix)
        else:
            running.append(placed)
            free = {resource: amount - needs(placed, resource) for resource, amount in free.items()}
    for placed in pods:
        if placed.pod.lifetime == "task" and (resource := lacking(placed)):
            largest = max(running, key=lambda each: needs(each, resource))
            yield FULL_POOL.at(largest.pod.at, pool.name, shortfall(placed, resource), fix)
            return


def pools_keep_to_the_quota(survey: Survey) -> Iterator[Finding]:
    platform = survey.platform
    nodes: Counter[str] = Counter()
    for pool in platform.pools.values():
        nodes[pool.node_type.name] += pool.max_nodes
    for node_type, quota in platform.gpu_quota.items():
        if nodes[node_type] > quota:
            pools = listing(pool.name for pool in platform.pools.values() if pool.node_type.name == node_type)
            yield GPU_QUOTA.about(
                "gpuQuota",
                platform.stack_file.at("gpuQuota", node_type),
                node_type,
                f"The pools can ask for {nodes[node_type]} {node_type} nodes, and the quota is {quota}. "
                "Scaleway refuses the rest, and their pods stay Pending.",
                f"Lower `max` of {pools}, or ask Scaleway for more quota.",
            )
