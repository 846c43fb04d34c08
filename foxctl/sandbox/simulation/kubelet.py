"""A stand-in for the kubelet. A pod on a node only changes its status, unless the runtime may run it."""

from datetime import UTC, datetime

from lightkube import Client
from lightkube.resources.core_v1 import Pod

from foxcore.objects.manifest import Json
from foxctl.sandbox.clock import now
from foxctl.sandbox.runtime.pod import RealPod
from foxctl.sandbox.runtime.runtime import Runtime
from foxctl.sandbox.simulation import real_pods
from foxctl.sandbox.simulation.argo_executor import WORKFLOW_LABEL, report_outputs
from foxctl.sandbox.simulation.controls import Controls, Outcome
from foxctl.sandbox.simulation.pod_status import address_of, conditions, container_status, set_status
from foxctl.sandbox.simulation.view import View, is_finished

_DEADLINE = Outcome(
    exit_code=137, reason="DeadlineExceeded", message="Pod was active on the node longer than the specified deadline"
)


def sync_pod(client: Client, controls: Controls, view: View, pod: Json, runtime: Runtime | None = None) -> float | None:
    """Takes the pod one step further. Returns the seconds until its next step, if only time stands before it."""
    metadata, spec = pod["metadata"], pod["spec"]
    if not spec.get("nodeName"):
        return None
    real = runtime.get(pod) if runtime else None
    if metadata.get("deletionTimestamp") or spec["nodeName"] not in view.nodes:
        if real and not real.has_ended:
            real.stop(metadata.get("deletionGracePeriodSeconds", 0))
        elif metadata.get("deletionGracePeriodSeconds") != 0:
            client.delete(Pod, metadata["name"], namespace=metadata["namespace"], grace_period=0)
        return None
    if is_finished(pod):
        return None
    outcome = controls.outcome_for(pod)
    if real:
        return _follow(client, pod, real, outcome)
    if pod["status"]["phase"] != "Pending":
        return _simulate(client, pod, outcome)
    if not outcome.start:
        return None
    if runtime and not (outcome.exit_code or outcome.reason) and runtime.may_run(pod):
        return real_pods.start(client, runtime, view, pod)
    set_status(client, pod, _running(pod))
    return None


def _follow(client: Client, pod: Json, real: RealPod, outcome: Outcome) -> float | None:
    deadline = pod["spec"].get("activeDeadlineSeconds")
    left = deadline - _age(real.started) if deadline else None
    overdue = {"reason": _DEADLINE.reason, "message": _DEADLINE.message} if left is not None and left <= 0 else {}
    if overdue or not all(disk.is_dir() for disk in real.disks):
        real.stop(0)
    real_pods.report(client, pod, real, hold=outcome.hold and not overdue, overdue=overdue)
    return None if overdue else left


def _simulate(client: Client, pod: Json, outcome: Outcome) -> float | None:
    spec = pod["spec"]
    ends = [(spec["activeDeadlineSeconds"], _DEADLINE)] if spec.get("activeDeadlineSeconds") else []
    if spec["restartPolicy"] != "Always" and not outcome.hold:
        ends.append((outcome.seconds, outcome))
    if not ends:
        return None
    seconds, outcome = min(ends, key=lambda end: end[0])
    age = _age(str(pod["status"]["startTime"]))
    if age < seconds:
        return float(seconds - age)
    report_outputs(client, pod, outcome.parameters, outcome.result)
    set_status(client, pod, _finished(pod, outcome))
    return None


def _age(since: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(since)).total_seconds()


def _running(pod: Json) -> Json:
    running = {"running": {"startedAt": now()}}
    return {
        "phase": "Running",
        "startTime": now(),
        **address_of(pod),
        "conditions": conditions(ready=True),
        "initContainerStatuses": [
            container_status(each, running if each.get("restartPolicy") == "Always" else _terminated(now(), 0))
            for each in pod["spec"].get("initContainers", [])
        ],
        "containerStatuses": [container_status(each, running) for each in pod["spec"]["containers"]],
    }


def _finished(pod: Json, outcome: Outcome) -> Json:
    started = str(pod["status"]["startTime"])
    executor = "wait" if WORKFLOW_LABEL in pod["metadata"].get("labels", {}) else None
    return {
        "phase": "Failed" if outcome.exit_code or outcome.reason else "Succeeded",
        "reason": outcome.reason,
        "message": outcome.message,
        "conditions": conditions(ready=False),
        "containerStatuses": [
            container_status(each, _terminated(started, 0 if each["name"] == executor else outcome.exit_code))
            for each in pod["spec"]["containers"]
        ],
    }


def _terminated(started: str, exit_code: int) -> Json:
    reason = "Error" if exit_code else "Completed"
    return {"terminated": {"exitCode": exit_code, "reason": reason, "startedAt": started, "finishedAt": now()}}
