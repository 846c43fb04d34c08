"""A Workflow, a CronWorkflow or a stored template as a workload: one plan for each choice of values that matters."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from foxcore.argo.artifacts import repository_of
from foxcore.argo.library import (
    ARGO_KINDS,
    REUSABLE_KINDS,
    Library,
    Templates,
    calls_in,
    hooks_of,
    templates_in,
    workflow_spec,
)
from foxcore.argo.run import Workflow
from foxcore.argo.scope import Scope
from foxcore.argo.walk import ARGO_LISTS, Caller, Walker
from foxcore.errors import suggest
from foxcore.objects.field import Field
from foxcore.objects.patch import merge
from foxcore.pods.plan import Plan, in_turn
from foxcore.pods.pod import Reference
from foxcore.pods.workload import Fault, Notes, Workload, kind_of, namespace_of

MAX_COMBINATIONS = 512
MAX_CREATED = 256
_PARAMETER = "workflow.parameters."
_Choices = Mapping[str, Field | None]


def read_workflows(body: Field, namespace: str, library: Library) -> list[Workload]:
    """The workflow, and then each distinct one that its resource templates create, at any depth."""
    first = _read_workflow(body, namespace, library)
    workloads, seen = [first], set[str]()
    for parent in workloads:
        children = {repr(each.plain()): each for each in parent.notes.created if kind_of(each) in ARGO_KINDS}
        for text, child in (each for each in children.items() if each[0] not in seen):
            if len(seen) == MAX_CREATED:
                first.notes.cut_short = f"{MAX_CREATED} workflows that it creates"
                return [*workloads]
            seen.add(text)
            made = _read_workflow(child, namespace_of(child, parent.namespace), library)
            overlaps = made.overlaps_itself or parent.overlaps_itself
            workloads.append(replace(made, name=f"{first.name} (child)", overlaps_itself=overlaps, is_child=True))
    return [*workloads]


def _read_workflow(body: Field, namespace: str, library: Library) -> Workflow:
    kind, own = body["kind"].text, workflow_spec(body)
    reusable = kind in REUSABLE_KINDS
    overlaps = reusable or (kind == "CronWorkflow" and body["spec"]["concurrencyPolicy"].text in ("", "Allow"))
    workload = Workflow(body.source.object, body, namespace, [], overlaps, library=library)
    walker = Walker(own, namespace, library, workload.notes)
    workload.notes.faults += [*_values_outside_enums(own), *_repeated_names(own)]
    if library.only_namespace not in (None, namespace):
        message = f"Argo's controller watches only the namespace {library.only_namespace}, so this would never run."
        workload.notes.faults.append(Fault(body["metadata"]["namespace"], message, "Remove the namespace."))
        return workload

    spec = own
    if own["workflowTemplateRef"]:
        stored = walker.stored(own["workflowTemplateRef"])
        if stored is None:
            return workload
        spec = _joined(stored.spec, own)
    workload.spec = walker.workflow = spec = _joined(
        library.chart_values["controller"]["workflowDefaults"]["spec"], spec
    )
    workload.notes.references += _config_maps_read(spec)
    if collector := spec["artifactGC"]["serviceAccountName"]:
        workload.notes.references.append(Reference("ServiceAccount", collector))
    workload.notes.repository = repository_of(spec, namespace, library, workload.notes)

    runs = _Runs(walker, Templates(spec), own, workload.notes)
    if spec["entrypoint"]:
        workload.plans += runs.each(spec["entrypoint"])
    elif not reusable:
        message = "The workflow has no `entrypoint`, so Argo refuses it."
        workload.notes.faults.append(Fault(own, message, "Name the template that it starts with."))
    if reusable:
        called = {*_called_by_others(spec), spec["entrypoint"].text}
        for name, template in runs.templates.by_name.items():
            if name not in called and (body["metadata"]["name"].text, name) not in library.called:
                workload.plans += runs.each(template["name"], is_fragment=True)
        workload.other_plans += runs.switched_off()
    return workload


def _joined(base: Field, spec: Field) -> Field:
    """A parameter that has a value replaces the other's whole, its `enum` included."""
    if not base:
        return spec
    parameters = {parameter["name"].text: parameter for parameter in base["arguments"]["parameters"]}
    for parameter in spec["arguments"]["parameters"]:
        if parameter.entries().keys() - {"name"} or parameter["name"].text not in parameters:
            parameters[parameter["name"].text] = parameter
    artifacts = {each["name"].text: each for level in (base, spec) for each in level["arguments"]["artifacts"]}
    arguments = spec["arguments"].holding({"parameters": [*parameters.values()], "artifacts": [*artifacts.values()]})
    return spec.holding(merge(base, spec, ARGO_LISTS).updated({"arguments": arguments}).value)


def _called_by_others(spec: Field) -> Iterator[str]:
    """A template that only calls itself still needs a caller."""
    yield from (hook["template"].text for hook in hooks_of(spec).values())
    for template in spec["templates"]:
        calls = calls_in(spec.holding({"templates": [template]}))
        yield from {call["template"].text for call in calls} - {template["name"].text}


def _values_outside_enums(spec: Field) -> Iterator[Fault]:
    for parameter in spec["arguments"]["parameters"]:
        value, options = parameter["value"], [option.text for option in parameter["enum"]]
        if options and value.is_set and value.text not in options:
            message = f"{value.text!r} is not in the `enum` of {parameter['name'].text}, so Argo refuses the workflow."
            yield Fault(value, message, suggest(value.text, options))


def _repeated_names(spec: Field) -> Iterator[Fault]:
    for named in (spec["templates"], *(template["dag"]["tasks"] for template in spec["templates"])):
        first: dict[str, Field] = {}
        for name in (each["name"] for each in named if each["name"]):
            if first.setdefault(name.text, name) is not name:
                message = f"Two {named.key} are named {name.text!r}, so Argo refuses the workflow."
                yield Fault(name, message, "Rename or remove one.")


def _config_maps_read(spec: Field) -> Iterator[Reference]:
    inputs = [parameter for template in templates_in(spec) for parameter in template["inputs"]["parameters"]]
    for parameter in (*spec["arguments"]["parameters"], *inputs):
        source = parameter["valueFrom"]
        if (selector := source["configMapKeyRef"]) and not (source["default"].is_set or parameter["value"].is_set):
            yield Reference.to_key("ConfigMap", selector["name"], selector["key"])


@dataclass
class _Runs:
    walker: Walker
    templates: Templates
    own: Field
    """The spec as this object wrote it. Only its own enums are tried: a stored template tries its own."""
    notes: Notes
    _starts: list[tuple[Field, bool]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.parameters = {
            _PARAMETER + parameter["name"].text: parameter
            for parameter in self.walker.workflow["arguments"]["parameters"]
        }

    def each(self, start: Field, *, is_fragment: bool = False) -> list[Plan]:
        """Starts from the defaults, and branches on each parameter with an `enum` that a run turns out to read."""
        self._starts.append((start, is_fragment))
        plans: list[Plan] = []
        pending: deque[_Choices] = deque([{}])
        while pending and len(plans) < MAX_COMBINATIONS:
            choices = pending.popleft()
            plan, read = self._run(start, is_fragment, choices)
            plans.append(plan)
            for name, used in read.items():
                if name not in choices and (options := self._options(name)):
                    others = [option for option in options if used is None or option.text != used.text]
                    pending += [{**choices, name: option} for option in others[:MAX_COMBINATIONS]]
                    choices = {**choices, name: used}
        if pending:
            self.notes.cut_short = f"{MAX_COMBINATIONS} combinations of its parameters' values"
        return plans

    def switched_off(self) -> list[Plan]:
        """A step that a default switches off is checked too, with the parameters of its condition left open."""
        behind = {value.place for values in self.walker.skipped.values() for value in values}
        free: _Choices = {
            name: None
            for name, parameter in self.parameters.items()
            if not parameter["enum"] and behind & {parameter["value"].place, parameter["default"].place}
        }
        if not free:
            return []
        certain = len(self.notes.open_values)
        plans = [self._run(start, is_fragment, free)[0] for start, is_fragment in self._starts]
        del self.notes.open_values[certain:]
        return plans

    def _options(self, name: str) -> list[Field]:
        parameter = self.parameters.get(name) or self.walker.open_inputs.get(name)
        return list(parameter["enum"]) if parameter and parameter.source is self.own.source else []

    def _run(self, start: Field, is_fragment: bool, choices: _Choices) -> tuple[Plan, _Choices]:
        walker, spec = self.walker, self.walker.workflow
        built_in = {
            "workflow.namespace": walker.namespace,
            "workflow.serviceAccountName": spec["serviceAccountName"].text,
        }

        def lookup(name: str) -> Field | None:
            if name in choices:
                return choices[name]
            if parameter := self.parameters.get(name) or walker.open_inputs.get(name):
                value = walker.value_of(parameter, scope)
                return next(iter(self._options(name)), None) if value is None else value
            return spec.holding(built_in[name]) if name in built_in else None

        scope = Scope(lookup, {})
        passed = [
            parameter.holding({"name": parameter["name"], "value": parameter.holding("{{" + name + "}}")})
            for name, parameter in self.parameters.items()
        ]
        arguments = spec.holding({"parameters": passed})
        caller = Caller(self.templates, spec.nothing(), is_fragment)
        plan = walker.call(spec.holding({"template": start, "arguments": arguments}), caller, scope)
        if not is_fragment:
            # The exit handler gets the workflow's arguments as its inputs, as the entrypoint does.
            handler = (
                {"exit": spec.holding({"template": spec["onExit"], "arguments": arguments})} if spec["onExit"] else {}
            )
            plan = walker.with_hooks(plan, spec.holding({"hooks": spec["hooks"].updated(handler)}), caller, scope)
        return in_turn([plan], walker.locks(spec, scope)), scope.read
