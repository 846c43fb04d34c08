"""The entry point. Each module of `foxctl.commands` is one command, and is imported only when it is used."""

import pkgutil
import sys
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from components.errors import InputError
from foxctl import commands
from foxctl.console import EXIT_BAD_INPUT


class LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = typer.main.get_command(import_module(f"{commands.__name__}.{cmd_name}").app)
        command.name = cmd_name
        return command


app = typer.Typer(cls=LazyCommands, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def foxctl() -> None:
    """Check, preview and operate the foxhunt platform."""


def main() -> None:
    try:
        app(prog_name="foxctl")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
