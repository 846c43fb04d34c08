"""foxctl restore"""

from pathlib import Path
from typing import Annotated

import typer

from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.console import EXIT_NO, progress
from foxctl.options import ConfigOption, SandboxOption, StackOption, command_app

app = command_app()


@app.command()
def restore(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="A bucket or a claim.")] = None,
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
    everything: Annotated[bool, typer.Option("--all", help="Every bucket and claim, in place of NAME.")] = False,
    buckets: Annotated[bool, typer.Option("--buckets", help="Every bucket, in place of NAME.")] = False,
) -> None:
    """Bring back what a bucket or claim lacks, and verify it. Exit 1 if it fails, or if a file that differs is kept."""
    from foxctl.backup.actions import Restore, StackBackup
    from foxctl.backup.cluster import ClusterBackup
    from foxctl.backup.snapshots import is_id, parse_time
    from foxctl.target import Target

    if bool(name) + everything + buckets != 1:
        raise InputError("Say what to restore, in one way: a bucket's or a claim's name, --buckets or --all.")
    if only and not name:
        raise InputError("--only needs the name of one bucket or claim.")
    if at is not None and not is_id(at):
        parse_time(at)
    elif at and not name:
        raise InputError("A snapshot's id is that of one bucket or claim. Name that one, or give --at a time.")
    backup = StackBackup(Project.locate(stack, config), Target.of(sandbox=sandbox))

    def restored(source: str, folder: Path | None) -> bool:
        request = Restore(source, at, only, overwrite)
        snapshot, status = backup.restore_to(folder, request) if folder else ClusterBackup(backup).restore(request)
        if not status:
            part = f"{only} of " if only else ""
            print(f"Restored and verified {part}{snapshot.source}, from the snapshot {snapshot}.")
        return not status

    if name:
        raise typer.Exit(0 if restored(name, to) else EXIT_NO)
    failed = []
    for source in backup.restorable("bucket/" if buckets else ""):
        try:
            failed += [] if restored(source, to and to / source) else [source]
        except InputError as error:  # In a disaster, one source must not hold up the others.
            progress(f"error: {error}")
            failed.append(source)
    if failed:
        progress(f"Not restored in full: {', '.join(failed)}")
        raise typer.Exit(EXIT_NO)
