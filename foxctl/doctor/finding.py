"""What `foxctl doctor` reports."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from foxcore.objects.manifest import Json

Severity = Literal["error", "warning", "note"]
"""A note is no fault, and its commands are no step of the repair."""


@dataclass(frozen=True)
class Finding:
    check: str
    severity: Severity
    subject: str
    message: str
    commands: Sequence[str] = ()
    """Safe to run once those of every earlier finding have succeeded."""
    blockers: Sequence[str] = ()
    """Why the commands that would fix it are withheld."""

    def withheld(self, reason: str) -> "Finding":
        return replace(self, commands=(), blockers=[reason]) if self.commands and self.severity != "note" else self

    def to_json(self) -> Json:
        return asdict(self)


class BlockedError(Exception):
    """A step is not safe yet. `meanwhile` holds commands that are, and that bring it nearer."""

    def __init__(self, reasons: Sequence[str], meanwhile: Sequence[str] = ()) -> None:
        super().__init__(*reasons)
        self.reasons, self.meanwhile = reasons, meanwhile


def require(*blockers: str) -> None:
    """Goes on only if there is none."""
    if blockers:
        raise BlockedError(blockers)
