import json

import typer

from foxctl.console import EXIT_NO
from foxctl.options import JsonOption, SandboxOption, StackOption, command_app

app = command_app()


@app.command()
def drift(stack: StackOption = "prod", sandbox: SandboxOption = False, as_json: JsonOption = False) -> None:
    """Name what was changed or deleted behind Pulumi's back. Changes nothing."""
    from foxcore.project import Project
    from foxctl.report.drift import BLIND_SPOTS, find_drift
    from foxctl.target import Target

    found = find_drift(Project.locate(stack), Target.of(sandbox=sandbox))
    if as_json:
        print(json.dumps({"drift": [each.to_json() for each in found]}, indent=2))
    else:
        print("\n".join(map(str, found)) or "No drift.", BLIND_SPOTS, sep="\n")
    if found:
        raise typer.Exit(EXIT_NO)
