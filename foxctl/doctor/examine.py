"""Runs every check, in the order in which its commands are safe to run."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from foxcore.errors import InputError
from foxctl.doctor import (
    backup,
    gpu_nodes,
    interruption,
    minio,
    old_volumes,
    outage,
    pool_move,
    pools,
    rebinding,
    safety,
    stack_file,
    users,
)
from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding, Severity
from foxctl.live.pending import Cause, diagnose
from foxctl.shell import kubectl

_CLEARS_BY_ITSELF: dict[Cause, Severity] = {
    Cause.WAITING: "note",
    Cause.UNLABELLED_NODE: "warning",
    Cause.NO_ROOM: "warning",
}


def examine(case: Case, move: pool_move.Move | None = None) -> list[Finding]:
    _require_one_cluster(case)
    if case.state and any(map(interruption.is_running_here, case.state.locks)):
        return list(interruption.locks(case.state, case.draft))  # Anything else may be half done.
    untouched = replace(case, draft=copy(case.draft))
    if rescue := _lost_data(case):
        why = "A lost claim comes first: any other `up` could make it again, empty."
        return _ahead_of(rescue, [*_groundwork(untouched, move), *_repairs(untouched, move)], why)
    groundwork = [*users.stopped_workloads(case), *_groundwork(case, move)]
    untouched = replace(case, draft=copy(case.draft))
    urgent = list(outage.under_way(case, move))
    if any(finding.commands for finding in urgent):
        return [*groundwork, *_ahead_of(urgent, _repairs(untouched, move), "A workload is down until its move ends.")]
    return [*groundwork, *_repairs(untouched, move)]


def _lost_data(case: Case) -> list[Finding]:
    if not (lost := list(rebinding.lost_claims(case))):
        return []
    locks = interruption.locks(case.state, case.draft) if case.state else ()
    return [*users.stopped_workloads(case), *safety.erasable_volumes(case), *locks, *lost]


def _ahead_of(first: list[Finding], rest: list[Finding], why: str) -> list[Finding]:
    given = {(each.check, each.subject) for each in first}
    return [*first, *(each.withheld(why) for each in rest if (each.check, each.subject) not in given)]


def _groundwork(case: Case, move: pool_move.Move | None) -> list[Finding]:
    """What any other step relies on."""
    will_move = move or case.misplaced_pools or case.misplaced_claims or case.platform.settings.minio.adopted
    return [
        *safety.erasable_volumes(case),
        *safety.missing_disks(case),
        *(safety.missing_snapshots(case) if will_move else ()),
        *stack_file.not_adopted(case),
        *stack_file.misstated_zones(case),
        *pools.stale_versions(case),
        *stack_file.external_entries(case),
        *interruption.recovery(case),
        *pools.undeclared_pools(case),
        *stack_file.import_ids(case),
        *pools.missing_pools(case),
    ]


def _repairs(case: Case, move: pool_move.Move | None) -> list[Finding]:
    return [
        *stack_file.lifted_protection(case, move),
        *pools.unhealthy_pools(case),
        *pools.differing_taints(case),
        *pools.labels_that_only_tags_give(case),
        *pools.unlabelled_pools(case),
        *minio.adopted_minio(case),
        *minio.uncompared_counts(case),
        *outage.moves_of_unused_volumes(case),
        *pool_move.misplaced_pools(case, move),
        *(pool_move.requested_move(case, move) if move else ()),
        *pool_move.spent_spares(case),
        *stack_file.spent_waivers(case),
        *outage.moves_that_stop_a_workload(case),
        *_pending_pods(case),
        *gpu_nodes.unclaimed_gpu_nodes(case),
        *backup.missed_backups(case),
        *old_volumes.replaced_volumes(case),
    ]


def examine_drain(case: Case, pool: str) -> list[Finding]:
    _require_one_cluster(case)
    return list(pool_move.unsafe_drain(case, pool))


def _require_one_cluster(case: Case) -> None:
    """Advice that mixed one cluster's nodes with another's state could drain the wrong one."""
    recorded = [each.id for each in (case.state.resources if case.state else ()) if each.kind == "Cluster"]
    expected = next(iter(recorded), case.platform.settings.cluster.import_id)
    live = case.account.id if case.account else next((node.cluster for node in case.cluster.nodes), None)
    if expected and live and expected != live:
        raise InputError(
            f"The stack {case.project.stack} is for the cluster {expected}, and the kubeconfig points at {live}."
        )


def _pending_pods(case: Case) -> Iterator[Finding]:
    for pod in case.cluster.pods:
        if (reason := diagnose(pod, case.cluster, case.pools)) is None:
            continue
        commands = [kubectl("describe", "pod", pod.name, namespace=pod.namespace)]
        message = f"{pod} is Pending. {reason.text}"
        if reason.cause in (Cause.WRONG_ZONE, Cause.UNLABELLED_POOL):
            commands = []  # The findings on its pool or its volume have them.
        elif reason.cause == Cause.UNLABELLED_NODE:
            on_the_node = f"--field-selector=spec.nodeName={reason.where}"
            commands = [kubectl("get", "pods", on_the_node, namespace="kube-system")]
            message += " If it does not, see whether csi-node runs there."
        severity = _CLEARS_BY_ITSELF.get(reason.cause, "error")
        awaited = case.account.pools.get(reason.where) if case.account and reason.cause == Cause.WAITING else None
        if awaited and awaited.trouble:
            severity, message = "warning", f"{pod} is Pending, and its node may never come. {awaited.trouble}"
        yield Finding(f"pending:{reason.cause}", severity, pod.key, message, commands if severity != "note" else [])
