"""The entry point. Each module of `foxctl.commands` is one command, and is imported only when it is used."""

import pkgutil
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from foxcore.errors import InputError, suggest
from foxctl import commands
from foxctl.console import EXIT_BAD_INPUT
from foxctl.options import DISTRIBUTION


class LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = typer.main.get_command(import_module(f"{commands.__name__}.{cmd_name}").app)
        command.name = cmd_name
        for each in (command, *getattr(command, "commands", {}).values()):
            _hide_types_of_flags(each)
        return command

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types_of_flags(self)
        super().format_help(ctx, formatter)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if args[0] not in names and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"No command is named {args[0]!r}. {suggest(args[0], names)}")
        return super().resolve_command(ctx, args)


def _hide_types_of_flags(command: Any) -> None:
    """Typer would show `--json <bool>`, as if the flag took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""


app = typer.Typer(cls=LazyCommands, no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"foxctl {version(DISTRIBUTION)}")
        raise typer.Exit


@app.callback()
def foxctl(
    _version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Check, preview and operate the foxhunt platform."""


def main() -> None:
    try:
        app(prog_name="foxctl")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _refuse(message: str) -> None:
    from foxcore.objects.secret_words import hidden

    print(f"error: {hidden(message)}", file=sys.stderr)
    sys.exit(EXIT_BAD_INPUT)
