"""Finds the cluster's runs, and says of each what `foxctl runs list` shows."""

import getpass
import os
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import quote

from lightkube import ApiError

from components.platform import Platform
from components.workflows.shared.build import UNRESOLVED
from foxcore.cost.amount import Amount
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json, map_at
from foxctl.console import progress
from foxctl.live.connection import Connection, is_forbidden
from foxctl.runs.following import pods_by_node, workflows_path
from foxctl.runs.spending import spent
from foxctl.runs.status import RunStatus
from foxctl.runs.summary import results_of
from foxctl.tables import print_table

STARTED_BY = "foxhunt.io/started-by"
_ARGO = "workflows.argoproj.io"


def whoami() -> str:
    """A kubeconfig is often shared, so its user would say little."""
    name = os.environ.get("GITLAB_USER_LOGIN", "")
    with suppress(OSError):
        git = subprocess.run(["git", "config", "user.email"], capture_output=True, text=True, check=False)
        name = name or git.stdout.strip()
    with suppress(OSError, KeyError):
        name = name or getpass.getuser()
    return name


def all_runs(connection: Connection, platform: Platform) -> list[RunStatus]:
    """The newest first."""
    bodies = []
    for namespace in _namespaces(platform):
        try:
            bodies += connection.items(workflows_path(namespace))
        except ApiError as error:
            if not is_forbidden(error) or namespace == platform.default_namespace:
                raise
            progress(f"warning: You may not read the runs of the namespace {namespace}.")
    bodies.sort(key=lambda body: (body["metadata"]["creationTimestamp"], body["metadata"]["name"]), reverse=True)
    return list(map(RunStatus, bodies))


def find_run(name: str, connection: Connection, platform: Platform) -> RunStatus:
    path = f"{workflows_path(platform.default_namespace)}/{quote(name, safe='')}"
    if name.strip(".") and (body := connection.find(path)):
        return RunStatus(body)
    runs = {run.name: run for run in all_runs(connection, platform)}
    if name not in runs:
        kept = f"Runs are kept for {platform.site.keep_workflows_days} days; foxctl fetch finds an older one's results."
        raise InputError(f"No run is named {name!r}. {suggest(name, runs)}\n{kept}")
    return runs[name]


def _namespaces(platform: Platform) -> list[str]:
    others = {each.namespace for each in platform.manifests if each.api_version.startswith("argoproj.io/")}
    return sorted({platform.default_namespace, *filter(None, others)})


def priced(runs: list[RunStatus], connection: Connection, platform: Platform) -> list[tuple[RunStatus, Amount]]:
    pods = {namespace: pods_by_node(connection, namespace) for namespace in {run.namespace for run in runs}}
    return [(run, spent(run, pods[run.namespace], platform, datetime.now(UTC))) for run in runs]


def record(run: RunStatus, cost: Amount, platform: Platform) -> Json:
    return {
        "name": run.name,
        "namespace": run.namespace,
        "template": _template(run),
        "commit": _commit(run),
        "startedBy": _started_by(run),
        "state": run.state,
        "message": run.gave_up or run.status.get("message"),
        "createdAt": run.body["metadata"]["creationTimestamp"],
        "finishedAt": run.status.get("finishedAt"),
        "costEur": cost.eur,
        "costAtLeastEur": round(cost.at_least, 2),
        "results": results_of(run, platform.settings.workflows.buckets.binaries),
    }


def print_runs(runs: list[tuple[RunStatus, Amount]]) -> None:
    rows = [
        [run.name, _template(run) or "", (_commit(run) or "")[:7], _started_by(run) or "", run.state, _age(run), cost]
        for run, cost in runs
    ]
    print_table(["Run", "Template", "Commit", "Started by", "State", "Age", "Cost"], rows, figures=2)


def _template(run: RunStatus) -> str | None:
    return map_at(run.spec, "workflowTemplateRef").get("name")


def _commit(run: RunStatus) -> str | None:
    commit = run.outputs.get("commit")
    return None if commit == UNRESOLVED else commit


def _started_by(run: RunStatus) -> str | None:
    labels = map_at(run.body, "metadata", "labels")
    names = [
        map_at(run.body, "metadata", "annotations").get(STARTED_BY),
        labels.get(f"{_ARGO}/creator-email", "").replace(".at.", "@"),
        *(labels.get(f"{_ARGO}/{key}") for key in ("creator-preferred-username", "creator", "cron-workflow")),
    ]
    return next(filter(None, names), None)


def _age(run: RunStatus) -> str:
    age = datetime.now(UTC) - datetime.fromisoformat(run.body["metadata"]["creationTimestamp"])
    seconds = max(0, int(age.total_seconds()))
    units = (("d", 86400), ("h", 3600), ("m", 60))
    return next((f"{seconds // size}{unit}" for unit, size in units if seconds >= 2 * size), f"{seconds}s")
