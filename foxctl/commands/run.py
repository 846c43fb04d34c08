"""foxctl run"""

from typing import Annotated

import typer

from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.options import ConfigOption, SandboxOption, StackOption, command_app

app = command_app()


@app.command(add_help_option=False)
def run(
    template: Annotated[str, typer.Argument(metavar="TEMPLATE", help="Such as nsys-test, or one in manifests/.")] = "",
    parameters: Annotated[
        list[str] | None, typer.Option("--parameter", "-p", metavar="NAME=VALUE", help="Set a parameter.")
    ] = None,
    files: Annotated[
        list[str] | None, typer.Option("--from-file", metavar="NAME=FILE", help="Set a parameter to a file's text.")
    ] = None,
    profile: Annotated[bool, typer.Option("--profile", help="Short for -p profile=true.")] = False,
    dry: Annotated[bool, typer.Option("--dry-run", help="Print the whole Workflow, and contact nothing.")] = False,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Print the run's name once it is submitted.")] = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
    explain: Annotated[bool, typer.Option("--help", help="Show this, or the parameters of TEMPLATE.")] = False,
    *,
    context: typer.Context,
) -> None:
    """Check a workflow's parameters, submit it and follow it to its end."""
    if not template:
        if not explain:
            context.fail("Missing argument 'TEMPLATE'.")
        typer.echo(context.get_help())
        return

    from components.loader import load_platform
    from foxctl.runs.request import collect_values, parse_assignment, read_assignment
    from foxctl.runs.usage import flags_for, usage
    from foxctl.runs.vetting import templates_of, unknown_template, vetted
    from foxctl.yaml_writer import dump_yaml

    values = collect_values(
        [
            *(parse_assignment(text, "-p") for text in parameters or []),
            *map(read_assignment, files or []),
            *([("profile", "true")] if profile else []),
        ]
    )
    platform = load_platform(Project.locate(stack, config))
    known = templates_of(platform).get(template)
    if known is None and (explain or dry):
        raise InputError(unknown_template(template, platform))
    if known and explain:
        print(usage(known))
        return
    request = vetted(known, values, platform) if known else None
    if request and dry:
        print(dump_yaml(request.resolved_workflow()), end="")
        return

    # Only now, so that a run that is refused has not waited for the Kubernetes client to load.
    from foxctl.runs.launch import applied_by_hand, launch
    from foxctl.target import Target

    target = Target.of(sandbox=sandbox)
    request = request or vetted(applied_by_hand(template, platform, target), values, platform)
    launch(request, platform, target, wait=not no_wait, flags=flags_for(stack, config, sandbox=sandbox))
