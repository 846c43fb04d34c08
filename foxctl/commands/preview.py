import json

import typer

from foxctl.console import EXIT_NO
from foxctl.options import ConfigOption, JsonOption, StackOption, StrictOption, command_app

app = command_app()


@app.command()
def preview(
    stack: StackOption = "prod", config: ConfigOption = None, as_json: JsonOption = False, strict: StrictOption = False
) -> None:
    """Show what the stack creates, where each pod lands and what it costs. Needs no account."""
    from foxcore.project import Project
    from foxctl.preview.offline import offline_preview
    from foxctl.preview.view import preview_json, print_preview

    project = Project.locate(stack, config)
    result = offline_preview(project)
    if as_json:
        print(json.dumps(preview_json(result), indent=2))
    else:
        print_preview(result, project.stack)
    if any(strict or finding.is_error for finding in result.findings):
        raise typer.Exit(EXIT_NO)
