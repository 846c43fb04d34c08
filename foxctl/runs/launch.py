"""The part of `foxctl run` that needs a cluster: submit, follow, report."""

from urllib.parse import quote

import typer

from components.platform import Platform
from foxcore.errors import InputError
from foxcore.objects.manifest import Manifest
from foxctl.console import EXIT_NO, progress
from foxctl.live.connection import Connection
from foxctl.runs.following import Follower, workflows_path
from foxctl.runs.preflight import deployed_template, require_prerequisites
from foxctl.runs.record import STARTED_BY, whoami
from foxctl.runs.request import RunRequest
from foxctl.runs.status import RunStatus
from foxctl.runs.summary import summary
from foxctl.runs.vetting import unknown_template, vetted, with_template
from foxctl.target import Target, also_takes_sandbox

_EXIT_INTERRUPTED = 130


@also_takes_sandbox
def launch(request: RunRequest, platform: Platform, target: Target, *, wait: bool, flags: str = "") -> None:
    """`flags` make the commands that it suggests reach the same stack."""
    platform = with_template(platform, request.template)
    with target.connect() as connection:
        if changed := _deployed_if_different(request, connection):
            progress(f"warning: The cluster's {changed.name} differs from this project's, and is the one that runs.")
            platform = with_template(platform, changed)
            request = vetted(changed, request.given, platform)
        require_prerequisites(request, platform, connection)
        workflow = request.workflow()
        workflow["metadata"]["annotations"] = {STARTED_BY: whoami()}
        created = connection.request("POST", workflows_path(request.namespace), json=workflow).json()
        run_name = created["metadata"]["name"]
        progress(f"Submitted {run_name}")
        if wait:
            run = follow(Follower(connection, request.namespace, run_name, platform.pools), flags)
            print(*summary(run, platform.settings.workflows.buckets.binaries, simulated=target.simulated), sep="\n")
            if run.phase != "Succeeded":
                raise typer.Exit(EXIT_NO)
        else:
            print(run_name, flush=True)
            progress(_way_back(run_name, flags))


@also_takes_sandbox
def applied_by_hand(name: str, platform: Platform, target: Target) -> Manifest:
    try:
        with target.connect() as connection:
            template = deployed_template(connection, platform.default_namespace, quote(name, safe=""))
    except InputError as error:
        raise InputError(
            f"{unknown_template(name, platform)}\nThe cluster could not be asked for one. {error}"
        ) from error
    if template is None:
        raise InputError(unknown_template(name, platform))
    progress(f"warning: {name} is in the cluster, but not in this project's manifests/.")
    return template


def _deployed_if_different(request: RunRequest, connection: Connection) -> Manifest | None:
    if request.template.kind != "WorkflowTemplate":
        return None
    deployed = deployed_template(connection, request.namespace, request.template.name)
    if deployed is None:
        raise InputError(f"The cluster has no template {request.template.name}. Deploy it first: pulumi up")
    return None if deployed.body.get("spec") == request.spec else deployed


def follow(follower: Follower, flags: str = "") -> RunStatus:
    try:
        return follower.wait()
    except KeyboardInterrupt:
        progress(f"\n{follower.name} goes on without you.\n{_way_back(follower.name, flags)}")
        raise typer.Exit(_EXIT_INTERRUPTED) from None


def _way_back(name: str, flags: str) -> str:
    commands = {"Follow it:": "runs watch", "Its logs:": "runs logs", "Stop it:": "runs stop", "Its results:": "fetch"}
    return "\n".join(f"  {purpose:<12} foxctl {command} {name}{flags}" for purpose, command in commands.items())
