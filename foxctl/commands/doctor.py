from functools import partial
from typing import Annotated

import typer

from foxcore.errors import InputError
from foxctl.console import EXIT_NO
from foxctl.options import ConfigOption, JsonOption, SandboxOption, StackOption, command_app

app = command_app()


@app.command()
def doctor(
    move: Annotated[str | None, typer.Option(metavar="POOL", help="Plan this pool's move to the pool --to.")] = None,
    to: Annotated[str | None, typer.Option(metavar="POOL", help="Its successor, which need not exist yet.")] = None,
    node_type: Annotated[str | None, typer.Option(metavar="TYPE", help="The successor's node type.")] = None,
    can_drain: Annotated[
        str | None, typer.Option(metavar="POOL", help="Only check that each pod on this pool has somewhere to go.")
    ] = None,
    leave: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A pool or claim that is in another zone on purpose.")
    ] = None,
    stack: StackOption = "prod",
    config: ConfigOption = None,
    sandbox: SandboxOption = False,
    as_json: JsonOption = False,
) -> None:
    """Compare the live cluster with the stack, and print the commands that fix it. Changes nothing."""
    from foxcore.project import Project
    from foxctl.doctor.examine import examine, examine_drain
    from foxctl.doctor.gather import gather_report
    from foxctl.doctor.pool_move import Move
    from foxctl.doctor.view import print_json, print_report
    from foxctl.target import Target

    if (move or to or node_type) and not (move and to):
        raise InputError("A move needs both --move POOL and --to NEW_POOL.")
    wanted = Move(move, to, node_type) if move and to else None
    checks = partial(examine_drain, pool=can_drain) if can_drain else partial(examine, move=wanted)
    report = gather_report(Project.locate(stack, config), checks, Target.of(sandbox=sandbox), leave=leave or ())
    if report.findings or not report.failure:
        (print_json if as_json else print_report)(report)
    if report.failure:
        raise report.failure
    if any(finding.severity == "error" for finding in report.findings):
        raise typer.Exit(EXIT_NO)
