"""Where each workload lands, for people to read: its pools, zones and claims."""

from dataclasses import dataclass

from foxcore.pods.plan import crowds
from foxcore.pods.pod import Pod
from foxcore.pods.workload import Workload
from foxcore.rules.survey import Survey


@dataclass(frozen=True)
class PoolUse:
    pool: str
    zone: str
    claims: tuple[str, ...]
    is_default: bool
    """Whether a run with the default parameters can land here."""


@dataclass(frozen=True)
class WorkloadLanding:
    workload: str
    pools: tuple[PoolUse, ...]


def landings(survey: Survey) -> list[WorkloadLanding]:
    return [_landing(workload, survey) for workload in survey.workloads if workload.pods]


def _landing(workload: Workload, survey: Survey) -> WorkloadLanding:
    by_pool = survey.by_pool(workload.pods)
    return WorkloadLanding(workload.name, tuple(_use(name, pods, workload, survey) for name, pods in by_pool.items()))


def _use(name: str, pods: set[Pod], workload: Workload, survey: Survey) -> PoolUse:
    claims = sorted({mount.name.text for pod in pods for mount in pod.mounts if mount.shared_by == "namespace"})
    in_default_run = all(crowds(pods.__contains__, surely=False)(plan).size for plan in workload.plans[:1])
    is_default = in_default_run and any(pod.chosen_by is None for pod in pods)
    return PoolUse(name, survey.pools.by_name[name].zone, tuple(claims), is_default)
