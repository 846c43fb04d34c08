"""foxctl fetch"""

from pathlib import Path
from typing import Annotated

import typer

from foxcore.project import Project
from foxctl.console import progress
from foxctl.options import ConfigOption, SandboxOption, StackOption, command_app
from foxctl.words import counted

app = command_app()


@app.command()
def fetch(
    wanted: Annotated[
        str, typer.Argument(metavar="RUN|COMMIT", help="A run's name, a commit's id or s3://bucket/key.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Files go to DIR/BUCKET/KEY.")] = Path("results"),
    only_list: Annotated[bool, typer.Option("--list", help="List the files, and download nothing.")] = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """Download the results of a run or of a commit from MinIO."""
    from rich.filesize import decimal

    from components.loader import load_platform
    from foxctl.results.search import find_results
    from foxctl.results.store import open_store
    from foxctl.target import Target

    platform = load_platform(Project.locate(stack, config))
    with Target.of(sandbox=sandbox).connect() as connection, open_store(connection, platform.site) as store:
        files = find_results(wanted, platform, store)
        progress(f"{counted(len(files), 'file')}, {decimal(sum(file.size for file in files))}")
        for file in files:
            if only_list:
                print(f"{decimal(file.size):>10}  {file}")
            else:
                path = file.path_in(out)
                store.download(file, path)
                print(path, flush=True)
