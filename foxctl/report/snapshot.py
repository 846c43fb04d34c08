"""Prints one revision's offline preview for comparison: `python -m foxctl.report.snapshot STACK STACK_FILE`.

With --despite-errors after them, it has the resources that the program would declare if no rule stopped it.

An older commit runs its own copy of this module, so add keys to its output and never change their meaning.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

from foxcore.cost.estimate import estimate_cost
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxcore.project import PROJECT, Project
from foxcore.rules.landings import landings
from foxcore.settings.bag import read_stack_file
from foxctl.console import EXIT_BAD_INPUT
from foxctl.preview.offline import offline_preview
from foxctl.preview.recorder import SECRET, UNKNOWN, Resource, plain
from foxctl.report.change import kind_of
from foxctl.report.fields import SECRET_START
from foxctl.report.picture import picture


def snapshot(project: Project, *, despite_errors: bool = False) -> Json:
    secrets = _stand_in_secrets(project.stack_file)
    preview = offline_preview(project, secrets, despite_errors=despite_errors)
    stack_file = preview.platform.stack_file.file
    files = {(each.kind, each.logical_name): each.origin for each in preview.platform.manifests}
    theirs = {key: origin.file for key, origin in files.items() if origin.lines and origin.file != stack_file}
    return {
        "resources": [
            _comparable(resource) | {"file": theirs.get((kind_of(resource.urn), resource.name))}
            for resource in preview.resources
            if resource.custom
        ],
        "findings": [finding.to_json() for finding in preview.findings],
        "cost": estimate_cost(preview.platform, preview.survey).to_json(),
        "namespace": preview.platform.default_namespace,
        "picture": picture(preview.platform, landings(preview.survey)),
    }


def _stand_in_secrets(stack_file: Path) -> dict[str, str]:
    """Each differs when its ciphertext does, so that a new secret shows in everything that holds it."""
    if not read_stack_file(stack_file).secret_keys:
        return {}
    config = read_yaml(stack_file, PULUMI)[0].data["config"]
    return {
        name: _digest(value)
        for key, value in config.items()
        if ":" not in (name := key.removeprefix(f"{PROJECT}:")) and isinstance(value, dict) and set(value) == {"secure"}
    }


def _comparable(resource: Resource) -> Json:
    sources = {
        key: list(dependencies.urns)
        for key, dependencies in resource.request.propertyDependencies.items()
        if resource.inputs.get(key) == UNKNOWN
    }
    inputs = _with_digests(resource.inputs, plain(resource.request.object, reveal=True))
    return resource.to_json() | {
        "inputs": inputs,
        "provider": resource.provider,
        "takesFrom": sources,
        "aliases": _aliases(resource),
    }


def _aliases(resource: Resource) -> list[str]:
    """The URNs that it would have under each parent that an alias names."""
    parents = [alias.spec.parentUrn for alias in resource.request.aliases if alias.spec.parentUrn]
    named = [alias.urn for alias in resource.request.aliases if alias.urn]
    return [*named, *(f"{'::'.join(urn.split('::')[:3])}${resource.type}::{resource.name}" for urn in parents)]


def _with_digests(masked: Any, revealed: Any) -> Any:
    if isinstance(masked, dict):
        return {key: _with_digests(value, revealed[key]) for key, value in masked.items()}
    if isinstance(masked, list):
        return [_with_digests(*pair) for pair in zip(masked, revealed, strict=True)]
    return f"{SECRET_START} {_digest(revealed)}]" if masked == SECRET else masked


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


if __name__ == "__main__":
    try:
        stack, stack_file, *flags = sys.argv[1:]
        project = Project(Path.cwd(), stack, Path(stack_file))
        print(json.dumps(snapshot(project, despite_errors="--despite-errors" in flags)))
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
