"""What the rules found, and which workloads that leaves proved."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from foxcore.argo.library import REUSABLE_KINDS
from foxcore.objects.manifest import Json
from foxcore.pods.workload import Workload
from foxcore.rules.check import all_findings, unwaived
from foxcore.rules.finding import BY_NAME, Finding
from foxcore.rules.place.capacity import GPU_QUOTA
from foxcore.rules.survey import Survey
from foxcore.rules.unknowns import UNCHECKED_WORKLOAD

_NOT_READ = "external-template"


@dataclass(frozen=True)
class Proof:
    proved: list[str]
    doubts: dict[str, list[str]]
    """Each workload that is not proved, with the rules that say why."""
    other_doubts: list[str]
    """Rules whose findings are about no one workload, and may stop any."""

    @property
    def covers_every_pod(self) -> bool:
        return not self.doubts and not self.other_doubts

    def to_json(self) -> Json:
        workloads: dict[str, list[str]] = {name: [] for name in self.proved} | self.doubts
        return {
            "everyPod": self.covers_every_pod,
            "proved": len(self.proved),
            "notProved": len(self.doubts),
            "workloads": [{"name": name, "proved": not why, "rules": why} for name, why in sorted(workloads.items())],
            "otherRules": self.other_doubts,
        }


@dataclass(frozen=True)
class Verdict:
    survey: Survey
    found: list[Finding]
    """Waived findings too: a waiver accepts a doubt, and proves nothing."""

    @classmethod
    def of(cls, survey: Survey) -> Self:
        return cls(survey, all_findings(survey))

    @property
    def findings(self) -> list[Finding]:
        return unwaived(self.found, self.survey.platform)

    @property
    def secrets(self) -> set[str]:
        """The values that the rules know to be secrets."""
        return {secret for finding in self.found for secret in finding.secrets}

    @property
    def proof(self) -> Proof:
        workloads = [each for each in self.survey.workloads if each.pods or each.notes.references]
        concerned: defaultdict[str, set[str]] = defaultdict(set)
        doubts: defaultdict[str, set[str]] = defaultdict(set)
        for workload in workloads:
            for name in _relied_on(workload, self.survey):
                concerned[name].add(workload.name)
            if _calls_an_external_template(workload, self.survey):
                doubts[workload.name].add(_NOT_READ)

        others = set()
        for finding in (each for each in self.found if not (each.rule in BY_NAME and BY_NAME[each.rule].is_advice)):
            names = concerned.get(finding.object) or concerned.get(f"{finding.rule} {finding.subject}")
            if not names and finding.rule != UNCHECKED_WORKLOAD.name:
                others.add(finding.rule)
                continue
            for name in names or [finding.object]:
                doubts[name].add(finding.rule)
        proved = sorted({each.name for each in workloads} - doubts.keys())
        return Proof(proved, {name: sorted(rules) for name, rules in sorted(doubts.items())}, sorted(others))


def _relied_on(workload: Workload, survey: Survey) -> Iterator[str]:
    """What a finding can be about that puts the workload in doubt."""
    yield from (workload.name, workload.at.source.object, f"Namespace/{workload.namespace}")
    for kind in ("LimitRange", "ResourceQuota"):
        yield from (policy.source.object for policy in survey.policies.every(kind, workload.namespace))
    references = [(workload.namespace, each) for each in workload.notes.references]
    for pod in workload.pods:
        yield pod.at.source.object
        if assignment := survey.policies.assignments.get(pod):
            yield from (flavor.source.object for flavors in assignment.choices for flavor in flavors)
        yield from (f"{GPU_QUOTA.name} {pool.node_type.name}" for pool in survey.placed[pod].landing.pools)
        references += [(pod.namespace, each) for each in pod.references]
    for namespace, each in references:
        yield from (f"{each.kind}/{each.name.text}", f"{each.kind}/{namespace}/{each.name.text}")


def _calls_an_external_template(workload: Workload, survey: Survey) -> bool:
    inventory = survey.inventory
    called = [(each.kind, workload.namespace, each.name.text) for each in workload.notes.references]
    return any(each[0] in REUSABLE_KINDS and inventory.has(*each) and not inventory.declared(*each) for each in called)
