"""Which variables Argo knows at each place in a workflow, and the uses of those that it does not."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from foxcore.argo.library import POD_TEMPLATES, Templates, hooks_of, steps_of
from foxcore.argo.loops import waits_for
from foxcore.argo.run import Workflow
from foxcore.documents.origin import KeyPath
from foxcore.objects.field import Field

_VALIDATED = ("item.", "steps.", "inputs.", "pod.", "workflow.", "tasks.")
"""Any other tag may be meant for another program, and Argo leaves it alone."""
_ALWAYS = ("workflow.creationTimestamp", "workflow.scheduledTime", "workflow.duration", "steps.name", "tasks.name")
_STAMPED = ("workflow.labels.workflows.argoproj.io/", "workflow.annotations.workflows.argoproj.io/")
_OF_EVERY_RUN = ("name", "namespace", "mainEntrypoint", "serviceAccountName", "uid", "status")
_IN_EXPRESSION = re.compile(r"""(?<![\w.'"])((?:workflow|inputs)\.parameters)(?:\.(\w+)|\[['"]([\w-]+)['"]\])""")
_TAG = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_ANY = "*"


class Use(NamedTuple):
    name: str
    at: Field
    offset: int
    is_validated: bool
    """Whether the controller looks at it before it starts the workflow."""


class Unresolved(NamedTuple):
    use: Use
    known: frozenset[str]


def unresolved_in(workflow: Workflow) -> Iterator[Unresolved]:
    """The text of a child is part of the template that creates it, and is judged there."""
    if workflow.spec is None or workflow.is_child:
        return
    names = _Names(workflow, workflow.spec)
    for template, among in workflow.validated:
        if template.key != "inline":
            yield from names.in_template(template, among, set())
    for key in ("volumes", "volumeClaimTemplates", "podSpecPatch", "podMetadata", "synchronization"):
        uses = _uses(workflow.spec[key], validated=False)
        yield from names.unknown((use for use in uses if use.name.startswith("workflow.")), set())


@dataclass
class _Names:
    workflow: Workflow
    spec: Field

    def unknown(self, uses: Iterable[Use], local: set[str]) -> Iterator[Unresolved]:
        for use in uses:
            if use.name.startswith((*_ALWAYS, *_STAMPED)) or _is_among(use.name, local):
                continue
            outputs = self._exported_to(use.at) if use.name.startswith("workflow.outputs.") else set()
            if use.name not in self._globals and not _is_among(use.name, outputs):
                yield Unresolved(use, frozenset(local | self._globals | outputs))

    def in_template(self, template: Field, among: Templates, outer: set[str]) -> Iterator[Unresolved]:
        names = outer | _inputs(template)
        calls = bool(template["steps"] or template["dag"])
        if template["steps"]:
            yield from self._in_steps(template, among, names)
        elif template["dag"]:
            yield from self._in_dag(template, among, names)
        for key, part in template.entries().items():
            # The controller validates with made-up arguments, which hide the inputs' own values.
            if key == "inputs" or (calls and key not in ("steps", "dag", "outputs")):
                uses = _uses(part, validated=False)
                yield from self.unknown((use for use in uses if use.name.startswith("workflow.")), names)
            elif key not in ("steps", "dag"):
                yield from self.unknown(_uses(part), names)

    def _in_steps(self, template: Field, among: Templates, names: set[str]) -> Iterator[Unresolved]:
        """Adds to `names` as it goes: a step sees those before it."""
        for step in steps_of(template):
            prefix = f"steps.{step['name'].text}"
            outputs = self._outputs(prefix, step, among)
            names |= {f"{prefix}.status", *_items(step), *(outputs if hooks_of(step) else ())}
            yield from self._in_step(step, among, names)
            names |= outputs

    def _in_dag(self, template: Field, among: Templates, names: set[str]) -> Iterator[Unresolved]:
        tasks = {task["name"].text: task for task in template["dag"]["tasks"]}
        for name, task in tasks.items():
            names |= self._outputs(f"tasks.{name}", task, among)
            names |= {f"tasks.{name}.status"} if task["hooks"] else set()
        for name, task in tasks.items():
            named = {use.name.split(".")[1] for use in _uses(task) if use.name.startswith("tasks.")}
            own = _items(task) | {f"tasks.{other}.status" for other in named if waits_for(name, other, tasks)}
            added = own - names
            names |= added
            yield from self._in_step(task, among, names)
            names -= added
        yield from self.unknown(_uses(template["dag"]["target"]), names)

    def _in_step(self, step: Field, among: Templates, names: set[str]) -> Iterator[Unresolved]:
        for key, part in step.entries().items():
            yield from self.in_template(part, among, names) if key == "inline" else self.unknown(_uses(part), names)

    def _outputs(self, prefix: str, step: Field, among: Templates) -> set[str]:
        if (found := self.workflow.resolve(step, among)) is None:
            return {f"{prefix}.{_ANY}"}
        called = found[0]
        names = ["id", "startedAt", "finishedAt", "hostNodeName", *(["ip"] if called["daemon"] else [])]
        if any(kind in called for kind in POD_TEMPLATES if kind != "resource"):
            names += ["outputs.result", "exitCode"]
        if step["withItems"] or step["withParam"]:
            names.append("outputs.parameters")
        for kind in ("parameters", "artifacts"):
            names += [f"outputs.{kind}.{output['name'].text}" for output in called["outputs"][kind]]
        return {f"{prefix}.{name}" for name in names}

    @cached_property
    def _globals(self) -> set[str]:
        spec, body = self.spec, self.workflow.at
        names = [*_OF_EVERY_RUN, *(f"parameters.{each['name'].text}" for each in spec["arguments"]["parameters"])]
        names += ["parameters", "parameters.json"] if spec["arguments"]["parameters"] else []
        names += ["priority"] if spec["priority"].is_set else []
        names += ["failures"] if hooks_of(spec) else []
        for kind in ("labels", "annotations"):
            holders = (body["metadata"], body["spec"]["workflowMetadata"], spec["workflowMetadata"])
            names += [kind, f"{kind}.json", *(f"{kind}.{key}" for each in holders for key in each[kind].entries())]
        names += [f"labels.{key}" for key in spec["workflowMetadata"]["labelsFrom"].entries()]
        return {f"workflow.{name}" for name in names}

    def _exported_to(self, user: Field) -> set[str]:
        """A template never sees an output that only it exports."""
        home, path = user.place
        return {name for name, (source, start) in self._exports if (source, start) != (home, path[: len(start)])}

    @cached_property
    def _exports(self) -> list[tuple[str, tuple[str, KeyPath]]]:
        """Each output of the whole workflow, with the place of the template that makes it."""
        found = []
        for template, among in self.workflow.validated:
            if any(self.workflow.resolve(step, among) is None for step in steps_of(template)):
                return [(f"workflow.outputs.{_ANY}", ("", ()))]
            for kind in ("parameters", "artifacts"):
                names = (output["globalName"] for output in template["outputs"][kind] if output["globalName"])
                found += [(f"workflow.outputs.{kind}.{name.known_text or _ANY}", template.place) for name in names]
        return found


def _is_among(name: str, names: set[str]) -> bool:
    return name in names or any(name[: dot.end()] + _ANY in names for dot in re.finditer(r"\.", name))


def _inputs(template: Field) -> set[str]:
    names = {
        "inputs.parameters",
        *(f"inputs.parameters.{each['name'].text}" for each in template["inputs"]["parameters"]),
    }
    for artifact in template["inputs"]["artifacts"]:
        names |= {f"inputs.artifacts.{artifact['name'].text}{suffix}" for suffix in ("", ".path")}
    makes_pod = any(kind in template for kind in POD_TEMPLATES if kind not in ("http", "plugin"))
    return names | ({"pod.name"} if makes_pod else set())


def _items(step: Field) -> set[str]:
    if step["withParam"]:
        return {"item", f"item.{_ANY}"}
    names = {"item"} if step["withItems"] or step["withSequence"].is_set else set()
    for item in step["withItems"]:
        names |= {f"item.{key}" for key in item.entries()} | {f"item.[{index}]" for index, _ in enumerate(item)}
    return names


def _uses(part: Field, *, validated: bool = True) -> Iterator[Use]:
    for field in part.tagged():
        for tag in (*_TAG.finditer(field.key), *_TAG.finditer(field.text)):
            name = tag[1].strip(" ")
            if name.startswith("=") and "?" not in name:
                for found in _IN_EXPRESSION.finditer(name):
                    yield Use(f"{found[1]}.{found[2] or found[3]}", field, tag.start(), False)
            elif "{{" not in name and (name == "item" or name.startswith(_VALIDATED)):
                yield Use(name, field, tag.start(), validated and name != "item")
