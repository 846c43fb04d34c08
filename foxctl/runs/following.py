"""Follows a run to its end, and says what each step does or waits for."""

import time
from collections.abc import Mapping
from itertools import count

from components.workflows.shared.template import ARGO_API
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, map_at
from foxcore.placement.pool import Pool
from foxctl.console import progress
from foxctl.live.connection import Connection
from foxctl.live.patience import Patience
from foxctl.live.pending import why_pending
from foxctl.runs.logs import LogStreams
from foxctl.runs.status import FINISHED, RunStatus, describe_wait, why_failed

_POLL_SECONDS = 1.0
_POLLS_UNTIL_UNNOTICED = 30
_SECONDS_TO_START = 3
_SECONDS_BETWEEN_EXPLANATIONS = 15
_SAID_OF_A_STOP = ("workflow shutdown", "Stopped with strategy", "Step exceeded its deadline")


def workflows_path(namespace: str) -> str:
    return f"/apis/{ARGO_API}/namespaces/{namespace}/workflows"


def pods_by_node(connection: Connection, namespace: str, run: str | None = None) -> dict[str, Json]:
    """The pods that are left of one run, or of all, by the id of their step."""
    selector = "workflows.argoproj.io/workflow" + (f"={run}" if run else "")
    pods = connection.items(f"/api/v1/namespaces/{namespace}/pods", labelSelector=selector)
    return {map_at(pod, "metadata", "annotations").get("workflows.argoproj.io/node-id", ""): pod for pod in pods}


class Follower:
    shows_logs = True

    def __init__(self, connection: Connection, namespace: str, name: str, pools: Mapping[str, Pool]) -> None:
        self.namespace, self.name = namespace, name
        self._connection, self._pools = connection, pools
        self._logs = LogStreams(connection, progress)
        self._last_said: dict[str, str] = {}
        self._explain_at: dict[str, float] = {}

    def wait(self) -> RunStatus:
        patience, polls = Patience("run"), count()
        while True:
            with patience.look():
                run = self._look()
                if run.phase in FINISHED:
                    self._logs.drain()
                    return run
                if not run.status and next(polls) >= _POLLS_UNTIL_UNNOTICED:
                    self._update("argo", "Argo has not noticed the run yet. Is its controller running?")
            time.sleep(_POLL_SECONDS)

    def _look(self) -> RunStatus:
        body = self._connection.find(f"{workflows_path(self.namespace)}/{self.name}")
        if body is None:
            raise InputError(f"The run {self.name} was deleted before it was seen to end.")
        run = RunStatus(body)
        by_node = pods_by_node(self._connection, self.namespace, self.name)
        for node in run.steps:
            pod = by_node.get(node["id"])
            if state := self._state(node, pod, run):
                self._update(node["id"], f"{run.label(node)}: {state}")
            if pod and self.shows_logs:
                self._logs.follow(pod, run.label(node))
        self._report_locks(run)
        return run

    def _report_locks(self, run: RunStatus) -> None:
        if any(run.awaited_locks()):
            unfinished = "workflows.argoproj.io/completed!=true"
            runs = list(
                map(RunStatus, self._connection.items(workflows_path(self.namespace), labelSelector=unfinished))
            )
            # The list is newer than `run`, which may have got its lock since.
            for who, lock in next((each for each in runs if each.name == self.name), run).awaited_locks():
                self._update(f"lock {who}", f"{who}: {describe_wait(lock, runs, self.name)}")

    def _state(self, node: Json, pod: Json | None, run: RunStatus) -> str | None:
        match node["phase"]:
            case "Pending":
                reason = self._why_pending(pod) if pod else None
                return f"pending: {reason}" if reason else None
            case "Running":
                return f"running on {node['hostNodeName']}" if node.get("hostNodeName") else "running"
            case "Failed" if run.spec.get("shutdown") and node.get("message", "").startswith(_SAID_OF_A_STOP):
                return "stopped"
            case "Failed" | "Error":
                return f"failed: {why_failed(node)}"
        return str(node["phase"]).lower()

    def _why_pending(self, pod: Json) -> str | None:
        """It takes several requests, so a pod that waits for long is looked into only now and then."""
        name, now = pod["metadata"]["name"], time.monotonic()
        if now < self._explain_at.setdefault(name, now + _SECONDS_TO_START):
            return None
        self._explain_at[name] = now + _SECONDS_BETWEEN_EXPLANATIONS
        return why_pending(self._connection, pod, self._pools)

    def _update(self, subject: str, line: str) -> None:
        if self._last_said.get(subject) != line:
            self._last_said[subject] = line
            progress(f"{time.strftime('%H:%M:%S')} {line}")
