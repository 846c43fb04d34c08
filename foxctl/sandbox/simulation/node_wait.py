"""A stand-in for the pod of the CronJob `node-wait`: the simulator calls the same function at each look."""

from datetime import UTC, datetime
from functools import partial
from typing import Any

from lightkube import Client
from lightkube.generic_resource import create_namespaced_resource
from lightkube.resources.batch_v1 import CronJob
from lightkube.resources.core_v1 import Pod
from lightkube.types import PatchType

from components.workflows.node_wait import NAME
from components.workflows.shared.scripts.give_up import give_up
from foxcore.objects.manifest import Json
from foxctl.sandbox.simulation.view import View

_NEVER_DUE = {"lastScheduleTime": "2200-01-01T00:00:00Z"}
_KINDS: dict[str, Any] = {
    "pods": Pod.Status,
    "workflows": create_namespaced_resource("argoproj.io", "v1alpha1", "Workflow", "workflows"),
}


def fail_overdue_steps(client: Client, view: View) -> None:
    for cron_job in view.cron_jobs.values():
        namespace, spec = cron_job["metadata"]["namespace"], cron_job["spec"]
        if cron_job["metadata"]["name"] != NAME:
            continue
        # Its Jobs would only be simulated, and would come and go every few minutes.
        if not _NEVER_DUE.items() <= cron_job.get("status", {}).items():
            client.patch(CronJob.Status, NAME, {"status": _NEVER_DUE}, namespace=namespace, patch_type=PatchType.MERGE)
        variables = spec["jobTemplate"]["spec"]["template"]["spec"]["containers"][0].get("env", [])
        limit = next((each["value"] for each in variables if each["name"] == "LIMIT_SECONDS"), None)
        if limit and not spec.get("suspend"):
            pods = [pod for pod in view.pods.values() if pod["metadata"]["namespace"] == namespace]
            list(give_up(pods, int(limit), datetime.now(UTC), partial(_patch, client, namespace)))


def _patch(client: Client, namespace: str, kind: str, name: str, body: Json) -> bool:
    client.patch(_KINDS[kind], name, body, namespace=namespace, patch_type=PatchType.MERGE)
    return True
