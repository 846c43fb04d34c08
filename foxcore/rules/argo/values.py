"""Argo's settings that are text of some form: a length of time, a count or labels."""

from collections.abc import Iterator, Mapping
from functools import reduce

from foxcore.argo.library import workflow_spec
from foxcore.objects.field import Field
from foxcore.pods.workload import Fault
from foxcore.rules.accept import formats as be
from foxcore.rules.accept.structure import doubted
from foxcore.rules.argo.callers import workflows_of
from foxcore.rules.finding import INVALID_FIELD, Finding
from foxcore.rules.survey import Survey

_WITH_UNITS = r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+"
_DURATION = be.matching("a time such as 90s, 5m or 1h30m", _WITH_UNITS)
_SECONDS_OR_DURATION = be.matching("seconds, or a time such as 90s, 5m or 1h30m", f"[-+]?[0-9]+|{_WITH_UNITS}")
_WHOLE = be.matching("a whole number", "[-+]?[0-9]+")


def _modes(artifacts: Field) -> Iterator[Fault]:
    for mode in (each["mode"] for each in artifacts.having("mode") if (each["mode"].integer or 0) > 0o777):
        yield be.must(mode, "be at most 0777", f"For octal digits, write 0{mode.text}.")


_REFUSED: dict[str, be.Constraint] = {
    "podMetadata.labels": be.LABELS,
    "suspend.duration": _SECONDS_OR_DURATION,
    "timeout": _DURATION,
}
"""By their path in a workflow's spec or a template."""
_OF_A_POD = {"metadata.labels": be.LABELS}
_DOUBTED: dict[str, be.Constraint] = {
    "inputs.artifacts": _modes,
    "parallelism": be.POSITIVE,
    "volumeClaimGC.strategy": be.one_of("OnWorkflowCompletion", "OnWorkflowSuccess"),
    "podGC.deleteDelayDuration": _SECONDS_OR_DURATION,
    "memoize.maxAge": _DURATION,
    "retryStrategy.limit": _WHOLE,
    "retryStrategy.backoff.factor": _WHOLE,
    **{f"retryStrategy.backoff.{key}": _SECONDS_OR_DURATION for key in ("duration", "maxDuration", "cap")},
}
"""Only Argo's full CRD enforces these, or the controller reads them only once a step has ended."""


def values_are_readable(survey: Survey) -> Iterator[Finding]:
    for workflow in workflows_of(survey):
        spec = workflow_spec(workflow.at)
        for holder in (spec, spec["templateDefaults"], *(template for template, _ in workflow.validated)):
            yield from _misread(holder, _REFUSED)
            yield from map(doubted, _misread(holder, _DOUBTED))
        for executor in workflow.notes.executors:
            yield from _misread(executor.template, _OF_A_POD)


def _misread(holder: Field, forms: Mapping[str, be.Constraint]) -> Iterator[Finding]:
    for path, form in forms.items():
        if path.partition(".")[0] in holder:
            value = reduce(Field.__getitem__, path.split("."), holder)
            for fault in (each for each in form(value) if not each.at.is_open):
                message = f"{fault.message} The workflow or its step would be refused."
                yield INVALID_FIELD.at(fault.at, fault.at.key, message, fault.fix)
