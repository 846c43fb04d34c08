"""Turns what a policy holds against pods into findings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from foxcore.objects.field import Field
from foxcore.pods.pod import Pod
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.survey import Survey

UNPROVED_ADMISSION = Rule(
    "unproved-admission",
    "warning",
    finds="Whether a pod is admitted depends on what the rules cannot see: a chart's defaults, a value that is known "
    "only at run time, a Kueue queue that others create, or the team's own webhook or policy.",
    remedy="Write the value out or declare the queue. Otherwise try it with a server-side dry run, and add a waiver.",
)


class Refusal(NamedTuple):
    pod: Pod
    at: Field
    policy: Field
    subject: str
    reason: str
    """Completes "The pod would be refused:"."""
    fix: str

    @property
    def is_certain(self) -> bool:
        return not self.at.is_open and (self.at.is_set or not self.pod.is_partial)


def known_pods(survey: Survey) -> Iterator[Pod]:
    """A patch that is known only at run time may change anything, and has its own finding."""
    return (pod for pod in survey.placed if pod.unknown_patch is None)


def reported(rule: Rule, refusals: Iterable[Refusal]) -> Iterator[Finding]:
    """The stack's own pods have no line to correct, so they share one finding, at the policy."""
    own: dict[tuple[object, str, bool], list[Refusal]] = {}
    for refusal in refusals:
        if refusal.at.source.origin.lines and refusal.at.source.object != refusal.policy.source.object:
            yield _finding(rule, refusal.at.cause, [refusal])
        else:
            own.setdefault((refusal.policy.place, refusal.subject, refusal.is_certain), []).append(refusal)
    for (_, _, is_certain), group in own.items():
        yield _finding(rule, group[0].policy if is_certain else group[0].at, group)


def _finding(rule: Rule, at: Field, group: list[Refusal]) -> Finding:
    first = group[0]
    pods = list(dict.fromkeys(each.pod.name for each in group))
    verdict = f"{'would' if first.is_certain else 'may'} be refused by {first.policy.source.object}"
    message = f"{listing(pods, most=4)} {verdict}{'. As for the first' if len(pods) > 1 else ''}: {first.reason}."
    if not first.is_certain:
        message += " That is known only at run time." if first.at.is_open else " The chart's defaults may set it."
    return (rule if first.is_certain else UNPROVED_ADMISSION).at(at, first.subject, message, first.fix)


def container_name(container: Field) -> str:
    return f"the container {container['name'].text}" if container["name"] else "the container"
