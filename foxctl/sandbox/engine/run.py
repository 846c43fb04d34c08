"""What one Pulumi command did."""

import json
from dataclasses import dataclass
from typing import Any

from foxcore.objects.manifest import Json


@dataclass(frozen=True)
class Change:
    op: str
    urn: str

    @property
    def kind(self) -> str:
        """The last word of the type, such as Pool or PersistentVolumeClaim."""
        return self.urn.split("::")[2].rpartition(":")[2]

    @property
    def name(self) -> str:
        return self.urn.split("::", 3)[3]

    def __str__(self) -> str:
        return f"{self.op} {self.kind} {self.name}"


@dataclass(frozen=True)
class Run:
    exit_code: int
    stdout: str
    stderr: str
    events: list[Json]
    """The engine's own events."""

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def json(self) -> Any:
        """The document of a command that was run with --json."""
        return json.loads(self.stdout)

    @property
    def steps(self) -> list[Change]:
        """Every step that the engine planned or began, "same" included."""
        begun = (event["resourcePreEvent"]["metadata"] for event in self.events if "resourcePreEvent" in event)
        return list(dict.fromkeys(Change(step["op"], step["urn"]) for step in begun))

    @property
    def changes(self) -> list[Change]:
        return [step for step in self.steps if step.op not in ("same", "refresh", "read")]
