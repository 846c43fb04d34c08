"""Follows a workflow's templates from call to call, as the controller would, and gives the plan of its pods."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from foxcore.argo.expression import decide
from foxcore.argo.library import POD_TEMPLATES, Library, Templates, hooks_of
from foxcore.argo.loops import in_order, loop_of
from foxcore.argo.pods import PodMaker
from foxcore.argo.run import WorkflowNotes
from foxcore.argo.scope import Scope, as_parameter, is_item, parameters_behind
from foxcore.errors import suggest
from foxcore.objects.field import TAG, Field
from foxcore.objects.patch import POD_LISTS, with_defaults
from foxcore.pods.plan import Group, Lock, Plan, Step, in_turn
from foxcore.pods.pod import Reference
from foxcore.pods.workload import Fault

MAX_STEPS = 10_000
MAX_DEPTH = 50
ARGO_LISTS = {
    **{key: identity for key, identity in POD_LISTS.items() if key != "containers"},
    **dict.fromkeys(["templates", "sidecars", "parameters", "artifacts", "tasks"], "name"),
    "tolerations": "key",
}
"""The lists that merge when a workflow is joined with its template, or with defaults."""

_INPUT = "inputs.parameters."
_NOTHING = Group()
_Known = dict[tuple[str, ...], dict[tuple[str | None, ...], Plan]]


@dataclass(frozen=True)
class Caller:
    """What a step takes from the template that it is written in."""

    templates: Templates
    boundary: Field
    is_fragment: bool = False


@dataclass
class Walker:
    workflow: Field
    namespace: str
    library: Library
    notes: WorkflowNotes
    open_inputs: dict[str, Field] = field(default_factory=dict)
    """Input parameters with an `enum` that no argument sets, by the name that they are looked up under."""
    skipped: dict[object, set[Field]] = field(default_factory=dict)
    """Steps whose condition has been false each time, with the values that made it so."""
    _taken: set[object] = field(default_factory=set)
    _known: defaultdict[object, _Known] = field(default_factory=lambda: defaultdict(dict))
    _stack: list[object] = field(default_factory=list)
    _steps: int = 0

    def call(self, step: Field, caller: Caller, scope: Scope) -> Plan:
        """The plan of the template that `step` names. It is worked out once for each set of values that it reads."""
        found = self._resolve(step, caller.templates, scope)
        if found is None or self._stack.count(found[0].place) > 1:
            return _NOTHING
        written, templates = found
        template = self._with_defaults(written)
        inner = self._scope_of(template, step, scope)
        makes_pod = any(template[kind] for kind in POD_TEMPLATES)
        placed_by = caller.boundary.place if makes_pod and caller.boundary else None
        known = self._known[written.place, placed_by, caller.is_fragment]
        for names, plans in known.items():
            if (values := _texts(inner, names)) in plans:
                return plans[values]

        if len(self._stack) >= MAX_DEPTH:
            self.notes.cut_short = f"{MAX_DEPTH} levels of templates"
            return _NOTHING
        self._stack.append(written.place)
        locks = self.locks(template, inner)
        if makes_pod:
            plan = self._maker.plan(template, caller.boundary, inner, is_fragment=caller.is_fragment)
            if limit := self.workflow["parallelism"].integer:
                locks += (Lock("parallelism", limit, spans_runs=False),)
        else:
            # The controller finds the enclosing template by name and as it was written, so an inline one lends nothing.
            lent = written.only("nodeSelector", "tolerations", "affinity") if not step["inline"] else step.nothing()
            plan = self._group(template, Caller(templates, lent, caller.is_fragment), inner)
        self._stack.pop()
        if not step["inline"]:
            self._note_unknown_inputs(template, caller.boundary, inner)
        plan = in_turn([plan], locks) if locks else plan
        known.setdefault(tuple(inner.read), {})[_texts(inner, tuple(inner.read))] = plan
        return plan

    def with_hooks(self, plan: Plan, holder: Field, caller: Caller, scope: Scope) -> Plan:
        """The exit hook runs afterwards. Any other runs whenever its expression comes true."""
        steps = [Step(plan)]
        for name, hook in hooks_of(holder).items():
            is_exit = name == "exit"
            steps.append(Step(self.call(hook, caller, scope), after=1, certain=is_exit and not hook["expression"]))
        return Group(tuple(steps)) if len(steps) > 1 else plan

    def locks(self, holder: Field, scope: Scope) -> tuple[Lock, ...]:
        locks = []
        synchronization = scope.fill(holder["synchronization"])
        for mutex in synchronization["mutexes"]:
            name = f"{mutex['namespace'].text or self.namespace}/{mutex['name'].text}"
            locks.append(Lock(name, spans_runs=not mutex["name"].is_open))
        for semaphore in synchronization["semaphores"]:
            namespace, selector = semaphore["namespace"].text or self.namespace, semaphore["configMapKeyRef"]
            if selector and namespace == self.namespace:
                self.notes.references.append(Reference.to_key("ConfigMap", selector["name"], selector["key"]))
            size = self.library.config_value(namespace, selector)
            name = f"{namespace}/{selector['name'].text}/{(selector or semaphore['database'])['key'].text}"
            locks.append(Lock(name, size.integer if size else None))
        return tuple(locks)

    def value_of(self, parameter: Field, scope: Scope) -> Field | None:
        """A parameter's own value: written out, or read from a ConfigMap that the stack declares."""
        if parameter["value"].is_set:
            return scope.fill(as_parameter(parameter["value"]))
        if selector := scope.fill(parameter["valueFrom"]["configMapKeyRef"]):
            declared = self.library.config_value(self.namespace, selector)
            is_declared = (self.namespace, selector["name"].text) in self.library.config_maps
            fallback = parameter["valueFrom"]["default"]
            return fallback if declared is None and is_declared and fallback.is_set else declared
        return scope.fill(as_parameter(parameter["default"])) if parameter["default"].is_set else None

    def stored(self, reference: Field) -> Templates | None:
        """The WorkflowTemplate that a `templateRef` or a `workflowTemplateRef` names."""
        cluster_wide = reference["clusterScope"].value is True
        kind = "ClusterWorkflowTemplate" if cluster_wide else "WorkflowTemplate"
        self.notes.references.append(Reference(kind, reference["name"]))
        if reference["name"].is_open:
            self.notes.open_values.append(reference["name"])
        return self.library.stored.get((None if cluster_wide else self.namespace, reference["name"].text))

    @cached_property
    def _maker(self) -> PodMaker:
        return PodMaker(self.workflow, self.namespace, self.library, self.notes)

    def _resolve(self, step: Field, templates: Templates, scope: Scope) -> tuple[Field, Templates] | None:
        if step["inline"]:
            return step["inline"], templates
        name = scope.fill(step["templateRef"]["template"] or step["template"])
        owner = self.stored(scope.fill(step["templateRef"])) if step["templateRef"] else templates
        if owner is None:
            return None
        if name.text in owner.by_name:
            return owner.by_name[name.text], owner
        if name.is_open:
            self.notes.open_values.append(name)
        else:
            message = f"{owner.spec.source.object} has no template {name.text!r}, so Argo refuses the workflow."
            self.notes.faults.append(Fault(name.cause, message, suggest(name.text, owner.by_name)))
        return None

    def _with_defaults(self, template: Field) -> Field:
        defaults = self.workflow["templateDefaults"]
        if not defaults:
            return template
        other_kinds = {kind for kind in (*POD_TEMPLATES, "steps", "dag") if kind not in template}
        return with_defaults(template, defaults.only(*defaults.entries().keys() - other_kinds), ARGO_LISTS)

    def _scope_of(self, template: Field, step: Field, outer: Scope) -> Scope:
        """Only the template that a run starts with can get its inputs from whoever submits it."""
        passed = {argument["name"].text: argument for argument in step["arguments"]["parameters"]}
        own: dict[str, Callable[[], Field | None]] = {}
        # An inline template is part of its step, and so sees what the step sees.
        scope = Scope(outer.lookup, own, hides=() if step["inline"] else ("inputs.", "item"))
        for parameter in template["inputs"]["parameters"]:
            name = parameter["name"].text
            if name in passed:
                read = partial(self.value_of, passed[name], outer)
            elif parameter["enum"] and not self._stack:
                self.open_inputs[choice := f"choice of {parameter.place}"] = parameter
                read = partial(scope.lookup, choice)
            else:
                read = partial(self.value_of, parameter, scope)
                if self._stack and name and not any(parameter[key].is_set for key in ("value", "default", "valueFrom")):
                    self._note_missing_argument(name, template, step)
            own[_INPUT + name] = read
        return scope

    def _note_missing_argument(self, name: str, template: Field, step: Field) -> None:
        called = f"Template {template['name'].text}" if template["name"] else "The inline template"
        message = f"{called} needs the parameter {name!r}, and this step does not pass it. Argo refuses the workflow."
        at = step["templateRef"]["template"] or step["template"] or step
        self.notes.faults.append(Fault(at, message, "Add it to the step's `arguments`, or give it a `default`."))
        self.notes.unset.add(_INPUT + name)

    def _note_unknown_inputs(self, template: Field, boundary: Field, scope: Scope) -> None:
        declared = [parameter["name"].text for parameter in template["inputs"]["parameters"]]
        read = (name.removeprefix(_INPUT) for name in scope.read if name.startswith(_INPUT))
        for name in (name for name in read if name not in declared):
            problem = f"Template {template['name'].text} has no input {name!r}"
            if at := _first_use(_INPUT + name, template):
                fix = suggest(name, declared) if declared else "Add it under `inputs.parameters`."
                self.notes.faults.append(Fault(at, f"{problem}, so Argo refuses the workflow.", fix))
            elif at := _first_use(_INPUT + name, boundary):
                message = f"{problem}, and Argo fills this in from its inputs, not the caller's. The pod is refused."
                self.notes.faults.append(Fault(at, message, "Pass it on to that template under the same name."))
            else:
                continue
            self.notes.unset.add(_INPUT + name)

    def _group(self, template: Field, caller: Caller, scope: Scope) -> Group:
        steps: list[Step] = []
        ended_with: dict[str, int] = {}
        for step, waits_for, on_success in in_order(template, self.notes):
            after = 0
            for name in waits_for:
                after |= ended_with[name]
            first = len(steps)
            steps += [
                replace(each, after=after, certain=each.certain and on_success)
                for each in self._unroll(step, caller, scope)
            ]
            # A daemon keeps running beside the steps that follow it.
            called = step["inline"] or caller.templates.by_name.get(step["template"].text, step.nothing())
            own = 0 if called["daemon"].value is True else (1 << len(steps)) - (1 << first)
            ended_with[step["name"].text] = after | own
        return Group(tuple(steps), template["parallelism"].integer)

    def _unroll(self, step: Field, caller: Caller, scope: Scope) -> Iterator[Step]:
        loop = loop_of(step, scope)
        if loop and loop.fault and not step["when"]:
            self.notes.faults.append(loop.fault)
        if loop is None:
            yield from self._once(step, caller, scope)
        elif loop.count != 0:
            for position, item in enumerate(loop.items or [loop.source]):
                inner = scope.with_item(item)
                once = self._once(step, caller, inner)
                if not loop.items or (position == 0 and not any(map(is_item, inner.read))):
                    yield from (replace(each, copies=loop.count) for each in once)
                    return
                yield from once

    def _once(self, step: Field, caller: Caller, scope: Scope) -> list[Step]:
        self._steps += 1
        if self._steps > MAX_STEPS:
            self.notes.cut_short = f"{MAX_STEPS:,} distinct steps"
            return []
        condition = scope.fill(step["when"])
        runs = decide(condition.text) if step["when"].text else True
        if runs is False:
            if step.place not in self._taken:
                self.skipped.setdefault(step.place, set()).update(parameters_behind(condition))
            return []
        self._taken.add(step.place)
        self.skipped.pop(step.place, None)
        return [Step(self.with_hooks(self.call(step, caller, scope), step, caller, scope), certain=runs is True)]


def _first_use(variable: str, within: Field) -> Field | None:
    return next((each for each in within.walk() if variable in map(str.strip, TAG.findall(each.text))), None)


def _texts(scope: Scope, names: tuple[str, ...]) -> tuple[str | None, ...]:
    return tuple(None if (value := scope.lookup(name)) is None else value.text for name in names)
