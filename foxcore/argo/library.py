"""What Argo's controller knows besides the workflow at hand: its settings, stored templates and ConfigMaps."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from foxcore.objects.field import Field
from foxcore.project import NAMESPACE

CONTROLLER = "argo-workflows"
"""The product of the Helm release whose values configure the controller."""
REUSABLE_KINDS = ("WorkflowTemplate", "ClusterWorkflowTemplate")
ARGO_KINDS = ("Workflow", "CronWorkflow", *REUSABLE_KINDS)
AGENT_TEMPLATES = ("http", "plugin")
"""These run in the workflow's agent pod, which takes nothing from the template."""
POD_TEMPLATES = ("container", "script", "containerSet", "resource", "data", *AGENT_TEMPLATES)


@dataclass(frozen=True, eq=False)
class Templates:
    """The templates among which a step's `template` is looked up."""

    spec: Field

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {template["name"].text: template for template in self.spec["templates"]}


@dataclass(frozen=True)
class Library:
    chart_values: Field
    stored: Mapping[tuple[str | None, str], Templates] = field(default_factory=dict)
    """By namespace and name. A ClusterWorkflowTemplate has no namespace."""
    config_maps: Mapping[tuple[str | None, str], Field] = field(default_factory=dict)
    called: frozenset[tuple[str, str]] = frozenset()
    """Each stored template that some `templateRef` names, as (name, template)."""
    only_namespace: str | None = None
    """The namespace that the controller keeps to, if it does."""
    namespace: str = NAMESPACE
    """Where the controller runs."""

    def config_value(self, namespace: str, selector: Field) -> Field | None:
        config_map = self.config_maps.get((namespace, selector["name"].text))
        value = config_map["data"][selector["key"].text] if config_map else None
        return value if value is not None and value.is_set else None


def workflow_spec(body: Field) -> Field:
    return body["spec"]["workflowSpec"] if body["kind"].text == "CronWorkflow" else body["spec"]


def steps_of(template: Field) -> list[Field]:
    if "steps" not in template and "dag" not in template:
        return []
    return [*(step for stage in template["steps"] for step in stage), *template["dag"]["tasks"]]


def hooks_of(holder: Field) -> dict[str, Field]:
    """The hooks of a workflow or a step, each in the form of a step. `onExit` is the hook named exit."""
    if "hooks" not in holder and "onExit" not in holder:
        return {}
    on_exit = {"exit": holder["onExit"].holding({"template": holder["onExit"]})} if holder["onExit"] else {}
    return holder["hooks"].entries() | on_exit


def templates_in(spec: Field) -> Iterator[Field]:
    """The named templates, and those that are written inline in a step."""
    pending = list(spec["templates"])[::-1]
    while pending:
        yield (template := pending.pop())
        pending += [step["inline"] for step in steps_of(template) if step["inline"]]


def calls_in(spec: Field) -> Iterator[Field]:
    """Each step and hook, whether or not it ever runs."""
    yield from hooks_of(spec).values()
    for template in templates_in(spec):
        for step in steps_of(template):
            yield step
            yield from hooks_of(step).values()
