"""A rule, and what it reports."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from foxcore.documents.origin import Location
from foxcore.objects.field import Field
from foxcore.objects.manifest import Json

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    location: Location
    object: str
    """What the finding is about, such as WorkflowTemplate/nsys-test."""
    subject: str
    """The template, image or key within the object. With the rule and the object, it identifies the cause."""
    message: str
    """What would happen."""
    fix: str
    secrets: tuple[str, ...] = dataclasses.field(default=(), repr=False, compare=False)
    """The secret values that it is about. No output shows them."""

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    def to_json(self) -> Json:
        return {
            "rule": self.rule,
            "severity": self.severity,
            "file": self.location.file,
            "line": self.location.line,
            "message": self.message,
            "fix": self.fix,
            "object": self.object,
            "subject": self.subject,
        }

    def waiver(self, reason: str) -> Json:
        """The entry of the `waivers` setting that accepts this finding alone, wherever its lines move."""
        subject = {"subject": self.subject} if self.subject else {}
        return {"rule": self.rule, "object": self.object, **subject, "reason": reason}

    def __str__(self) -> str:
        return f"{self.location}: {self.severity} [{self.rule}] {self.message}\n  fix: {self.fix}"


@dataclass(frozen=True)
class Rule:
    """Its name is a contract: waivers and scripts depend on it."""

    name: str
    severity: Severity
    finds: str
    """For the manual: when the rule reports, and why that matters."""
    remedy: str
    """For the manual: the usual fix."""
    is_advice: bool = False
    """Whether the pods that it is about can run and reach their data all the same."""

    def __post_init__(self) -> None:
        BY_NAME[self.name] = self

    def at(self, field: Field, subject: str, message: str, fix: str) -> Finding:
        return self.about(field.source.object, field.location, subject, message, fix)

    def about(self, what: str, location: Location, subject: str, message: str, fix: str) -> Finding:
        return Finding(self.name, self.severity, location, what, subject, message, fix)


BY_NAME: dict[str, Rule] = {}
"""Every rule that has been defined, a project's own included."""

INVALID_FIELD = Rule(
    "invalid-field",
    "error",
    finds="A field that the rules read would be refused: a wrong type, a bad quantity, a request above its limit, "
    "a mount with no volume, a patch that does not parse, a parameter that a step does not pass.",
    remedy="Correct the field. Argo and the runner would fail only when they create the pod.",
)


def folded(findings: Iterable[Finding]) -> list[Finding]:
    """For people: findings that differ only in their subject and line are one. Waivers and JSON need each."""
    alike: dict[tuple[str, ...], list[Finding]] = {}
    for each in findings:
        shape = each.message.replace(each.subject, "") if each.subject else each.message
        alike.setdefault((each.rule, each.severity, each.location.file, each.object, shape), []).append(each)
    return [_with_others(first, others) if others else first for first, *others in alike.values()]


def _with_others(first: Finding, others: list[Finding]) -> Finding:
    places = (f"{each.subject} on line {each.location.line}".lstrip() for each in others)
    return replace(first, message=f"{first.message} The same goes for {listing(places, most=12)}.")


def listing(items: Iterable[str], word: str = "and", most: int = 6) -> str:
    """Such as "a, b and c". A long list is cut short."""
    *rest, last = list(items) or [""]
    if len(rest) >= most:
        rest, last = rest[: most - 1], f"{len(rest) + 2 - most} more"
    return f"{', '.join(rest)} {word} {last}" if rest else last
