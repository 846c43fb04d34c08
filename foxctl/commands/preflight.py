from typing import Annotated

import typer

from foxcore.errors import InputError
from foxctl.options import ConfigOption, JsonOption, SandboxOption, StackOption, command_app

app = command_app()

Strict = Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too, or on what the key may not read.")]
SIMULATED = "Scaleway is simulated: its stock and dates are made up, and its quotas are the documented defaults."


@app.command()
def preflight(
    stack: StackOption = "prod",
    config: ConfigOption = None,
    sandbox: SandboxOption = False,
    as_json: JsonOption = False,
    strict: Strict = False,
) -> None:
    """Ask Scaleway whether the stack can be built now: the key, stock, quota, versions and prices. Changes nothing."""
    from components.loader import load_platform
    from foxcore.project import Project
    from foxctl.checklist import exit_code, print_checklist
    from foxctl.live.scaleway import NO_KEYS
    from foxctl.preflight.checks import merged, run_checks, unanswered, unknowable
    from foxctl.preflight.inquiry import Inquiry
    from foxctl.target import Target

    platform, target = load_platform(Project.locate(stack, config)), Target.of(sandbox=sandbox)
    with target.scaleway() as client:
        if client is None:
            raise InputError(f"Scaleway cannot be asked: {NO_KEYS}. To try this with no account, pass --sandbox.")
        inquiry = Inquiry(platform, client)
        asked = run_checks(inquiry)
        items = [*asked, *unknowable(inquiry)]
    print_checklist(items if as_json else merged(items), [SIMULATED] if target.simulated else [], as_json=as_json)
    if not exit_code(asked) and (reason := unanswered(inquiry)):
        raise InputError(f"Whether the stack can be built is not known. {reason}")
    raise typer.Exit(exit_code(asked, strict=strict))
