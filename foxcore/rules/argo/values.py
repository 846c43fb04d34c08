"""Argo's settings that must be one of a few words, a length of time, or labels."""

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
_ENDS = ("OnWorkflowCompletion", "OnWorkflowSuccess")


def _modes(artifacts: Field) -> Iterator[Fault]:
    for mode in (each["mode"] for each in artifacts.having("mode") if (each["mode"].integer or 0) > 0o777):
        yield be.must(mode, "be at most 0777", f"For octal digits, write 0{mode.text}.")


_OF_CRON = {"concurrencyPolicy": be.one_of("Allow", "Forbid", "Replace")}
_REFUSED: dict[str, be.Constraint] = {
    "metadata.labels": be.LABELS,
    "podMetadata.labels": be.LABELS,
    "podGC.strategy": be.one_of("OnPodCompletion", "OnPodSuccess", *_ENDS),
    "retryStrategy.retryPolicy": be.one_of("Always", "OnFailure", "OnError", "OnTransientError"),
    "resource.action": be.one_of("get", "create", "apply", "delete", "replace", "patch"),
    "suspend.duration": _SECONDS_OR_DURATION,
    "timeout": _DURATION,
}
"""By their path in a workflow's spec or a template."""
_DOUBTED: dict[str, be.Constraint] = {
    "inputs.artifacts": _modes,
    "artifactGC.strategy": be.one_of("OnWorkflowCompletion", "OnWorkflowDeletion", "Never"),
    "volumeClaimGC.strategy": be.one_of(*_ENDS),
    "resource.mergeStrategy": be.one_of("strategic", "merge", "json"),
    "podGC.deleteDelayDuration": _SECONDS_OR_DURATION,
    "memoize.maxAge": _DURATION,
    "parallelism": be.POSITIVE,
    "retryStrategy.limit": _WHOLE,
    "retryStrategy.backoff.factor": _WHOLE,
    **{f"retryStrategy.backoff.{key}": _SECONDS_OR_DURATION for key in ("duration", "maxDuration", "cap")},
}
"""Only Argo's full CRD holds these to their form, or the controller reads them only once a step has ended."""


def values_are_readable(survey: Survey) -> Iterator[Finding]:
    for workflow in workflows_of(survey):
        spec = workflow_spec(workflow.at)
        yield from _misread(workflow.at["spec"], _OF_CRON)
        for holder in (spec, spec["templateDefaults"], *(template for template, _ in workflow.validated)):
            yield from _misread(holder, _REFUSED)
            yield from map(doubted, _misread(holder, _DOUBTED))


def _misread(holder: Field, formats: Mapping[str, be.Constraint]) -> Iterator[Finding]:
    for path, form in formats.items():
        if path.partition(".")[0] in holder:
            value = reduce(Field.__getitem__, path.split("."), holder)
            for fault in (each for each in form(value) if not each.at.is_open):
                message = f"{fault.message} The workflow or its step would be refused."
                yield INVALID_FIELD.at(fault.at, fault.at.key, message, fault.fix)
