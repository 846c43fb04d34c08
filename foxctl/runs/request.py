"""A template and the values to run it with: checked as text, and turned into a Workflow."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from components.workflows.gds.scripts.worker_env import parse_env, quoted_env
from components.workflows.shared.template import ARGO_API, ENV_FILES, PATTERNS
from foxcore.documents.text_file import TextFile
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json, Manifest, without_empty
from foxcore.project import NAMESPACE

TEMPLATE_KINDS = ("WorkflowTemplate", "ClusterWorkflowTemplate")

_PARAMETER = re.compile(r"\{\{\s*workflow\.parameters\.([\w-]+)\s*\}\}")
_MAX_VALUE_BYTES = 32 * 1024


def parse_assignment(text: str, option: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise InputError(f"{option} takes NAME=VALUE, not {text!r}.")
    return name, value


def read_assignment(text: str) -> tuple[str, str]:
    name, path = parse_assignment(text, "--from-file")
    file = TextFile.read(Path(path))
    if not file.text.strip():
        raise InputError(f"{file.name} is empty. If an empty value is what you mean, give -p {name}=")
    return name, file.text


def collect_values(assignments: Iterable[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in assignments:
        if values.setdefault(name, value) != value:
            raise InputError(f"The parameter {name} is given twice, as {values[name]!r} and as {value!r}.")
        if "{{" in value:
            raise InputError(f"The parameter {name} holds '{{{{', which Argo would take for an expression.")
        if any(unicodedata.category(letter) in ("Cc", "Cs") and letter not in "\t\r\n" for letter in value):
            raise InputError(f"The parameter {name} holds a control character, or is not UTF-8.")
        if len(value.encode()) > _MAX_VALUE_BYTES:
            raise InputError(f"The parameter {name} is longer than {_MAX_VALUE_BYTES // 1024} KiB.")
    return values


@dataclass(frozen=True)
class RunRequest:
    template: Manifest
    given: Mapping[str, str]
    default_namespace: str = NAMESPACE
    """Where a template that belongs to the whole cluster is run."""

    @property
    def namespace(self) -> str:
        return self.template.namespace or self.default_namespace

    @property
    def spec(self) -> Json:
        return self.template.body.get("spec") or {}

    @property
    def parameters(self) -> dict[str, Json]:
        """Argo also hands the workflow's arguments to the inputs of its entry point."""
        entries = [one for one in self.spec.get("templates") or [] if one.get("name") == self.spec.get("entrypoint")]
        lists = [*(entry.get("inputs") for entry in entries), self.spec.get("arguments")]
        return {one["name"]: one for holder in lists for one in (holder or {}).get("parameters") or []}

    @property
    def values(self) -> dict[str, str]:
        defaults = {name: one.get("value", one.get("default")) for name, one in self.parameters.items()}
        return {**{name: _text(value) for name, value in defaults.items() if value is not None}, **self.given}

    def annotation(self, key: str) -> Any:
        text = (self.template.body["metadata"].get("annotations") or {}).get(key)
        try:
            return json.loads(text) if text else None
        except (TypeError, ValueError) as error:
            raise InputError(f"The annotation {key} of {self.template} is not JSON: {error}") from None

    def refuse_bad_parameters(self) -> None:
        known, patterns = self.parameters, self.annotation(PATTERNS) or {}
        problems = [
            f"{self.template.name} has no parameter {name!r}. {suggest(name, known)}"
            for name in self.given
            if name not in known
        ]
        problems += [
            f"{self.template.name} needs a value for {name}: -p {name}=VALUE"
            for name, parameter in known.items()
            if name not in self.values and "valueFrom" not in parameter
        ]
        problems += [
            f"{name} cannot be {value!r}. {known[name].get('description') or f'It must match {patterns[name]}'}"
            for name, value in self.given.items()
            if name in known and name in patterns and not re.fullmatch(patterns[name], value)
        ]
        if not self.spec.get("entrypoint"):
            problems.append(f"{self.template} has no entrypoint: it only holds steps for other templates.")
        if problems:
            raise InputError("\n".join(problems))

    def with_env_files_parsed(self) -> Self:
        given = dict(self.given)
        for name in given.keys() & set(self.annotation(ENV_FILES) or []):
            try:
                given[name] = quoted_env(parse_env(given[name]))
            except ValueError as error:
                raise InputError(f"{name}: {error}") from None
        return replace(self, given=given)

    def refuse_values_outside_enums(self) -> None:
        for name, value in self.given.items():
            choices = [_text(choice) for choice in self.parameters[name].get("enum") or []]
            if choices and value not in choices:
                raise InputError(f"{name} cannot be {value!r}. Choose from: {', '.join(choices)}.")

    def resolved_workflow(self) -> Json:
        """The whole Workflow, with the values written in wherever the template uses them."""
        arguments = self.spec.get("arguments") or {}
        parameters = {one["name"]: one for one in arguments.get("parameters") or []}
        parameters |= {name: {"name": name, "value": value} for name, value in self.values.items()}
        spec = {**self.spec, "arguments": without_empty({**arguments, "parameters": list(parameters.values())})}
        return self._workflow(_substituted(without_empty(spec), self.values))

    def workflow(self) -> Json:
        """What is submitted: a reference to the deployed template, and the values."""
        reference = {"name": self.template.name, "clusterScope": self.template.kind != "WorkflowTemplate" or None}
        arguments = without_empty(
            {"parameters": [{"name": name, "value": value} for name, value in self.given.items()]}
        )
        return self._workflow(without_empty({"workflowTemplateRef": without_empty(reference), "arguments": arguments}))

    def _workflow(self, spec: Json) -> Json:
        metadata = {"generateName": f"{self.template.name}-", "namespace": self.namespace}
        return {"apiVersion": ARGO_API, "kind": "Workflow", "metadata": metadata, "spec": spec}


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _substituted(value: Any, values: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {_substituted(key, values): _substituted(item, values) for key, item in value.items()}
    if isinstance(value, list):
        return [_substituted(item, values) for item in value]
    return _PARAMETER.sub(lambda tag: values.get(tag[1], tag[0]), value) if isinstance(value, str) else value
