"""Stops whatever mounts a claim, and starts it again. The cluster itself remembers what was stopped."""

from collections.abc import Collection, Iterator

from components.minio.rules import is_withdrawn
from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding
from foxctl.doctor.losses import find_losses
from foxctl.live.objects import Live, Pod, Workload
from foxctl.shell import compact, kubectl

STOPPED = "foxhunt.io/replicas-before-move"


def why_not_stoppable(claim: Live, case: Case) -> Iterator[str]:
    workloads = _running_workloads(claim, case)
    for workload in workloads:
        if workload.owner:
            yield f"{workload} belongs to {workload.keeper}, which would start it again. Stop it there."
        if workload.spec.get("persistentVolumeClaimRetentionPolicy", {}).get("whenScaled") == "Delete":
            yield f"Scaling {workload} down would delete its claims. Set its whenScaled to Retain."
        yield from why_not_restartable(workload.pod)
    for pod in case.cluster.users_of(claim.key):
        if pod.node and not pod.is_finished and not any(each.runs(pod) for each in workloads):
            yield f"{pod} is using it. Wait for it to end, or stop it."


def why_not_restartable(pod: Pod) -> Iterator[str]:
    for image in filter(is_withdrawn, dict.fromkeys(pod.images)):
        yield f"{pod} could never start again: {image} can no longer be pulled. Give it another image first."


def stop_users(claim: Live, case: Case) -> list[str]:
    """Nothing if the claim is idle. A finished pod would still keep it from being deleted."""
    commands = []
    for workload in _running_workloads(claim, case):
        commands.append(_kubectl(workload, "annotate", f"{STOPPED}={workload.replicas}", "--overwrite"))
        commands.append(_scale(workload, 0))
    for pod in case.cluster.users_of(claim.key):
        if pod.is_finished:
            commands.append(_kubectl(pod, "delete", "--ignore-not-found"))
        elif pod.node:
            commands.append(_kubectl(pod, "wait", "--for=delete", "--timeout=15m"))
    return commands


def start_users(claim: Live, case: Case, unready: Collection[Live], *, stopped_now: bool = True) -> list[str]:
    """Those that were stopped, earlier or by this step, unless they also mount one of the `unready` claims."""
    return [
        command
        for workload in case.cluster.workloads
        if workload.mounts(claim) and not any(map(workload.mounts, unready))
        for command in _start(workload, (workload.replicas if stopped_now else 0) or _replicas_before(workload))
    ]


def is_idle(claim: Live, case: Case) -> bool:
    pods = case.cluster.users_of(claim.key)
    return not _running_workloads(claim, case) and not any(pod.node and not pod.is_finished for pod in pods)


def stopped_workloads(case: Case) -> Iterator[Finding]:
    unready = [case.cluster.claims[key] for key in case.misplaced_claims] + [each.claim for each in find_losses(case)]
    for workload in case.cluster.workloads:
        if (replicas := _replicas_before(workload)) and not any(map(workload.mounts, unready)):
            message = f"{workload} was stopped to move a volume."
            yield Finding("stopped", "error", str(workload), message, _start(workload, replicas))


def _replicas_before(workload: Workload) -> int:
    replicas = workload.annotations.get(STOPPED, "")
    return int(replicas) if replicas.isdigit() else 0


def _start(workload: Workload, replicas: int) -> list[str]:
    return [_scale(workload, replicas), _kubectl(workload, "annotate", f"{STOPPED}-")] if replicas else []


def _running_workloads(claim: Live, case: Case) -> list[Workload]:
    return [each for each in case.cluster.workloads if each.replicas and each.mounts(claim)]


def _scale(workload: Workload, replicas: int) -> str:
    if workload.kind == "CronJob":
        return _kubectl(workload, "patch", f"--patch={compact({'spec': {'suspend': not replicas}})}")
    return _kubectl(workload, "scale", f"--replicas={replicas}")


def _kubectl(live: Live, verb: str, *words: str) -> str:
    return kubectl(verb, f"{live.kind.lower()}/{live.name}", *words, namespace=live.namespace)
