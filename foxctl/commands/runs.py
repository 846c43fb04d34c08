"""foxctl runs"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foxcore.project import Project
from foxctl.console import EXIT_NO, progress
from foxctl.options import ConfigOption, JsonOption, SandboxOption, StackOption, command_app

if TYPE_CHECKING:
    from components.platform import Platform
    from foxctl.live.connection import Connection
    from foxctl.runs.status import RunStatus

app = command_app()

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A name from foxctl runs list.")]


@app.callback(no_args_is_help=True)
def runs() -> None:
    """List the cluster's runs, follow one, read its logs or stop it."""


@app.command("list")
def list_runs(
    as_json: JsonOption = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """List the runs, the newest first, with what each has cost so far."""
    from foxctl.runs.record import all_runs, priced, print_runs, record

    with _cluster(stack, config, sandbox) as (connection, platform):
        found = priced(all_runs(connection, platform), connection, platform)
    if as_json:
        print(json.dumps([record(run, cost, platform) for run, cost in found], indent=2))
    elif found:
        print_runs(found)
    else:
        progress("There are no runs. Start one: foxctl run TEMPLATE")


@app.command()
def watch(
    name: RunArgument,
    as_json: JsonOption = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """Follow a run to its end, as foxctl run does. Exit 1 unless it succeeds."""
    from foxctl.runs.following import Follower
    from foxctl.runs.launch import follow
    from foxctl.runs.record import find_run
    from foxctl.runs.usage import flags_for

    with _cluster(stack, config, sandbox) as (connection, platform):
        follower = Follower(connection, find_run(name, connection, platform).namespace, name, platform.pools)
        run = follow(follower, flags_for(stack, config, sandbox=sandbox))
        _print_end(run, connection, platform, as_json=as_json, simulated=sandbox)
    if run.phase != "Succeeded":
        raise typer.Exit(EXIT_NO)


@app.command()
def logs(
    name: RunArgument,
    step: Annotated[str | None, typer.Argument(metavar="STEP", help="Only this step, such as train.")] = None,
    as_json: JsonOption = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """Print what a run's steps have logged so far, also once their pods are gone."""
    from foxctl.results.run_logs import logs_of
    from foxctl.runs.logs import prefix_of
    from foxctl.runs.record import find_run

    with _cluster(stack, config, sandbox) as (connection, platform):
        found = logs_of(find_run(name, connection, platform), step, connection, platform.site)
        if as_json:
            print(json.dumps([log._asdict() for log in found], indent=2))
            return
        for log in found:
            for line in log.text.splitlines():
                print(f"{prefix_of(log.step, log.container)} | {line}")


@app.command()
def stop(
    name: RunArgument,
    as_json: JsonOption = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """End a run, and wait while it stores its results and runs its exit handler."""
    from foxctl.runs.record import find_run
    from foxctl.runs.status import FINISHED
    from foxctl.runs.stopping import Stopper

    with _cluster(stack, config, sandbox) as (connection, platform):
        run = find_run(name, connection, platform)
        if run.phase in FINISHED:
            progress(f"{name} has ended already.")
        else:
            progress(f"Stopping {name}")
            run = Stopper(connection, run.namespace, name, platform.pools).wait()
        _print_end(run, connection, platform, as_json=as_json, simulated=sandbox)


@contextmanager
def _cluster(stack: str, config: Path | None, sandbox: bool) -> Iterator[tuple["Connection", "Platform"]]:
    from components.loader import load_platform
    from foxctl.target import Target

    platform = load_platform(Project.locate(stack, config))
    with Target.of(sandbox=sandbox).connect() as connection:
        yield connection, platform


def _print_end(
    run: "RunStatus", connection: "Connection", platform: "Platform", *, as_json: bool, simulated: bool
) -> None:
    from foxctl.runs.record import priced, record
    from foxctl.runs.summary import summary

    if as_json:
        [(_, cost)] = priced([run], connection, platform)
        print(json.dumps(record(run, cost, platform), indent=2))
    else:
        print(*summary(run, platform.settings.workflows.buckets.binaries, simulated=simulated), sep="\n")
