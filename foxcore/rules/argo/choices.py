"""Argo's own keys that take one of a few words. Its full CRD refuses any other, a variable too."""

from collections.abc import Iterator

from foxcore.argo.library import workflow_spec
from foxcore.errors import suggest
from foxcore.objects.field import Field
from foxcore.rules.accept.structure import doubted
from foxcore.rules.argo.callers import workflows_of
from foxcore.rules.argo.schedules import has_full_crds
from foxcore.rules.finding import INVALID_FIELD, Finding
from foxcore.rules.survey import Survey

_OVERLAP = ("Allow", "Forbid", "Replace")
_POD_GC = ("", "OnPodCompletion", "OnPodSuccess", "OnWorkflowCompletion", "OnWorkflowSuccess")
_ARTIFACT_GC = ("", "OnWorkflowCompletion", "OnWorkflowDeletion", "Never")
_RETRY = ("Always", "OnFailure", "OnError", "OnTransientError")
_GAUGE = ("Set", "Add", "Sub")
_ACTION = ("get", "create", "apply", "delete", "replace", "patch")
_MERGE = ("strategic", "merge", "json")


def choices_are_offered(survey: Survey) -> Iterator[Finding]:
    is_strict = has_full_crds(survey)
    for workflow in workflows_of(survey):
        for field, offered in _choices_in(workflow.at):
            may_be_filled_in = field.is_open and (workflow.is_child or not is_strict)
            if field.is_set and field.value not in offered and not may_be_filled_in:
                message = f"Argo has no `{field.key}` {field.text!r}, so the workflow would be refused."
                finding = INVALID_FIELD.at(
                    field, field.key, message, suggest(field.text, [each for each in offered if each])
                )
                yield finding if is_strict else doubted(finding)


def _choices_in(body: Field) -> Iterator[tuple[Field, tuple[str, ...]]]:
    spec = workflow_spec(body)
    if body["kind"].text == "CronWorkflow":
        yield body["spec"]["concurrencyPolicy"], _OVERLAP
    yield spec["podGC"]["strategy"], _POD_GC
    for holder in (spec, spec["templateDefaults"], *spec["templates"]):
        yield holder["retryStrategy"]["retryPolicy"], _RETRY
        yield holder["resource"]["action"], _ACTION
        yield holder["resource"]["mergeStrategy"], _MERGE
        yield from ((each["gauge"]["operation"], _GAUGE) for each in holder["metrics"]["prometheus"])
        artifacts = (each for key in ("arguments", "inputs", "outputs") for each in holder[key]["artifacts"])
        yield from ((each["artifactGC"]["strategy"], _ARTIFACT_GC) for each in (holder, *artifacts))
