"""`foxctl run` from start to end: vet, submit, follow, report."""

from collections.abc import Mapping
from urllib.parse import quote

import typer

from components.errors import InputError
from components.kube.manifest import Manifest
from components.platform import Platform
from components.site import NAMESPACE
from foxctl.console import EXIT_NO, progress
from foxctl.live.connection import Connection, connect
from foxctl.runs.following import Follower, workflows_path
from foxctl.runs.preflight import deployed_template, require_prerequisites
from foxctl.runs.request import RunRequest
from foxctl.runs.status import RunStatus
from foxctl.runs.summary import summary
from foxctl.runs.vetting import templates_of, unknown_template, vet, with_template
from foxctl.yaml_writer import dump_yaml

_EXIT_INTERRUPTED = 130


def dry_run(platform: Platform, name: str, values: Mapping[str, str]) -> None:
    template = templates_of(platform).get(name)
    if template is None:
        raise InputError(unknown_template(name, platform))
    print(dump_yaml(_vetted(RunRequest(template, values), platform).resolved_workflow()), end="")


def launch(platform: Platform, name: str, values: Mapping[str, str], *, sandbox: bool, wait: bool) -> None:
    template = templates_of(platform).get(name) or _applied_by_hand(platform, name, sandbox)
    platform = with_template(platform, template)
    request = _vetted(RunRequest(template, values), platform)
    with connect(sandbox=sandbox) as connection:
        if changed := _deployed_if_different(request, connection):
            progress(f"warning: The cluster's {name} differs from this project's, and is the one that runs.")
            platform = with_template(platform, changed)
            request = _vetted(RunRequest(changed, values), platform)
        require_prerequisites(request, platform, connection)
        created = connection.request("POST", workflows_path(request.namespace), json=request.workflow()).json()
        run_name = created["metadata"]["name"]
        progress(f"Submitted {run_name}")
        if wait:
            run = follow(Follower(connection, request.namespace, run_name, platform.pools))
            print(*summary(run, platform.settings.workflows.buckets.binaries, simulated=sandbox), sep="\n")
            if run.phase != "Succeeded":
                raise typer.Exit(EXIT_NO)
        else:
            print(run_name)


def _applied_by_hand(platform: Platform, name: str, sandbox: bool) -> Manifest:
    try:
        with connect(sandbox=sandbox) as connection:
            template = deployed_template(connection, NAMESPACE, quote(name, safe=""))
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


def _vetted(request: RunRequest, platform: Platform) -> RunRequest:
    findings = vet(request, platform)
    for finding in findings:
        progress(str(finding))
    if any(finding.is_error for finding in findings):
        progress(f"{request.template.name} cannot run with these values, and was not submitted.")
        raise typer.Exit(EXIT_NO)
    return request


def follow(follower: Follower) -> RunStatus:
    try:
        return follower.wait()
    except KeyboardInterrupt:
        namespace, name = follower.namespace, follower.name
        stop = f"""kubectl -n {namespace} patch workflow {name} --type merge -p '{{"spec":{{"shutdown":"Stop"}}}}'"""
        progress(f"\n{name} goes on without you.\n  Its results: foxctl fetch {name}\n  To stop it:  {stop}")
        raise typer.Exit(_EXIT_INTERRUPTED) from None
