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
from foxctl.runs.request import RunRequest
from foxctl.runs.status import RunStatus
from foxctl.runs.summary import summary
from foxctl.runs.vetting import unknown_template, vetted, with_template
from foxctl.target import Target, also_takes_sandbox

_EXIT_INTERRUPTED = 130


@also_takes_sandbox
def launch(request: RunRequest, platform: Platform, target: Target, *, wait: bool) -> None:
    platform = with_template(platform, request.template)
    with target.connect() as connection:
        if changed := _deployed_if_different(request, connection):
            progress(f"warning: The cluster's {changed.name} differs from this project's, and is the one that runs.")
            platform = with_template(platform, changed)
            request = vetted(changed, request.given, platform)
        require_prerequisites(request, platform, connection)
        created = connection.request("POST", workflows_path(request.namespace), json=request.workflow()).json()
        run_name = created["metadata"]["name"]
        progress(f"Submitted {run_name}")
        if wait:
            run = follow(Follower(connection, request.namespace, run_name, platform.pools))
            print(*summary(run, platform.settings.workflows.buckets.binaries, simulated=target.simulated), sep="\n")
            if run.phase != "Succeeded":
                raise typer.Exit(EXIT_NO)
        else:
            print(run_name)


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


def follow(follower: Follower) -> RunStatus:
    try:
        return follower.wait()
    except KeyboardInterrupt:
        namespace, name = follower.namespace, follower.name
        stop = f"""kubectl -n {namespace} patch workflow {name} --type merge -p '{{"spec":{{"shutdown":"Stop"}}}}'"""
        progress(f"\n{name} goes on without you.\n  Its results: foxctl fetch {name}\n  To stop it:  {stop}")
        raise typer.Exit(_EXIT_INTERRUPTED) from None
