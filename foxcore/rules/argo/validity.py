"""The controller validates a whole workflow before it makes the first pod."""

from collections.abc import Iterator

from foxcore.argo.library import workflow_spec
from foxcore.argo.run import Workflow
from foxcore.argo.validation import refusals_of, unsupplied_inputs
from foxcore.argo.variables import Unresolved, unresolved_in
from foxcore.errors import nearest
from foxcore.pods.workload import Fault
from foxcore.rules.argo.callers import called_by_others, unless_supplied, workflows_of
from foxcore.rules.finding import INVALID_FIELD, Finding, Rule
from foxcore.rules.survey import Survey

UNRESOLVED_VARIABLE = Rule(
    "unresolved-variable",
    "error",
    finds="An Argo template names a parameter, an output or an item that does not exist there. No step runs.",
    remedy="Correct the name, or declare it.",
)
UNFILLED_VARIABLE = Rule(
    "unfilled-variable",
    "warning",
    finds="The same, where Argo does not look before it starts: in an expression, a default or a volume. "
    "The step fails, or gets the braces as text.",
    remedy="Correct the name, or declare it.",
)
MISSING_PARAMETER = Rule(
    "missing-parameter",
    "error",
    finds="A Workflow or a CronWorkflow gives no value to a parameter that needs one. Argo refuses every run.",
    remedy="Give it a `value` under `arguments`.",
)

_FROM_THE_CALLER = tuple(
    f"workflow.{name}" for name in ("parameters", "labels.", "annotations.", "outputs.", "priority", "failures")
)
_HOW_TO_DECLARE = {
    "workflow.parameters": "Declare it under the workflow's `arguments.parameters`.",
    "inputs": "Declare it under the template's `inputs`.",
    "item": "Only a step with a loop has an item. Pass it on as an argument.",
    "steps": "Only a later step of the same template sees a step's outputs. Pass them on as arguments.",
    "tasks": "Only a task that depends on another sees its outputs. Pass them on as arguments.",
}


def workflows_are_valid(survey: Survey) -> Iterator[Finding]:
    libraries = called_by_others(survey)
    reported = {fault.at.place for workload in survey.workloads for fault in workload.notes.faults}
    for workflow in workflows_of(survey):
        yield from (_invalid(fault) for fault in refusals_of(workflow) if fault.at.place not in reported)
        for finding in map(_invalid, workflow.notes.missing_volumes):
            yield unless_supplied(finding) if workflow in libraries else finding
        yield from _missing_parameters(workflow)
        for unresolved in unresolved_in(workflow):
            use = unresolved.use
            if use.at.place in reported and use.name.startswith("inputs."):
                continue
            finding = _unresolved(unresolved)
            if not (workflow.is_stored and use.name.startswith(_FROM_THE_CALLER)):
                yield finding
            elif workflow_spec(workflow.at)["entrypoint"]:
                is_certain = workflow not in libraries and use.name.startswith("workflow.parameters")
                yield finding if is_certain or not finding.is_error else unless_supplied(finding)


def _invalid(fault: Fault) -> Finding:
    return INVALID_FIELD.at(fault.at, fault.at.text[:80] or fault.at.key, fault.message, fault.fix)


def _unresolved(unresolved: Unresolved) -> Finding:
    use = unresolved.use
    family, _, last = use.name.rpartition(".")
    siblings = sorted(name.removeprefix(f"{family}.") for name in unresolved.known if name.startswith(f"{family}."))
    meant = nearest(last, siblings) if siblings else nearest(use.name, sorted(unresolved.known))
    advice = next((text for start, text in _HOW_TO_DECLARE.items() if use.name.startswith(start)), "Correct the name.")
    rule, outcome = (
        (UNRESOLVED_VARIABLE, "Argo refuses the workflow")
        if use.is_validated
        else (UNFILLED_VARIABLE, "the step fails, or gets the braces as text")
    )
    message = f"Nothing defines {use.name} here, so {outcome}."
    fix = f"Did you mean {meant!r}?" if meant else advice
    return rule.about(use.at.source.object, use.at.location_inside(use.offset), use.name, message, fix)


def _missing_parameters(workflow: Workflow) -> Iterator[Finding]:
    """A stored template gets its values when it is submitted, and so may a file that is meant for `argo submit`."""
    if workflow.spec is None or workflow.is_stored:
        return
    own, arguments = workflow_spec(workflow.at), workflow.spec["arguments"]
    written = {parameter["name"].text: parameter for parameter in own["arguments"]["parameters"]}
    # One that is only named here hides the stored template's value from the controller's validation.
    parameters = {parameter["name"].text: parameter for parameter in arguments["parameters"]} | written
    missing = [("parameter", each) for each in parameters.values() if not (each["value"].is_set or each["valueFrom"])]
    if entrypoint := workflow.templates.by_name.get(workflow.spec["entrypoint"].text):
        missing += unsupplied_inputs(entrypoint, arguments)
    is_for_submitting = workflow.at["kind"].text == "Workflow" and not workflow.at["metadata"]["name"]
    for kind, each in missing:
        name = each["name"].text
        at = each if each.source is own.source else own["workflowTemplateRef"]
        message = f"Nothing gives the {kind} {name!r} a value, so Argo refuses the workflow."
        fix = (
            "Write `value`: Argo reads no `default` here."
            if each["default"].is_set
            else f"Set it under `arguments.{kind}s`."
        )
        finding = MISSING_PARAMETER.at(at, name, message, fix)
        yield unless_supplied(finding) if is_for_submitting and not workflow.is_child else finding
