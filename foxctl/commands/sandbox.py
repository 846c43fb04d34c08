from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.console import EXIT_NO, progress
from foxctl.options import ConfigOption, JsonOption, StackOption, command_app

if TYPE_CHECKING:
    from foxctl.sandbox.sandbox import Sandbox

app = command_app()
ArgoOption = Annotated[bool, typer.Option("--argo", help="Include Argo's real controller and its full CRDs.")]


class Scenario(StrEnum):
    INCIDENT = "incident"


class Loss(StrEnum):
    DISK = "disk"
    ZONE = "zone"
    CLUSTER = "cluster"


@app.callback(no_args_is_help=True)
def sandbox() -> None:
    """The real Pulumi engine and a real control plane on this machine, with a simulated Scaleway."""


@app.command()
def up(
    stack: StackOption = "prod",
    config: ConfigOption = None,
    argo: ArgoOption = False,
    scenario: Annotated[
        Scenario | None, typer.Option(help="Build this cluster by hand, in place of the stack.")
    ] = None,
) -> None:
    """Start the sandbox, and run a real `pulumi up` against it."""
    from foxctl.sandbox import deploy

    with _current() as current:
        if scenario:
            deploy.up_incident(current, with_argo=argo)
        else:
            deploy.up(current, Project.locate(stack, config), with_argo=argo)
    status()


@app.command()
def preview(
    stack: StackOption = "prod",
    config: ConfigOption = None,
    as_json: JsonOption = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show each changed field.")] = False,
) -> None:
    """Run a real `pulumi preview` against the sandbox."""
    from foxctl.sandbox import deploy

    flags = [flag for flag, wanted in {"--json": as_json, "--diff": diff}.items() if wanted]
    with _current() as current:
        deploy.preview(current, Project.locate(stack, config), *flags)


@app.command()
def status() -> None:
    """Show the pools, nodes, claims and pods with their zones. Exit 1 if no sandbox is running."""
    from foxctl.sandbox.sandbox import SERVERS
    from foxctl.sandbox.status import print_status

    with _current() as current:
        if missing := current.missing_servers():
            lost = f"The sandbox has lost its {', '.join(missing)}: see {current.state.logs}."
            print("No sandbox is running." if len(missing) == len(SERVERS) else lost)
            print("Start it: foxctl sandbox up")
            raise typer.Exit(EXIT_NO)
        print_status(current)


@app.command()
def lose(
    what: Annotated[Loss, typer.Argument(help="`cluster` takes every disk and Pulumi's state with it.")],
    name: Annotated[str | None, typer.Argument(help="The claim whose disk is lost, or the zone.")] = None,
) -> None:
    """Lose a disk, a zone or the cluster, to rehearse the way back."""
    from foxctl.sandbox import deploy, disasters

    if (name is None) != (what is Loss.CLUSTER):
        raise InputError("Say what to lose: `disk CLAIM`, `zone ZONE` or `cluster`.")
    named = {Loss.DISK: disasters.lose_disk, Loss.ZONE: disasters.lose_zone}
    with _current() as current:
        deploy.strike(current, (lambda each: named[what](each, name)) if name is not None else disasters.lose_cluster)
    progress(
        f"The sandbox has lost its {what}{f' ({name})' if name else ''}. The way back is in docs/operate/recovery.md."
    )


@app.command()
def down() -> None:
    """End every process of the sandbox, and remove its files. The installed tools stay."""
    with _current() as current:
        existed = current.state.folder.exists()
        current.down()
    progress("The sandbox is down." if existed else "No sandbox is running.")


@app.command()
def install(argo: ArgoOption = False) -> None:
    """Install the sandbox's tools now, and not on first use."""
    from foxctl.sandbox.toolchain.cache import cache_dir
    from foxctl.sandbox.toolchain.tools import BACKUP_PROGRAMS, install_tools, tool

    with _current():
        install_tools(argo=argo)
        for name in BACKUP_PROGRAMS:
            tool(name)
    progress(f"The sandbox's tools are in {cache_dir()}")


@contextmanager
def _current() -> Iterator["Sandbox"]:
    from foxctl.sandbox.deploy import FailedError
    from foxctl.sandbox.sandbox import Sandbox
    from foxctl.sandbox.state import SandboxState

    try:
        yield Sandbox(SandboxState.current())
    except FailedError:
        raise typer.Exit(EXIT_NO) from None
