"""`foxctl run` from start to end: vet, submit, follow, report."""

from collections.abc import Mapping
from urllib.parse import quote

import typer

from components.errors import InputError
from components.platform import Platform
from components.site import NAMESPACE
from foxctl.console import EXIT_NO, progress
from foxctl.live.connection import Connection, connect
from foxctl.runs.following import Follower, workflows_path
from foxctl.runs.preflight import deployed_template, require_prerequisites
from foxctl.runs.request import RunRequest
from foxctl.runs.status import RunStatus
from foxctl.runs.vetting import templates_of, unknown_template, vet
from foxctl.yaml_writer import dump_yaml

_EXIT_INTERRUPTED = 130


def dry_run(platform: Platform, name: str, values: Mapping[str, str]) -> None:
    request = _from_project(platform, name, values)
    if request is None:
        raise unknown_template(name, platform)
    print(dump_yaml(request.resolved_workflow()), end="")


def launch(platform: Platform, name: str, values: Mapping[str, str], *, sandbox: bool, wait: bool) -> None:
    request = _from_project(platform, name, values)
    connected = False
    try:
        with connect(sandbox=sandbox) as connection:
            request = _as_deployed(request, platform, name, values, connection)
            connected = True
            require_prerequisites(request, platform, connection)
            created = connection.request("POST", workflows_path(request.namespace), json=request.workflow()).json()
            run_name = created["metadata"]["name"]
            progress(f"Submitted {run_name}")
            if wait:
                _report(_follow(connection, request.namespace, run_name), sandbox=sandbox)
            else:
                print(run_name)
    except InputError as error:
        if request is None and not connected:
            raise unknown_template(name, platform, f"\n{error}") from error
        raise


def _from_project(platform: Platform, name: str, values: Mapping[str, str]) -> RunRequest | None:
    template = templates_of(platform).get(name)
    return _vetted(RunRequest(template, values), platform) if template else None


def _as_deployed(
    local: RunRequest | None, platform: Platform, name: str, values: Mapping[str, str], connection: Connection
) -> RunRequest:
    """The cluster's copy is what runs, so that is the one to vet if it is not the project's."""
    if local and local.template.kind != "WorkflowTemplate":
        return local
    deployed = deployed_template(connection, local.namespace if local else NAMESPACE, quote(name, safe=""))
    if deployed is None:
        raise InputError(f"The cluster has no template {name}." + (" Deploy it first: pulumi up" if local else ""))
    if local and deployed.body.get("spec") == local.spec:
        return local
    progress(
        f"warning: The cluster's {name} " + ("differs from this project's." if local else "is not in this project.")
    )
    return _vetted(RunRequest(deployed, values), platform)


def _vetted(request: RunRequest, platform: Platform) -> RunRequest:
    findings = vet(request, platform)
    for finding in findings:
        progress(str(finding))
    if any(finding.is_error for finding in findings):
        progress(f"{request.template.name} cannot run with these values, and was not submitted.")
        raise typer.Exit(EXIT_NO)
    return request


def _follow(connection: Connection, namespace: str, name: str) -> RunStatus:
    try:
        return Follower(connection, namespace, name).wait()
    except KeyboardInterrupt:
        stop = f"""kubectl -n {namespace} patch workflow {name} --type merge -p '{{"spec":{{"shutdown":"Stop"}}}}'"""
        progress(f"\n{name} goes on without you.\n  Its results: foxctl fetch {name}\n  To stop it:  {stop}")
        raise typer.Exit(_EXIT_INTERRUPTED) from None


def _report(run: RunStatus, *, sandbox: bool) -> None:
    succeeded = run.phase == "Succeeded"
    reason = "" if succeeded else f": {_why_failed(run)}"
    print(f"{run.name} {'succeeded' if succeeded else 'failed'}{reason}")
    for name, value in run.outputs.items():
        print(f"{name}: {value}")
    results = run.stored(logs=False)
    if results:
        print("Results" + (" (simulated: no container ran, and nothing was stored):" if sandbox else ":"))
        print(*(f"  {address}" for address in results), sep="\n")
    if not sandbox and (results or run.stored(logs=True)):
        print(f"Download {'them and the logs' if results else 'the logs'}: foxctl fetch {run.name}")
    if not succeeded:
        raise typer.Exit(EXIT_NO)


def _why_failed(run: RunStatus) -> str:
    """The workflow's own message only names a node by its id."""
    retried = {
        child for node in run.nodes.values() if node["type"] == "Retry" for child in node.get("children", [])[:-1]
    }
    failed = [node for node in run.steps if node["phase"] in ("Failed", "Error") and node["id"] not in retried]
    return ", ".join(run.label(node) for node in failed) or run.status.get("message") or "no reason given"
