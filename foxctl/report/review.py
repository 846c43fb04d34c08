"""Everything that a report says, and its verdict."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE
from foxctl.report.change import Change
from foxctl.report.edits import Edit
from foxctl.report.live import Message
from foxctl.report.risks import Risk, risks_of

_ACKNOWLEDGEMENT = re.compile(r"^[ \t*-]*acknowledge:(.*)$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Review:
    stack: str
    live: bool = False
    commit: str | None = None
    """The one under review, in a pipeline."""
    base_commit: str | None = None
    changes: list[Change] = field(default_factory=list)
    findings: list[Json] = field(default_factory=list)
    base_findings: list[Json] | None = None
    errors: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    """In our own words."""
    cost: Json | None = None
    base_cost: Json | None = None
    picture: str = ""
    project_folder: str = ""
    """Within the repository. The findings' files are relative to it."""
    acknowledged: frozenset[str] = frozenset()
    caches: frozenset[str] = frozenset()
    """The claims that hold no data, as NAMESPACE/NAME."""
    namespace: str = NAMESPACE
    edits: list[Edit] = field(default_factory=list)
    changed_code: list[str] = field(default_factory=list)
    files: Mapping[str, str] = field(default_factory=dict)
    """By URN, the file of each of the team's objects."""
    explained: frozenset[str] = frozenset()
    """The URNs of the resources that change only because of the edits."""

    @cached_property
    def risks(self) -> list[Risk]:
        return risks_of(self.changes, self.errors, self.caches)

    @cached_property
    def details(self) -> dict[str, str]:
        return {risk.change.urn: risk.text for risk in self.risks if risk.topic == "detail"}

    @cached_property
    def refused(self) -> list[Risk]:
        return [risk for risk in self.risks if risk.level == "refused"]

    @cached_property
    def destructive(self) -> list[Risk]:
        return [risk for risk in self.risks if risk.level == "destructive"]

    @cached_property
    def unacknowledged(self) -> list[Risk]:
        return [risk for risk in self.destructive if not self.is_acknowledged(risk)]

    @cached_property
    def error_findings(self) -> list[Json]:
        return [finding for finding in self.findings if finding["severity"] == "error"]

    @property
    def idle_acknowledgements(self) -> list[str]:
        changes = [risk.change for risk in (*self.refused, *self.destructive)]
        return sorted(self.acknowledged - {name for change in changes for name in (change.name, change.urn)})

    @property
    def passes(self) -> bool:
        return not (self.errors or self.error_findings or self.refused or self.unacknowledged)

    @property
    def counts(self) -> Counter[str]:
        return Counter(change.op for change in self.changes)

    def is_acknowledged(self, risk: Risk) -> bool:
        return not self.acknowledged.isdisjoint([risk.change.name, risk.change.urn])

    def is_new(self, finding: Json) -> bool:
        return self.base_findings is not None and cause_of(finding) not in self._base_causes

    def to_json(self) -> Json:
        return {
            "passes": self.passes,
            "settings": [edit.to_json() for edit in self.edits],
            "changes": [
                {"urn": change.urn, "name": change.name, "op": change.op, "fields": [f.path for f in change.fields]}
                for change in self.changes
            ],
            "risks": [
                {
                    "urn": risk.change.urn,
                    "name": risk.change.name,
                    "level": risk.level,
                    "topic": risk.topic,
                    "message": risk.text,
                    "acknowledged": risk.level == "destructive" and self.is_acknowledged(risk),
                }
                for risk in self.risks
            ],
            "errors": [{"urn": error.urn, "message": error.text} for error in self.errors],
            "findings": self.findings,
            "cost": self.cost,
            "baseCost": self.base_cost,
        }

    @cached_property
    def _base_causes(self) -> set[tuple[str, str]]:
        return set(map(cause_of, self.base_findings or []))


def acknowledged_names(given: Iterable[str], description: str) -> frozenset[str]:
    """`description` is the merge request's, where lines read `Acknowledge: Pool/gitlab, Service/minio`."""
    listed = " ".join(_ACKNOWLEDGEMENT.findall(description))
    return frozenset([*given, *re.findall(r"[^\s,`]+", listed)])


def cause_of(finding: Json) -> tuple[str, str]:
    """The same wherever its lines move."""
    return finding["rule"], finding["message"]
