"""A stored template may count on those who call it for parameters, volumes and an account."""

from dataclasses import replace

from foxcore.argo.library import ARGO_KINDS, REUSABLE_KINDS
from foxcore.argo.run import Workflow
from foxcore.pods.workload import kind_of
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

NEEDS_CALLER = Rule(
    "needs-caller",
    "warning",
    finds="An Argo template or workflow runs only if its caller brings a parameter, a volume or an account. "
    "Submitted as it is, it fails.",
    remedy="Declare what it lacks, or remove the `entrypoint` of a template that is only a library.",
)


def workflows_of(survey: Survey) -> list[Workflow]:
    return [workload for workload in survey.workloads if isinstance(workload, Workflow)]


def called_by_others(survey: Survey) -> set[Workflow]:
    """The stored templates that another workflow names, or an object that submits them on an event."""
    names = {
        reference.name.text
        for workflow in workflows_of(survey)
        for reference in workflow.notes.references
        if reference.kind in REUSABLE_KINDS
        and reference.name.source.object != f"{reference.kind}/{reference.name.text}"
    }
    for body in survey.objects:
        if kind_of(body) not in ARGO_KINDS and body["apiVersion"].text.startswith("argoproj.io/"):
            names |= {found["name"].text for found in body.find("workflowTemplateRef", "templateRef")}
    return {each for each in workflows_of(survey) if each.is_stored and each.at["metadata"]["name"].text in names}


def unless_supplied(finding: Finding) -> Finding:
    """The error as a warning, for a fault that a caller can make up for."""
    message = f"{finding.message} That is so unless whoever calls or submits it makes up for that."
    return replace(finding, rule=NEEDS_CALLER.name, severity=NEEDS_CALLER.severity, message=message)
