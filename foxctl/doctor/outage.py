"""Keeps a workload down no longer than its own move takes. A copy spans four runs of doctor, and a pool may follow."""

from collections.abc import Iterator

from foxcore.placement.pool import POOL_LABEL
from foxctl.doctor import pool_move, volume_move
from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding
from foxctl.doctor.losses import is_chosen
from foxctl.doctor.users import STOPPED
from foxctl.live.objects import Workload


def under_way(case: Case, move: pool_move.Move | None) -> Iterator[Finding]:
    """The steps that a workload which is down is waiting for."""
    stopped = [each for each in case.cluster.workloads if STOPPED in each.annotations]
    yield from volume_move.misplaced_volumes(case, _misplaced_claims_of(stopped, case))
    copies = [claim for claim, volume in case.bound if is_chosen(volume) and volume.zone == case.zone]
    moved = [each for each in case.cluster.workloads if each.replicas and any(map(each.mounts, copies))]
    pools = {each.pod.spec.get("nodeSelector", {}).get(POOL_LABEL) for each in moved} & case.misplaced_pools.keys()
    yield from pool_move.misplaced_pools(case, move, pools)
    if move and move.pool in pools:
        yield from pool_move.requested_move(case, move)


def moves_of_unused_volumes(case: Case) -> Iterator[Finding]:
    used = _misplaced_claims_of(_serving(case), case)
    return volume_move.misplaced_volumes(case, [key for key in case.misplaced_claims if key not in used])


def moves_that_stop_a_workload(case: Case) -> Iterator[Finding]:
    """For the end of a run's steps. One workload goes down at a time."""
    left, down = _misplaced_claims_of(_serving(case), case), None
    for workload in _serving(case):
        keys = [key for key in _misplaced_claims_of([workload], case) if key in left]
        left = [key for key in left if key not in keys]
        found = list(volume_move.misplaced_volumes(case, keys))
        yield from (each.withheld(f"{down} moves first.") for each in found) if down else found
        down = down or (workload if any(each.commands for each in found) else None)


def _serving(case: Case) -> list[Workload]:
    return [each for each in case.cluster.workloads if each.replicas or STOPPED in each.annotations]


def _misplaced_claims_of(workloads: list[Workload], case: Case) -> list[str]:
    return [key for key in case.misplaced_claims if any(each.mounts(case.cluster.claims[key]) for each in workloads)]
