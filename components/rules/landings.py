"""Where each workload lands, for people to read: its pools, zones and claims, and how many of its pods run at once."""

import math
from dataclasses import dataclass

from components.kube.plan import UNBOUNDED, Crowd, crowds
from components.kube.pod import Pod
from components.kube.workload import Workload
from components.placement.fit import how_many_fit
from components.rules.survey import Survey


@dataclass(frozen=True)
class PoolUse:
    pool: str
    zone: str
    claims: tuple[str, ...]
    peak_pods: int | None
    """None when only the run decides."""
    peak_nodes: int
    """The nodes that those pods fill, up to the pool's maximum."""
    is_default: bool
    """Whether a run with the default parameters can land here."""


@dataclass(frozen=True)
class WorkloadLanding:
    workload: str
    pools: tuple[PoolUse, ...]
    peak_pods: int | None
    """With the default parameters. None when only the run decides."""
    always_on: bool

    @property
    def zones(self) -> list[str]:
        return sorted({use.zone for use in self.pools})

    @property
    def claims(self) -> list[str]:
        return sorted({claim for use in self.pools for claim in use.claims})


def landings(survey: Survey) -> list[WorkloadLanding]:
    return [_landing(workload, survey) for workload in survey.workloads if workload.pods]


def _landing(workload: Workload, survey: Survey) -> WorkloadLanding:
    by_pool: dict[str, set[Pod]] = {}
    for pod in workload.pods:
        for pool in survey.placed[pod].landing.pools:
            by_pool.setdefault(pool.name, set()).add(pod)
    pools = tuple(_use(name, pods, workload, survey) for name, pods in by_pool.items())
    always_on = any(pod.lifetime != "task" for pod in workload.pods)
    peak = crowds(lambda _: True, surely=False)(workload.plans[0]).size if workload.plans else 0
    return WorkloadLanding(workload.name, pools, _bounded(peak), always_on)


def _use(name: str, pods: set[Pod], workload: Workload, survey: Survey) -> PoolUse:
    pool, node = survey.pools.by_name[name], survey.pools.nodes[name]
    every = map(crowds(pods.__contains__, surely=False), [*workload.plans, *workload.other_plans])
    position, crowd = next(((position, crowd) for position, crowd in enumerate(every) if crowd.size), (0, Crowd()))
    filled = sum(
        count / (1 if pod.keeps_apart else how_many_fit([(survey.placed[pod].demand, 1)], node) or 1)
        for pod, count in crowd.pods.items()
    )
    nodes = pool.max_nodes if any(pod.lifetime == "daemon" for pod in pods) else min(pool.max_nodes, math.ceil(filled))
    claims = sorted({mount.name.text for pod in pods for mount in pod.mounts if mount.shared_by == "namespace"})
    is_default = position == 0 and any(pod.chosen_by is None for pod in pods)
    return PoolUse(name, pool.zone, tuple(claims), _bounded(crowd.size), nodes, is_default)


def _bounded(count: int) -> int | None:
    return count if count < UNBOUNDED else None
