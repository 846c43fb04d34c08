"""foxctl restore"""

from pathlib import Path
from typing import Annotated

import typer

from foxcore.project import Project
from foxctl.console import EXIT_NO
from foxctl.options import ConfigOption, SandboxOption, StackOption, command_app

app = command_app()


@app.command()
def restore(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A bucket or a claim.")],
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="The last snapshot up to this time in UTC, or one by its id.")
    ] = None,
    only: Annotated[str | None, typer.Option(metavar="PATH", help="Only this file, object or folder.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that differ from the snapshot.")
    ] = False,
    to: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Restore to this machine, with no cluster.")] = None,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """Bring back what a bucket or claim lacks, and verify it. Exit 1 if it fails, or if a file that differs is kept."""
    from foxctl.backup.actions import Restore, StackBackup
    from foxctl.target import Target

    backup = StackBackup(Project.locate(stack, config), Target.of(sandbox=sandbox))
    request = Restore(name, at, only, overwrite)
    if to:
        snapshot, status = backup.restore_to(to, request)
    else:
        from foxctl.backup.cluster import ClusterBackup

        snapshot, status = ClusterBackup(backup).restore(request)
    if status:
        raise typer.Exit(EXIT_NO)
    print(f"Restored and verified {f'{only} of ' if only else ''}{snapshot.source}, from the snapshot {snapshot}.")
