"""Starts one of the backup's Jobs in the cluster, and follows it to its end."""

import hashlib
import json
import time
from dataclasses import dataclass, field

from components.backup.jobs import CONTAINER, CRON_JOB_LABEL, GAVE_UP_STATUS, KEPT_STATUS, LABELS
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, kube_object
from foxctl.console import progress
from foxctl.live.connection import Connection
from foxctl.live.inventory import Inventory
from foxctl.live.objects import Live, Pod
from foxctl.live.patience import Patience
from foxctl.runs.logs import LogStreams
from foxctl.shell import kubectl
from foxctl.target import Target

_DIGEST = "foxhunt.io/digest"
_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_UNTIL_EXPLAINED = 20


@dataclass
class JobRunner:
    connection: Connection
    target: Target
    namespace: str
    _explained: set[str] = field(default_factory=set)

    def run(self, name: str, spec: Json, *, in_place_of: str | None = None) -> int:
        """The exit status of its script, or 1 if that never ended. `in_place_of` is a CronJob whose work it does."""
        digest = hashlib.sha256(json.dumps(spec, sort_keys=True).encode()).hexdigest()[:16]
        labels = LABELS | ({CRON_JOB_LABEL: in_place_of} if in_place_of else {})
        body = kube_object("batch/v1", "Job", name, self.namespace, labels=labels, annotations={_DIGEST: digest})
        job = self._start(body | {"spec": spec})
        try:
            job, status = self._follow(job)
        except KeyboardInterrupt:
            stop = kubectl("delete", "job", name, namespace=self.namespace)
            progress(f"The Job goes on. The same command follows it again, and this stops it: {stop}")
            raise
        if status == 0:
            if in_place_of:
                done = {"status": {"lastSuccessfulTime": job.status["completionTime"]}}
                merging = {"Content-Type": "application/merge-patch+json"}
                path = f"{self._path('cronjobs', in_place_of)}/status"
                self.connection.request("PATCH", path, content=json.dumps(done), headers=merging)
            self._delete(name)  # Its pod keeps a scratch disk.
        return status

    def require(self, cron_job: str) -> None:
        if self.connection.find(self._path("cronjobs", cron_job)) is None:
            raise InputError(f"The cluster {self.connection} lacks the CronJob {cron_job}. Deploy it: pulumi up")

    def _start(self, body: Json) -> Live:
        name = body["metadata"]["name"]
        earlier = self._find(name)
        if earlier and not _has_ended(earlier) and not earlier.is_being_deleted:
            if earlier.annotations.get(_DIGEST) != body["metadata"]["annotations"][_DIGEST]:
                stop = kubectl("delete", "job", name, namespace=self.namespace)
                raise InputError(f"The Job {name} is still running with other options. Wait for it, or stop it: {stop}")
            progress(f"Following the Job {name}, which is running already.")
            return earlier
        if earlier:
            self._delete(name)
            while self._find(name):
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        self.target.vouch_for(body)
        progress(f"Starting the Job {name}.")
        return Live(self.connection.request("POST", self._path("jobs"), json=body).json())

    def _follow(self, job: Live) -> tuple[Live, int]:
        name, logs, started = job.name, LogStreams(self.connection, progress), time.monotonic()
        own = f"batch.kubernetes.io/controller-uid={job.metadata['uid']}"
        patience = Patience("Job")
        while True:
            with patience.look():
                if (found := self._find(name)) is None or found.metadata["uid"] != job.metadata["uid"]:
                    progress(f"error: The Job {name} was deleted before its end. It is safe to run it again.")
                    return job, 1
                job, cluster = found, Inventory(self.connection, self.namespace)
                pods = cluster.all(Pod, "v1", "pods", self.namespace, labelSelector=own)
                for pod in pods:
                    logs.follow(pod.body, name)
                if _has_ended(job):
                    break
                if time.monotonic() - started > _SECONDS_UNTIL_EXPLAINED:
                    self._explain_waiting(cluster, pods, job)
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        logs.drain()
        if job.has("Complete"):
            return job, 0
        status = _last_exit_status(pods)
        if status not in (GAVE_UP_STATUS, KEPT_STATUS):  # For these the script has said why.
            progress(f"error: The Job {name} failed: {job.condition('Failed').get('message')}")
        return job, status

    def _explain_waiting(self, cluster: Inventory, pods: list[Pod], job: Live) -> None:
        for subject in [pod for pod in pods if pod.phase == "Pending"] if pods else [job]:
            for event in cluster.warnings_about(subject)[-1:]:
                if event["message"] not in self._explained:
                    self._explained.add(event["message"])
                    progress(f"Waiting: {event['message']}")

    def _find(self, name: str) -> Live | None:
        body = self.connection.find(self._path("jobs", name))
        return Live(body) if body else None

    def _delete(self, name: str) -> None:
        self.connection.request("DELETE", self._path("jobs", name), params={"propagationPolicy": "Background"})

    def _path(self, *steps: str) -> str:
        return "/".join([f"/apis/batch/v1/namespaces/{self.namespace}", *steps])


def _has_ended(job: Live) -> bool:
    return job.has("Complete") or job.has("Failed")


def _last_exit_status(pods: list[Pod]) -> int:
    ends = [
        container["state"]["terminated"]
        for pod in sorted(pods, key=lambda pod: pod.metadata["creationTimestamp"])
        for container in pod.status.get("containerStatuses") or []
        if container["name"] == CONTAINER and "terminated" in container["state"]
    ]
    return int(ends[-1]["exitCode"] or 1) if ends else 1
