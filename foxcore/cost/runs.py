"""The most that one run of a template can add to the idle month: every node that it can wake, until its deadline."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from foxcore.argo.library import REUSABLE_KINDS, calls_in
from foxcore.cost.amount import Amount, total
from foxcore.cost.rates import Rates
from foxcore.design import Billing
from foxcore.objects.field import Field
from foxcore.placement.pool import Pool
from foxcore.pods.plan import UNBOUNDED, Plan, crowds, locks_held
from foxcore.pods.workload import Workload
from foxcore.rules.survey import Survey


@dataclass(frozen=True)
class RunCost:
    template: str
    nodes: dict[str, int]
    """By pool, above its minimum."""
    hourly: Amount
    deadline_seconds: int | None
    most: Amount | None
    """None when nothing ends the run, or nothing removes its nodes."""


def run_costs(survey: Survey, rates: Rates, billing: Billing) -> Iterator[RunCost]:
    for workload in survey.workloads:
        if workload.at["kind"].text in REUSABLE_KINDS and workload.pods:
            widest = _widest_loop(workload.at["spec"])
            ways = [_nodes(plan, widest, survey) for plan in (*workload.plans, *workload.other_plans)]
            costs = [_cost(workload, nodes, billing.idle_seconds, rates) for nodes in ways]
            yield max(costs, key=lambda cost: (bool(cost.hourly.lacks), (cost.most or cost.hourly).at_least))


def _nodes(plan: Plan, widest: int, survey: Survey) -> list[tuple[Pool, int]]:
    """At worst, each pod has a node to itself."""
    nodes = []
    for name, here in sorted(survey.by_pool(locks_held([plan])).items()):
        pool, pods = survey.pools.by_name[name], crowds(here.__contains__, surely=False)(plan).size
        if pods and (added := min(max(pods, widest), pool.max_nodes - pool.min_nodes)):
            nodes.append((pool, added))
    return nodes


def _widest_loop(spec: Field) -> int:
    """The plans count a loop whose length is a parameter by its default, which a run may raise. 0 with no such loop."""
    lengths = (call[key] for call in calls_in(spec) for key in ("withSequence", "withParam"))
    is_open = any(length.is_partly_open for length in lengths)
    return (spec["parallelism"].integer or UNBOUNDED) if is_open else 0


def _cost(workload: Workload, nodes: list[tuple[Pool, int]], idle: int | None, rates: Rates) -> RunCost:
    deadline = workload.at["spec"]["activeDeadlineSeconds"].integer
    most = None if nodes else Amount()
    if deadline and idle is not None:
        most = total(rates.node(pool) * count * billed_hours(pool, deadline + idle) for pool, count in nodes)
    hourly = total(rates.node(pool) * count for pool, count in nodes)
    name = workload.at["metadata"]["name"].text
    return RunCost(name, {pool.name: count for pool, count in nodes}, hourly, deadline, most)


def billed_hours(pool: Pool, seconds: int) -> float:
    """Scaleway bills GPU nodes by the minute, and others by the hour."""
    return math.ceil(seconds / 60) / 60 if pool.node_type.gpus else math.ceil(seconds / 3600)
