"""GPU nodes that are paid for while no pod asks for a GPU."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from foxcore.cost.amount import euros
from foxcore.cost.rates import Rates
from foxcore.placement.pool import Pool
from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding, Severity
from foxctl.live.objects import Live, LiveNode, Pod
from foxctl.live.scheduling import gpus_of
from foxctl.shell import kubectl

_SETTLING = timedelta(minutes=15)
"""Enough for a new node's driver to start, for a step between two GPU steps, or for the autoscaler to act."""
_KEPT = "cluster-autoscaler.kubernetes.io/scale-down-disabled"
_GOING = ("DeletionCandidateOfClusterAutoscaler", "ToBeDeletedByClusterAutoscaler")


def unclaimed_gpu_nodes(case: Case) -> Iterator[Finding]:
    for node in case.cluster.nodes:
        pool = case.pools.get(node.pool or "")
        has_gpus = (pool and pool.node_type.gpus) or node.gpus
        if not has_gpus or _is_new(node) or any(map(gpus_of, case.cluster.pods_on(node))):
            continue
        if cause := _why_it_stays(node, pool, case):
            severity, why = cause
            message = f"No pod asks for a GPU of the node {node.name}, which costs {_daily(pool, case)}. {why}"
            commands = [kubectl("describe", "node", node.name)] if severity == "warning" else []
            yield Finding("unclaimed-gpu", severity, node.name, message, commands)


def _why_it_stays(node: LiveNode, pool: Pool | None, case: Case) -> tuple[Severity, str] | None:
    """None if the autoscaler can be expected to remove it."""
    pods = [pod for pod in case.cluster.pods_on(node) if _holds_its_node(pod)]
    names = ", ".join(sorted(pod.key for pod in pods))
    running = f" It runs {names}." if pods else ""
    idle_seconds = case.platform.billing.idle_seconds
    if pool and len(case.cluster.nodes_of(pool.name)) <= pool.min_nodes:
        return "note", f"Pool {pool.name} keeps it, with its minimum of {pool.min_nodes}.{running}"
    if idle_seconds is None:
        return "warning", f"No node is ever removed, since cluster.autoscaler.disableScaleDown is set.{running}"
    if node.annotations.get(_KEPT) == "true":
        return "warning", f"Its annotation {_KEPT} keeps it.{running}"
    if marked := _marked_at(node):
        if datetime.now(UTC) - marked < timedelta(seconds=idle_seconds) + _SETTLING:
            return None
        since = f"{marked:%Y-%m-%d %H:%M} UTC"
        return "warning", f"The autoscaler has meant to remove it since {since}, and has not.{running}"
    if not pods:
        return "note", "It is empty, and the autoscaler has not marked it for removal. It should within minutes."
    if all(pod.is_task and _is_new(pod) for pod in pods):
        return None
    return "warning", f"It is held by {names}. End what is not needed, and run the rest on a CPU pool."


def _holds_its_node(pod: Pod) -> bool:
    return not (pod.belongs_to_node or pod.is_being_deleted)


def _is_new(live: Live) -> bool:
    created = live.metadata.get("creationTimestamp")
    return created is not None and datetime.now(UTC) - datetime.fromisoformat(created) < _SETTLING


def _marked_at(node: LiveNode) -> datetime | None:
    """When the autoscaler last marked it for removal. The value of its taint is a Unix time."""
    values = [taint.get("value", "") for taint in node.spec.get("taints") or [] if taint["key"] in _GOING]
    return max((datetime.fromtimestamp(int(value), UTC) for value in values if value.isdecimal()), default=None)


def _daily(pool: Pool | None, case: Case) -> str:
    declared = case.platform.pools.get(pool.name) if pool else None
    if pool and declared and (declared.node_type.name, declared.zone) == (pool.node_type.name, pool.zone):
        pool = declared  # It has the stack file's own prices.
    cost = Rates(case.platform).node(pool) * 24 if pool else None
    return f"{euros(cost.at_least)} a day" if cost and not cost.lacks else "an unknown amount a day"
