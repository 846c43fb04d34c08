"""Ends a run, whatever it is waiting for, and follows it until it has stored its results."""

import httpx2
from lightkube import ApiError

from components.workflows.shared.scripts.marks import STOP
from foxcore.objects.manifest import Json, map_at
from foxctl.runs.following import Follower, workflows_path
from foxctl.runs.status import FINISHED, RunStatus


class Stopper(Follower):
    shows_logs = False

    def _look(self) -> RunStatus:
        run = super()._look()
        if patch := stop_patch(run):
            path, kind = f"{workflows_path(self.namespace)}/{self.name}", "application/merge-patch+json"
            try:
                self._connection.request("PATCH", path, json=patch, headers={"Content-Type": kind})
            except ApiError as error:
                if error.response.status_code != httpx2.codes.CONFLICT:
                    raise
        return run


def stop_patch(run: RunStatus) -> Json | None:
    """What is still to be asked of Argo. A run may reach a lock after the first request, so there can be two."""
    spec = map_at(run.body, "spec")
    if run.phase in FINISHED:
        return None
    if run.phase == "Pending" and not run.nodes and spec.get("shutdown") != "Terminate":
        # Only this ends a wait for a lock on the whole workflow. It skips the exit handler, so the version makes sure
        # that nothing has started since.
        version = {"resourceVersion": run.body["metadata"]["resourceVersion"]}
        return {"metadata": version, "spec": {"shutdown": "Terminate"}}
    wanted = STOP | {"shutdown": spec.get("shutdown") or STOP["shutdown"]}
    if all(spec.get(key) == value for key, value in wanted.items()):
        return None
    if spec.get("shutdown") and "storedWorkflowTemplateSpec" in run.status:
        # Argo reads the spec of a template's run again only when `shutdown` changes.
        return {"spec": wanted, "status": {"storedWorkflowTemplateSpec": wanted}}
    return {"spec": wanted}
