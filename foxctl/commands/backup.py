"""foxctl backup"""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.console import EXIT_NO, progress
from foxctl.options import ConfigOption, JsonOption, SandboxOption, StackOption, command_app

if TYPE_CHECKING:
    from foxctl.backup.actions import StackBackup

app = command_app()


@app.callback(no_args_is_help=True)
def backup() -> None:
    """List the encrypted backup's snapshots, or take one now."""


@app.command("list")
def list_snapshots(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Only this bucket or claim.")] = None,
    as_json: JsonOption = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """List the snapshots. It needs no cluster."""
    from foxctl.backup.snapshots import source_named

    stack_backup = _backup_of(Project.locate(stack, config), sandbox)
    snapshots = stack_backup.repository().snapshots()
    held = {snapshot.source for snapshot in snapshots}
    known = {*held, *stack_backup.sources}
    wanted = {source_named(name, known, "The backup has")} if name else known
    shown = sorted((each for each in snapshots if each.source in wanted), key=lambda each: each.source)
    if as_json:
        print(json.dumps({"snapshots": [each.to_json() for each in shown], "lacking": sorted(wanted - held)}, indent=2))
        return
    width = max(map(len, wanted), default=0)
    for each in shown:
        remarks = f", generation {each.generation}" * (each.generation > 1) + ", incomplete" * (not each.is_complete)
        print(f"{each.source:{width}}  {each.id[:8]}  {each.when}  {each.content}{remarks}")
    for source in sorted(wanted - held):
        print(f"{source:{width}}  has no snapshot yet")


@app.command()
def now(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Only these buckets or claims.")] = None,
    drill: Annotated[bool, typer.Option("--drill", help="Run the drill, in place of a backup.")] = False,
    allow_empty: Annotated[bool, typer.Option("--allow-empty", help="Accept that NAME was emptied.")] = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """Back up in the cluster now, and wait for the end. Exit 1 if anything fails."""
    from foxctl.backup.cluster import ClusterBackup

    if allow_empty and (drill or not names):
        raise InputError("--allow-empty is for a backup, and needs the name of what was emptied.")
    cluster = ClusterBackup(_backup_of(Project.locate(stack, config), sandbox))
    if not (cluster.drill(names or ()) if drill else cluster.back_up(names or (), allow_empty=allow_empty)):
        raise typer.Exit(EXIT_NO)
    print("The drill passed." if drill else "Backed up.")


@app.command()
def undelete(
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="By default, an hour before the repository's config went.")
    ] = None,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """Bring a wiped repository back from its bucket's old versions. It needs no cluster."""
    from foxctl.backup.snapshots import parse_time

    start = parse_time(since) if since else None
    repository = _backup_of(Project.locate(stack, config), sandbox).repository()
    progress(f"Looking for deleted files in {repository}")
    count = repository.undelete(start)
    print(
        f"Brought back {count} files. Snapshots: {len(repository.snapshots())}. Prove them: foxctl backup now --drill"
    )


def _backup_of(project: Project, sandbox: bool) -> "StackBackup":
    from foxctl.backup.actions import StackBackup
    from foxctl.target import Target

    return StackBackup(project, Target.of(sandbox=sandbox))
