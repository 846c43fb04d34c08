"""What the controller refuses in a workflow's structure, whether or not the step in question would ever run."""

import re
from collections.abc import Iterable, Iterator

from foxcore.argo.library import POD_TEMPLATES, Templates, hooks_of, steps_of, workflow_spec
from foxcore.argo.loops import in_order, waits_for
from foxcore.argo.run import Workflow
from foxcore.errors import suggest
from foxcore.objects.field import Field
from foxcore.pods.workload import Fault, Notes

_KINDS = (*POD_TEMPLATES, "steps", "dag", "suspend")
_LOOPS = ("withItems", "withParam", "withSequence")
_RESULTS = ("Succeeded", "Failed", "Errored", "Skipped", "Omitted", "Daemoned", "AnySucceeded", "AllFailed")
_NAME = re.compile(r"[a-zA-Z0-9][-a-zA-Z0-9]{0,127}")
_VALUE_NAME = re.compile(r"[-a-zA-Z0-9_]+")
_NOT_A_LOCATION = {"name", "path", "mode", "recurseMode", "optional", "subPath", "archive", "globalName"}
_LOCATION_KEYS = {
    **dict.fromkeys(["http", "artifactory"], ("url",)),
    **dict.fromkeys(["gcs", "oss", "plugin"], ("key",)),
    "raw": ("data",),
    "git": ("repo",),
    "hdfs": ("path",),
    "azure": ("blob", "container", "endpoint"),
}
_MAY_BE_AN_ARTIFACT = re.compile(r"artifacts\.|(inputs|workflow|\.outputs)\.parameters\.|item")
_OUTPUT_SOURCES = {
    **dict.fromkeys(["container", "containerSet", "script"], ("path",)),
    **dict.fromkeys(["steps", "dag"], ("parameter", "expression")),
    "resource": ("jsonPath", "jqFilter"),
}


def refusals_of(workflow: Workflow) -> Iterator[Fault]:
    own, name = workflow_spec(workflow.at), workflow.at["metadata"]["name"]
    most = 52 if workflow.at["kind"].text == "CronWorkflow" else 63
    if len(name.known_text) > most and not workflow.is_stored:
        yield _refused(name, f"The name is longer than {most} characters", "Shorten it.")
    if own["workflowTemplateRef"] and own["templates"]:
        problem = "A workflow with a `workflowTemplateRef` has `templates` of its own"
        yield _refused(own["templates"], problem, "Remove one, or call the stored template with `templateRef`.")
    yield from _names(own["arguments"]["parameters"], "parameter")
    yield from _passed_artifacts(own["arguments"]) if not workflow.is_stored else ()
    yield from _incomplete_locations(own["arguments"])
    yield from _hooks(own)
    for template, among in workflow.validated:
        yield from _template(template)
        for step in steps_of(template):
            yield from _step(step, workflow, among)


def unsupplied_inputs(template: Field, arguments: Field) -> Iterator[tuple[str, Field]]:
    """Each input that has no value of its own and is not among the arguments, as ("parameter", the input)."""
    passed = {each["name"].text for each in arguments["parameters"]}
    for each in template["inputs"]["parameters"]:
        if each["name"].text not in passed and not any(each[key].is_set for key in ("value", "default", "valueFrom")):
            yield "parameter", each
    passed = {each["name"].text for each in arguments["artifacts"]}
    for each in template["inputs"]["artifacts"]:
        if each["name"].text not in passed and not each["optional"] and each.entries().keys() <= _NOT_A_LOCATION:
            yield "artifact", each


def _refused(at: Field, problem: str, fix: str) -> Fault:
    return Fault(at, f"{problem}, so Argo refuses the workflow.", fix)


def _names(named: Iterable[Field], what: str) -> Iterator[Fault]:
    pattern, signs = (_VALUE_NAME, "`_` and `-`") if what in ("parameter", "artifact") else (_NAME, "`-`")
    seen = set()
    for each in named:
        name = each["name"]
        if not name.is_open and not pattern.fullmatch(name.text):
            problem = f"{name.text!r} cannot name this {what}" if name.text else f"The {what} has no name"
            yield _refused(name if name.is_set else each, problem, f"Name it with letters, digits and {signs}.")
        elif name.text in seen:
            yield _refused(name, f"Two {what}s are named {name.text!r}", "Rename or remove one.")
        seen.add(name.text)


def _hooks(holder: Field) -> Iterator[Fault]:
    for name, hook in hooks_of(holder).items():
        if name != "exit" and not hook["expression"]:
            yield _refused(hook, f"The hook {name} has no `expression`", "Add one, or name the hook `exit`.")


def _template(template: Field) -> Iterator[Fault]:
    kinds = [kind for kind in _KINDS if template[kind].is_set]
    if len(kinds) != 1:
        problem = f"The template is both `{kinds[0]}` and `{kinds[1]}`" if kinds else "The template has nothing to run"
        yield _refused(template, problem, f"Give it exactly one of: {', '.join(_KINDS)}.")
        return
    kind = kinds[0]
    calls = kind in ("steps", "dag")
    if template.key != "inline":
        yield from _names([template], "template")
    for key in ("timeout", "activeDeadlineSeconds") if calls else ("parallelism",):
        if template[key]:
            yield _refused(template[key], f"A `{kind}` template takes no `{key}`", "Remove it.")
    for side in (template["inputs"], template["outputs"]):
        yield from _names(side["parameters"], "parameter")
        yield from _names(side["artifacts"], "artifact")
        for artifact in side["artifacts"]:
            if calls and artifact["path"]:
                yield _refused(artifact["path"], f"An artifact of a `{kind}` template has a `path`", "Remove it.")
            elif kind in POD_TEMPLATES and not artifact["path"]:
                yield _refused(artifact, "The artifact has no `path`", "Say where it is in the container.")
    for output in template["outputs"]["parameters"]:
        sources = _OUTPUT_SOURCES.get(kind, ())
        if output["value"].is_set == output["valueFrom"].is_set:
            yield _refused(output, "The output has both `value` and `valueFrom`, or neither", "Give it one of them.")
        elif sources and output["valueFrom"].is_set and not any(output["valueFrom"][key] for key in sources):
            problem = f"An output of a `{kind}` template does not come from `{'` or `'.join(sources)}`"
            yield _refused(output["valueFrom"], problem, f"Write `valueFrom.{sources[0]}`.")
    yield from _global_names(template["outputs"])
    if kind == "container":
        yield from _mounted_twice(template)
    elif kind == "containerSet":
        yield from _container_set(template)
    yield from _names(steps_of(template), "task" if kind == "dag" else "step")
    if kind == "dag":
        yield from _dag(template)


def _container_set(template: Field) -> Iterator[Fault]:
    containers = template["containerSet"]["containers"]
    names = [each["name"].text for each in containers]
    if not names:
        yield _refused(template["containerSet"], "The set has no containers", "Add one under `containers`.")
    elif not any("{{" in name for name in names):
        for other in (name for each in containers for name in each["dependencies"] if name.text not in names):
            yield _refused(other, f"No container is named {other.text!r}", suggest(other.text, names))
        inputs, outputs = template["inputs"], template["outputs"]
        if "main" not in names and (inputs["artifacts"] or outputs["parameters"] or outputs["artifacts"]):
            problem = "The set has artifacts or outputs, and no container named `main`"
            yield _refused(containers, problem, "Give that name to the container that has the files.")


def _global_names(outputs: Field) -> Iterator[Fault]:
    for name in (each["globalName"] for each in (*outputs["parameters"], *outputs["artifacts"])):
        if name.known_text and "{{" not in name.text and not _VALUE_NAME.fullmatch(name.text):
            yield _refused(name, f"{name.text!r} cannot be a `globalName`", "Use letters, digits, `_` and `-`.")


def _incomplete_locations(arguments: Field) -> Iterator[Fault]:
    """The CRD requires these of a workflow's own arguments."""
    for artifact in arguments["artifacts"]:
        for kind in (kind for kind in _LOCATION_KEYS if artifact[kind].is_set):
            for key in (key for key in _LOCATION_KEYS[kind] if not artifact[kind][key].is_set):
                yield _refused(artifact[kind], f"The `{kind}` artifact has no `{key}`", "Add it.")


def _mounted_twice(template: Field) -> Iterator[Fault]:
    paths = [mount["mountPath"] for mount in template["container"]["volumeMounts"]]
    seen = set()
    for path in filter(None, [*paths, *(artifact["path"] for artifact in template["inputs"]["artifacts"])]):
        if path.text in seen:
            yield _refused(path, f"Two things are mounted at {path.text}", "Move one of them.")
        seen.add(path.text)


def _dag(template: Field) -> Iterator[Fault]:
    notes = Notes()
    list(in_order(template, notes))
    yield from notes.faults
    tasks = {task["name"].text: task for task in template["dag"]["tasks"]}
    if not tasks:
        yield _refused(template["dag"], "The DAG has no tasks", "Add one under `tasks`.")
    target = template["dag"]["target"]
    for name in target.known_text.split():
        if name not in tasks:
            yield _refused(target, f"No task is named {name!r}", suggest(name, tasks))
    uses_depends = any(task["depends"] for task in tasks.values())
    for name, task in tasks.items():
        for key in ("dependencies", "continueOn") if uses_depends else ():
            if task[key]:
                yield _refused(task[key], f"The DAG has both `depends` and `{key}`", "Say it all with `depends`.")
        for other, result in re.findall(r"([\w-]+)\.(\w+)", task["depends"].known_text):
            if result not in _RESULTS:
                yield _refused(task["depends"], f"A task cannot end as {result!r}", suggest(result, _RESULTS))
            elif result.startswith(("Any", "All")) and other in tasks and not any(tasks[other][key] for key in _LOOPS):
                yield _refused(
                    task["depends"], f"{result} is for a loop, and {other} has none", "Write Succeeded or Failed."
                )
        if name[:1].isdigit() and (uses_depends or task["dependencies"]):
            yield _refused(task["name"], "The name of a task with dependencies starts with a digit", "Rename it.")
        passed = [each["value"] for each in task["arguments"]["parameters"]]
        for value in (*passed, *(each["from"] for each in task["arguments"]["artifacts"])):
            other = value.text.split(".")[1] if value.text.startswith("{{tasks.") else None
            if other is not None and other in tasks and not notes.faults and not waits_for(name, other, tasks):
                problem = f"Task {name} takes a value from {other} and does not wait for it"
                yield _refused(value, problem, f"Make it depend on {other}.")


def _passed_artifacts(arguments: Field) -> Iterator[Fault]:
    yield from _names(arguments["artifacts"], "artifact")
    for artifact in arguments["artifacts"]:
        source = artifact["from"]
        if artifact.entries().keys() <= _NOT_A_LOCATION:
            yield _refused(artifact, "The artifact comes from nowhere", "Give it a `from`, or a location.")
        elif source and not artifact["optional"] and not _MAY_BE_AN_ARTIFACT.search(source.text):
            fix = "Write one such as {{steps.build.outputs.artifacts.binary}}."
            yield Fault(source, f"{source.text} names no artifact, so the step fails.", fix)


def _step(step: Field, workflow: Workflow, among: Templates) -> Iterator[Fault]:
    loops = [key for key in _LOOPS if step[key]]
    if len(loops) > 1:
        yield _refused(step[loops[1]], f"The step has both `{loops[0]}` and `{loops[1]}`", "Keep one.")
    if step["withSequence"]["count"].is_set and step["withSequence"]["end"].is_set:
        yield _refused(step["withSequence"], "The sequence has both `count` and `end`", "Keep one.")
    if step["template"] and step["templateRef"]:
        yield _refused(step["template"], "The step has both `template` and `templateRef`", "Keep one.")
    if step.path[-2:-1] != ("tasks",):
        yield from _hooks(step)
    yield from _names(step["arguments"]["parameters"], "parameter")
    for argument in step["arguments"]["parameters"]:
        if not argument["value"].is_set and not argument["valueFrom"].is_set:
            yield _refused(argument, f"The argument {argument['name'].text} has no value", "Give it a `value`.")
    yield from _passed_artifacts(step["arguments"])

    name = step["templateRef"]["template"] or step["template"]
    if found := workflow.resolve(step, among):
        for kind, each in unsupplied_inputs(found[0], step["arguments"]):
            called = f"Template {name.text}" if name else "The inline template"
            problem = f"{called} needs the {kind} {each['name'].text!r}, and this step does not pass it"
            yield _refused(name or step, problem, "Add it to the step's `arguments`.")
    elif not name.is_open and (owner := workflow.owner(step, among)):
        yield _refused(
            name, f"{owner.spec.source.object} has no template {name.text!r}", suggest(name.text, owner.by_name)
        )
