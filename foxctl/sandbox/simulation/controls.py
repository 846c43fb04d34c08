"""How a test, or a curious user, steers the simulation while it runs."""

from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from foxcore.objects.manifest import Json
from foxctl.sandbox.simulation.argo_executor import template_of
from foxctl.sandbox.stored import Stored


class Outcome(BaseModel):
    """What becomes of a pod that is meant to finish, as a Job's or a workflow's is. By default it succeeds."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    hold: bool = False
    """It keeps running, until a later decision says otherwise."""
    start: bool = True
    """False keeps any pod, a Deployment's too, on its node without ever starting."""
    seconds: float = 0
    exit_code: int = 0
    reason: str | None = None
    """With `message`, why the kubelet itself failed the pod, such as Terminated for a node's shutdown."""
    message: str | None = None
    parameters: dict[str, str] = {}
    """An Argo step's output parameters."""
    result: str = ""
    """An Argo step's `outputs.result`."""
    log: str = ""


class Decision(BaseModel):
    outcome: Outcome
    name: str
    template: str
    labels: dict[str, str]
    times: int | None
    pods: list[str] = []
    """The UIDs of the pods that count towards `times`."""

    def applies_to(self, pod: Json) -> bool:
        metadata = pod["metadata"]
        return (
            fnmatchcase(metadata["name"], self.name)
            and fnmatchcase(template_of(pod).get("name", ""), self.template)
            and self.labels.items() <= metadata.get("labels", {}).items()
            and (self.times is None or metadata["uid"] in self.pods or len(self.pods) < self.times)
        )


class Settings(BaseModel):
    autoscaler: bool = True
    scale_down_seconds: float = 600
    decisions: list[Decision] = []
    stand_ins: list[Json] = []
    """Objects to create once, as soon as their namespace exists."""

    def decision_for(self, pod: Json) -> Decision | None:
        return next((decision for decision in reversed(self.decisions) if decision.applies_to(pod)), None)


class Controls:
    def __init__(self, folder: Path) -> None:
        self.stored = Stored(folder / "controls.json", Settings)

    def set_autoscaler(self, *, on: bool = True, scale_down_seconds: float = 600) -> None:
        with self.stored.edit() as settings:
            settings.autoscaler, settings.scale_down_seconds = on, scale_down_seconds

    def decide(
        self,
        outcome: Outcome,
        *,
        name: str = "*",
        template: str = "*",
        labels: dict[str, str] | None = None,
        times: int | None = None,
    ) -> None:
        """Sets the outcome of the pods that match, or of the first `times` of them. The latest decision wins.

        `name` and `template`, the name of an Argo template, are shell patterns.
        """
        decision = Decision(outcome=outcome, name=name, template=template, labels=labels or {}, times=times)
        with self.stored.edit() as settings:
            settings.decisions.append(decision)

    def reset(self) -> None:
        """Forgets every decision, so held pods finish."""
        with self.stored.edit() as settings:
            settings.decisions.clear()

    def outcome_for(self, pod: Json) -> Outcome:
        decision = self.stored.read().decision_for(pod)
        if decision and decision.times is not None and pod["metadata"]["uid"] not in decision.pods:
            with self.stored.edit() as settings:
                if decision := settings.decision_for(pod):
                    decision.pods.append(pod["metadata"]["uid"])
        return decision.outcome if decision else Outcome()
