"""A stand-in for Argo's controller: walks the steps of one of our templates, and runs each pod on a `Node`."""

import json
import re
import secrets
from dataclasses import dataclass, field

from tests.support.stacks import find


@dataclass
class LocalRun:
    name: str
    pods: list = field(default_factory=list)

    @property
    def ok(self):
        return all(pod.exit_code == 0 for pod in self.pods)

    @property
    def steps(self):
        return [pod.template for pod in self.pods]

    @property
    def log(self):
        return "".join(f"--- {pod.template}\n{pod.log}" for pod in self.pods)

    @property
    def stored(self):
        return [key for pod in self.pods for key in pod.stored]

    def output(self, name):
        return next(pod.outputs[name] for pod in self.pods if name in pod.outputs)


def run_workflow(node, template, parameters=None, after_pod=None):
    """Like `argo submit`, it checks no parameter. `after_pod` is called with each PodResult."""
    spec = find(node.platform, "WorkflowTemplate", template)["spec"]
    run = LocalRun(f"{template}-{''.join(secrets.choice('bcdfghjklm') for _ in range(5))}")
    values = {one["name"]: one["value"] for one in spec["arguments"]["parameters"]} | (parameters or {})
    scope = {"workflow.name": run.name, **{f"workflow.parameters.{name}": value for name, value in values.items()}}
    templates = {one["name"]: one for one in substitute(spec["templates"], scope)}

    def execute(name, inputs):
        """The outputs, or None after a failure."""
        current = substitute(templates[name], {f"inputs.parameters.{key}": value for key, value in inputs.items()})
        if "steps" in current:
            return _walk(current["steps"], execute)
        run.pods.append(result := node.run(current))
        if after_pod:
            after_pod(result)
        return None if result.exit_code else result.outputs

    execute(spec["entrypoint"], {})
    return run


def substitute(value, scope):
    """As Argo does it: in the JSON text, leaving unknown tags alone."""

    def replacement(tag):
        return json.dumps(scope[tag[1]])[1:-1] if tag[1] in scope else tag[0]

    return json.loads(re.sub(r"\{\{\s*([\w.-]+)\s*\}\}", replacement, json.dumps(value)))


def _walk(groups, execute):
    scope = {}
    for group in groups:
        results = [
            (step["name"], execute(step["template"], _arguments(step)))
            for written in substitute(group, scope)
            for step in _expanded(written)
            if _holds(step.get("when"))
        ]
        if any(outputs is None for _, outputs in results):
            return None
        scope |= {f"steps.{name}.outputs.parameters.{key}": one[key] for name, one in results for key in one}
    return {}


def _expanded(step):
    if sequence := step.get("withSequence"):
        start = int(sequence.get("start", 0))
        return [substitute(step, {"item": str(item)}) for item in range(start, start + int(sequence["count"]))]
    return [substitute(step, {"item": str(item)}) for item in step["withItems"]] if "withItems" in step else [step]


def _holds(condition):
    if condition is None:
        return True
    left, operator, right = (word.strip("'\"") for word in condition.split())
    return {"==": left == right, "!=": left != right}[operator]


def _arguments(step):
    return {one["name"]: one["value"] for one in step.get("arguments", {}).get("parameters", [])}
