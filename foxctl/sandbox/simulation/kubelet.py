"""A stand-in for the kubelet. No container runs: a pod on a node only changes its status."""

import zlib
from datetime import UTC, datetime

from lightkube import Client
from lightkube.resources.core_v1 import Pod

from foxcore.objects.manifest import Json
from foxctl.sandbox.control_plane import LOOPBACK
from foxctl.sandbox.simulation.argo_executor import WORKFLOW_LABEL, report_outputs
from foxctl.sandbox.simulation.controls import Controls, Outcome
from foxctl.sandbox.simulation.view import View, is_finished, now

_DEADLINE = Outcome(
    exit_code=137, reason="DeadlineExceeded", message="Pod was active on the node longer than the specified deadline"
)


def sync_pod(client: Client, controls: Controls, view: View, pod: Json) -> float | None:
    """Takes the pod one step further. Returns the seconds until its next step, if only time stands before it."""
    metadata, spec = pod["metadata"], pod["spec"]
    if not spec.get("nodeName"):
        return None
    if metadata.get("deletionTimestamp") or spec["nodeName"] not in view.nodes:
        if metadata.get("deletionGracePeriodSeconds") != 0:
            client.delete(Pod, metadata["name"], namespace=metadata["namespace"], grace_period=0)
        return None
    if is_finished(pod):
        return None
    outcome = controls.outcome_for(pod)
    if pod["status"]["phase"] == "Pending":
        if outcome.start:
            _set_status(client, pod, _running(pod))
        return None
    ends = [(spec["activeDeadlineSeconds"], _DEADLINE)] if spec.get("activeDeadlineSeconds") else []
    if spec["restartPolicy"] != "Always" and not outcome.hold:
        ends.append((outcome.seconds, outcome))
    if not ends:
        return None
    seconds, outcome = min(ends, key=lambda end: end[0])
    age = (datetime.now(UTC) - datetime.fromisoformat(str(pod["status"]["startTime"]))).total_seconds()
    if age < seconds:
        return float(seconds - age)
    report_outputs(client, pod, outcome.parameters, outcome.result)
    _set_status(client, pod, _finished(pod, outcome))
    return None


def _set_status(client: Client, pod: Json, status: Json) -> None:
    metadata = pod["metadata"]
    patch = {"metadata": {"uid": metadata["uid"]}, "status": status}
    client.patch(Pod.Status, metadata["name"], patch, namespace=metadata["namespace"])


def _running(pod: Json) -> Json:
    running = {"running": {"startedAt": now()}}
    # A Service is ready only once its pods have addresses. These come from a range that is never routed.
    host = zlib.crc32(pod["metadata"]["uid"].encode())
    return {
        "phase": "Running",
        "startTime": now(),
        "hostIP": LOOPBACK,
        "podIP": f"198.18.{host % 256}.{host // 256 % 254 + 1}",
        "conditions": _conditions(ready=True),
        "initContainerStatuses": [
            _container(each, running if each.get("restartPolicy") == "Always" else _terminated(now(), 0))
            for each in pod["spec"].get("initContainers", [])
        ],
        "containerStatuses": [_container(each, running) for each in pod["spec"]["containers"]],
    }


def _finished(pod: Json, outcome: Outcome) -> Json:
    started = str(pod["status"]["startTime"])
    executor = "wait" if WORKFLOW_LABEL in pod["metadata"].get("labels", {}) else None
    return {
        "phase": "Failed" if outcome.exit_code or outcome.reason else "Succeeded",
        "reason": outcome.reason,
        "message": outcome.message,
        "conditions": _conditions(ready=False),
        "containerStatuses": [
            _container(each, _terminated(started, 0 if each["name"] == executor else outcome.exit_code))
            for each in pod["spec"]["containers"]
        ],
    }


def _conditions(*, ready: bool) -> list[Json]:
    states = {"Initialized": True, "ContainersReady": ready, "Ready": ready}
    return [{"type": kind, "status": str(state), "lastTransitionTime": now()} for kind, state in states.items()]


def _terminated(started: str, exit_code: int) -> Json:
    reason = "Error" if exit_code else "Completed"
    return {"terminated": {"exitCode": exit_code, "reason": reason, "startedAt": started, "finishedAt": now()}}


def _container(container: Json, state: Json) -> Json:
    return {
        "name": container["name"],
        "image": container["image"],
        "imageID": "simulated",
        "containerID": f"simulated://{container['name']}",
        "restartCount": 0,
        "ready": "running" in state,
        "started": "running" in state,
        "state": state,
    }
