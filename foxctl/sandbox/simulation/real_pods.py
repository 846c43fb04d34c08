"""The stand-in kubelet's part for a pod that runs as processes: it starts and stops them, and reports what they do."""

from lightkube import Client

from foxcore.objects.manifest import Json
from foxctl.sandbox.runtime.pod import RealContainer, RealPod
from foxctl.sandbox.runtime.runtime import CannotStartError, MissingDiskError, Runtime
from foxctl.sandbox.simulation.pod_status import address_of, conditions, container_status, set_status
from foxctl.sandbox.simulation.view import View, record_event

_RETRY_SECONDS = 1.0


def start(client: Client, runtime: Runtime, view: View, pod: Json) -> float | None:
    """Returns the seconds after which to try again."""
    try:
        runtime.start(pod, view.disk_of)
    except CannotStartError as error:
        if isinstance(error, MissingDiskError):
            record_event(client, "Pod", pod, "attachdetach-controller", "FailedAttachVolume", str(error))
        waiting = {"waiting": {"reason": error.reason, "message": str(error)}}
        set_status(
            client, pod, {"containerStatuses": [container_status(one, waiting) for one in pod["spec"]["containers"]]}
        )
        return _RETRY_SECONDS
    return 0


def report(client: Client, pod: Json, real: RealPod, *, hold: bool, overdue: Json) -> None:
    """A pod that is held is not seen to end. `overdue` holds the reason and message of a deadline that has passed."""
    has_ended = real.has_ended and not hold
    first, main = [_status(each) for each in real.first], [_status(each) for each in real.main]
    is_initialized = all(each.exit_code == 0 for each in real.first)
    if has_ended:
        phase = "Succeeded" if not overdue and all(each.exit_code == 0 for each in real.main) else "Failed"
    else:
        has_begun = any("waiting" not in each.state or each.restarts for each in real.main)
        phase = "Running" if has_begun or pod["status"]["phase"] == "Running" else "Pending"
    status = {
        "phase": phase,
        "startTime": real.started,
        **address_of(pod),
        **(overdue if has_ended else {}),
        "initContainerStatuses": first,
        "containerStatuses": main,
    }
    if status != real.reported:
        ready = all(each["ready"] for each in main)
        set_status(client, pod, status | {"conditions": conditions(ready=ready, initialized=is_initialized)})
        real.reported = status


def _status(container: RealContainer) -> Json:
    state = container.state
    real = {"ready": container.ready and "running" in state, "restartCount": container.restarts}
    return container_status(container.spec, state) | real
