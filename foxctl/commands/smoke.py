"""foxctl smoke"""

import math
from typing import Annotated

import typer

from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.options import ConfigOption, JsonOption, SandboxOption, StackOption, command_app

app = command_app()
_MOST_MINUTES = 240


@app.command()
def smoke(
    pools: Annotated[list[str] | None, typer.Option("--pool", metavar="NAME", help="Try only this pool.")] = None,
    timeout: Annotated[float, typer.Option(metavar="MINUTES", help="Give up on what is not done by then.")] = 30,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the cost without being asked.")] = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
    sandbox: SandboxOption = False,
    as_json: JsonOption = False,
) -> None:
    """Try what only a real cluster can tell: waking pools, volumes, GPUs, images and MinIO. Asks before it spends."""
    from components.loader import load_platform
    from foxctl.smoke.plan import chosen_pools
    from foxctl.smoke.session import smoke_test
    from foxctl.target import Target

    if not 0 < timeout <= _MOST_MINUTES:
        raise InputError(f"--timeout must be above 0 and at most {_MOST_MINUTES} minutes.")
    platform = load_platform(Project.locate(stack, config))
    chosen, seconds = chosen_pools(platform, pools or ()), math.ceil(timeout * 60)
    target = Target.of(sandbox=sandbox)
    raise typer.Exit(smoke_test(platform, chosen, target, seconds, yes=yes, as_json=as_json))
