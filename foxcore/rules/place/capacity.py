"""Pods that must all run at once must fit their pools at the largest size, and the pools must fit the quota."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from foxcore.placement.fit import VOLUMES, how_many_fit
from foxcore.placement.peers import HOSTNAME, affinity_terms, host_ports
from foxcore.placement.pool import GPU, Pool
from foxcore.placement.selectors import Answer
from foxcore.pods.requests import describe_amount
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.place.neighbours import count_of, is_dormant, own_disks, priority_of
from foxcore.rules.place.scheduling import daemons_on
from foxcore.rules.place.together import TOO_MANY_PODS, pods_pack
from foxcore.rules.survey import Placed, Survey

GPU_QUOTA = Rule(
    "gpu-quota",
    "warning",
    finds="The pools can ask for more nodes of a type than `nodeQuota` allows. Scaleway refuses the rest.",
    remedy="Lower the pools' `max`, or ask Scaleway for more quota.",
)

_SHARED_OUT = (GPU, "cpu", "memory")


def pools_hold_their_pods(survey: Survey) -> Iterator[Finding]:
    """Counting settles the plain cases at any size. The pods that pass it must then also pack."""
    confined: defaultdict[tuple[str, int | str], list[Placed]] = defaultdict(list)
    counted: dict[Placed, None] = {}
    for placed in survey.placed.values():
        pod, pools = placed.pod, placed.landing.pools
        if not pools or pod.unknown_patch is not None or pod.chosen_by or count_of(pod) < 1 or is_dormant(pod):
            continue
        if not placed.landing.max_nodes:
            yield from never_has_a_node(placed)
        elif finding := gang_too_large(placed, survey):
            yield finding
        elif pod.lifetime != "daemon" or not survey.pools.late_labels(placed.demand):
            counted[placed] = None
            if len(pools) == 1 and pod.lifetime == "service":
                confined[pools[0].name, priority_of(pod, survey)].append(placed)
    for (name, _), services in confined.items():
        for placed, finding in _crowded_out(services, survey.pools.by_name[name], survey):
            del counted[placed]
            yield finding
    yield from pods_pack(counted, survey)


def never_has_a_node(placed: Placed) -> Iterator[Finding]:
    pod, pools = placed.pod, listing(sorted(placed.landing.names))
    if pod.lifetime != "daemon" and count_of(placed.pod):
        message = f"{pod.name} would stay Pending: with a `min` of 0 and no autoscaling, {pools} never has a node."
        yield TOO_MANY_PODS.at(pod.at, pools, message, "Turn on the pool's `autoscaling`, or use another pool.")


def gang_too_large(placed: Placed, survey: Survey) -> Finding | None:
    pod, wanted, room = placed.pod, count_of(placed.pod), 0
    if pod.gang is None or wanted < 2:
        return None
    for pool in placed.landing.pools:
        node = survey.pools.nodes[pool.name]
        per_node, why = how_many_fit([(placed.demand, 1)], node), ""
        if (disks := own_disks(placed)) and node.allocatable[VOLUMES] // disks < per_node:
            per_node, why = node.allocatable[VOLUMES] // disks, f": a node attaches {node.allocatable[VOLUMES]} disks"
        elif daemons := [name for each, _ in placed.demand.requests for name in daemons_on(pool.name, each, survey)]:
            why = f" beside {listing(dict.fromkeys(daemons))}"
        if port := next(host_ports(pod), None):
            per_node, why = 1, f": each takes its node's port {port.name}"
        elif any(
            term.topology == HOSTNAME and term.selects(pod) is Answer.YES
            for term in affinity_terms(pod, "podAntiAffinity")
        ):
            per_node, why = 1, ": its anti-affinity allows one on a node"
        room += per_node * pool.max_nodes
        if room >= wanted:
            return None
    each = f" with {describe_amount(GPU, placed.demand.gpus)} each" if placed.demand.gpus else ""
    pools = listing(sorted(placed.landing.names))
    return TOO_MANY_PODS.at(
        pod.gang.cause,
        "replicas",
        f"{pod.name} needs {wanted} pods at once{each}, and {pools} can hold {room}{why}. The rest would stay Pending.",
        f"Ask for {room} or fewer, or raise the pool's `max`.",
    )


def _crowded_out(services: list[Placed], pool: Pool, survey: Survey) -> Iterator[tuple[Placed, Finding]]:
    """Services never give their room back. Only totals are compared, so no way of packing them would do better."""
    free = {resource: survey.pools.nodes[pool.name].allocatable[resource] * pool.max_nodes for resource in _SHARED_OUT}
    fix = f"Raise `max` of the pool {pool.name}, request less, or use another pool."
    running: list[Placed] = []

    def needs(placed: Placed, resource: str) -> int:
        return dict(placed.demand.requests).get(resource, 0) * count_of(placed.pod)

    def lacking(placed: Placed) -> str | None:
        return next((resource for resource in _SHARED_OUT if needs(placed, resource) > free[resource]), None)

    def shortfall(placed: Placed, resource: str) -> str:
        services = (each.pod.name for each in running if needs(each, resource))
        holders = listing([*daemons_on(pool.name, resource, survey), *services])
        wanted, left = (describe_amount(resource, amount) for amount in (needs(placed, resource), free[resource]))
        return (
            f"{placed.pod.name} needs {wanted}, and would stay Pending: the pool {pool.name} has {left} left "
            f"beside what always runs there ({holders})."
        )

    # The stack's own services come first, so that a finding points at a file of the team's.
    for placed in sorted(services, key=lambda placed: bool(placed.pod.at.source.origin.lines)):
        if resource := lacking(placed):
            yield placed, TOO_MANY_PODS.at(placed.pod.at, pool.name, shortfall(placed, resource), fix)
        else:
            running.append(placed)
            free = {resource: amount - needs(placed, resource) for resource, amount in free.items()}


def pools_keep_to_the_quota(survey: Survey) -> Iterator[Finding]:
    platform = survey.platform
    nodes: Counter[str] = Counter()
    for pool in platform.pools.values():
        nodes[pool.node_type.name] += pool.max_nodes
    for node_type, quota in {**platform.gpu_quota, **platform.node_quota}.items():
        if nodes[node_type] > quota:
            pools = listing(pool.name for pool in platform.pools.values() if pool.node_type.name == node_type)
            setting = "gpuQuota" if node_type in platform.gpu_quota else "nodeQuota"
            yield GPU_QUOTA.about(
                setting,
                platform.stack_file.at(setting, node_type),
                node_type,
                f"The pools can ask for {nodes[node_type]} {node_type} nodes, and the quota is {quota}. "
                "Scaleway refuses the rest, and their pods stay Pending.",
                f"Lower `max` of {pools}, or ask Scaleway for more quota.",
            )
