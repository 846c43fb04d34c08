from typing import Annotated

import typer

from foxctl.options import ConfigOption, StackOption, command_app

app = command_app()


@app.command()
def render(
    name: Annotated[
        str | None,
        typer.Argument(
            help="Only this NAME or KIND/NAME. A Helm release gives its values, and a ConfigMap's key its file."
        ),
    ] = None,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """Print the stack's manifests as YAML, with secrets left out."""
    from components.loader import load_platform
    from foxcore.project import Project
    from foxctl.rendering import render_platform

    print(render_platform(load_platform(Project.locate(stack, config)), name), end="")
