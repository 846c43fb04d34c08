"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DISTRIBUTION = "foxhunt-infra"

StackOption = Annotated[str, typer.Option("--stack", metavar="NAME", help="Read Pulumi.NAME.yaml.")]
ConfigOption = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="Read this stack file instead.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
StrictOption = Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")]
SandboxOption = Annotated[bool, typer.Option("--sandbox", help="Use the sandbox, not a real cluster or account.")]


def command_app() -> typer.Typer:
    """The `app` of a module in `foxctl.commands`."""
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False)
