import json

import typer

from foxcore.errors import InputError
from foxctl.console import EXIT_NO
from foxctl.options import JsonOption, SandboxOption, StackOption, command_app

app = command_app()


@app.command()
def drift(stack: StackOption = "prod", sandbox: SandboxOption = False, as_json: JsonOption = False) -> None:
    """Name what was changed or deleted behind Pulumi's back. Changes nothing."""
    from foxcore.project import Project
    from foxctl.doctor.gather import gather_lost_claims
    from foxctl.doctor.view import print_steps
    from foxctl.report.drift import BLIND_SPOTS, find_drift
    from foxctl.target import Target

    project, target = Project.locate(stack), Target.of(sandbox=sandbox)
    found, claims = find_drift(project, target), gather_lost_claims(project, target)
    if as_json:
        lists = {"drift": [each.to_json() for each in found], "findings": [each.to_json() for each in claims.findings]}
        print(json.dumps(lists, indent=2))
    else:
        print_steps(claims.findings)
        verdict = [] if found or claims.findings or claims.failure else ["No drift."]
        print(*found, *verdict, BLIND_SPOTS, sep="\n")
    if claims.failure:
        raise InputError(f"Whether each claim still has its disk is unknown. {claims.failure}")
    if found or claims.findings:
        raise typer.Exit(EXIT_NO)
