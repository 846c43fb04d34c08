"""What `foxctl run TEMPLATE --help` says, and the flags of the commands that a run suggests."""

import shlex
import textwrap
from collections.abc import Iterator
from pathlib import Path

from components.workflows.shared.template import DESCRIPTION, PATTERNS
from foxcore.objects.manifest import Manifest, map_at
from foxctl.runs.request import RunRequest
from foxctl.runs.vetting import well_formed
from foxctl.tables import printable

_INDENT = " " * 6


def usage(template: Manifest) -> str:
    description = map_at(template.body, "metadata", "annotations").get(DESCRIPTION)
    with well_formed(template):
        parameters = list(_parameters(RunRequest(template, {})))
    paragraphs = [
        [f"Usage: foxctl run {template.name} [-p NAME=VALUE]... [OPTIONS]"],
        textwrap.wrap(str(description or ""), 100),
        ["Parameters:", *parameters] if parameters else ["It has no parameters."],
        ["For the options: foxctl run --help"],
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines)


def _parameters(request: RunRequest) -> Iterator[str]:
    defaults, patterns = request.values, request.annotation(PATTERNS) or {}
    for name, parameter in request.parameters.items():
        if name in defaults:
            yield f"  {name}={shlex.quote(defaults[name])}"
        else:
            yield f"  {name} ({'read from the cluster' if 'valueFrom' in parameter else 'required'})"
        said = parameter.get("description") or (f"It must match {patterns[name]}" if name in patterns else "")
        choices = [str(choice) for choice in parameter.get("enum") or []]
        if not all(choice in said for choice in choices):
            said += f" One of: {', '.join(choices)}."
        yield from textwrap.wrap(said.strip(), 100, initial_indent=_INDENT, subsequent_indent=_INDENT)


def flags_for(stack: str, config: Path | None, *, sandbox: bool) -> str:
    words = ["--config", str(config)] if config else ["--stack", stack] if stack != "prod" else []
    return "".join(f" {shlex.quote(word)}" for word in words + ["--sandbox"] * sandbox)
