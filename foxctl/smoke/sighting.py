"""What has become of one of the test's Jobs."""

from dataclasses import dataclass

from foxcore.objects.manifest import Json
from foxctl.live.objects import LiveNode, Pod
from foxctl.smoke.jobs import DONE

_CANNOT_PULL = ("ImagePullBackOff", "InvalidImageName")
_CANNOT_CREATE = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError")


@dataclass(frozen=True)
class Sighting:
    pod: Pod | None = None
    nodes: tuple[LiveNode, ...] = ()
    """The ready ones of its pool."""
    woke_its_pool: bool = False
    problem: str = ""
    """Why it did not get to its end."""
    given_up: str = ""
    """Why nothing can be said of it, through no fault of the cluster's."""

    @property
    def state(self) -> Json:
        statuses = self.pod.status.get("containerStatuses") if self.pod else None
        return dict(statuses[0].get("state") or {}) if statuses else {}

    @property
    def report(self) -> str:
        """What its script wrote, or why the runtime could not start it."""
        return str(self.state.get("terminated", {}).get("message", ""))

    @property
    def waits_for(self) -> str:
        return str(self.state.get("waiting", {}).get("reason", ""))

    @property
    def has_ended(self) -> bool:
        """Or will get no further."""
        return bool(self.pod and self.pod.is_finished) or self.waits_for in (*_CANNOT_PULL, *_CANNOT_CREATE)

    @property
    def was_pulled(self) -> bool:
        """An evicted pod's container is given an end that it never had."""
        ending = self.state.get("terminated")
        return self.waits_for in _CANNOT_CREATE or bool(ending and ending.get("reason") != "ContainerStatusUnknown")

    @property
    def exited_well(self) -> bool:
        return bool(self.pod and self.pod.phase == "Succeeded")

    @property
    def is_done(self) -> bool:
        """Its script says so. A pod's status alone is not proof that the script ran."""
        return self.exited_well and DONE in self.report.splitlines()

    @property
    def last_words(self) -> str:
        lines = [line for line in self.report.splitlines()[-3:] if not line.startswith(("|", "+"))]
        lines.append(self.pod.status.get("message", "") if self.pod else "")
        return self.problem or " ".join(lines).strip() or "It failed, and did not say why."
