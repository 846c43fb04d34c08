from typing import Annotated

import typer

from foxcore.project import Project
from foxctl.options import command_app

app = command_app()


@app.callback(no_args_is_help=True)
def stack() -> None:
    """Keep more than one stack in the project."""


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as staging.")],
    source: Annotated[str, typer.Option("--from", metavar="NAME", help="The stack whose settings it takes.")] = "prod",
) -> None:
    """Write Pulumi.NAME.yaml: another stack's settings under new names, without its secrets, import ids and disks."""
    from foxcore.documents.text_file import display_name
    from foxctl.init.stack import create_stack

    made = create_stack(Project.locate(source), name)
    print(display_name(made.project.stack_file))
    for setting, value in made.renamed.items():
        print(f"  {setting}: {value}")
    if made.left_out:
        print(f"Left out: {', '.join(made.left_out)}")
    print("\nNext:")
    if made.settings.charts:
        print(f"  foxctl charts lock --stack {name}")
    print(f"  foxctl preview --stack {name}  # Lists the secrets to set.\n  pulumi stack init {name}")
