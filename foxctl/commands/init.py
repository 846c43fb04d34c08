import shlex
from pathlib import Path
from typing import Annotated

import typer

from foxctl.console import progress
from foxctl.options import command_app

app = command_app()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to make the project.")],
    zone: Annotated[
        str | None, typer.Option(help="A zone that offers L40S GPUs; by default, the one in Paris.")
    ] = None,
    requirement: Annotated[
        str | None, typer.Option(help="How the project installs foxhunt; by default, as this foxctl was installed.")
    ] = None,
) -> None:
    """Make a small project that uses the installed package."""
    from foxctl.init.project import create_project

    for name in create_project(folder, zone, requirement):
        print(folder / name)
    if "file:" in (folder / "requirements.txt").read_text():
        progress(
            "warning: requirements.txt names a path on this machine, which the pipeline cannot reach. "
            "Before you push, change it to git+URL@COMMIT."
        )
    print(f"\nNext: cd {shlex.quote(str(folder))} && foxctl preview")
