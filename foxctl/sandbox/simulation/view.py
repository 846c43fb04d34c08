"""One look at the cluster, as plain data, and the few writes that the simulator's parts share."""

from dataclasses import dataclass, field
from typing import Any, Self

from lightkube import ALL_NS, ApiError, Client
from lightkube.resources.batch_v1 import CronJob
from lightkube.resources.core_v1 import Event, Node, PersistentVolume, PersistentVolumeClaim, Pod
from lightkube.resources.storage_v1 import StorageClass

from foxcore.objects.manifest import Json, value_at
from foxctl.sandbox.clock import now

WATCHED: dict[Any, str | None] = {
    Pod: ALL_NS,
    Node: None,
    PersistentVolumeClaim: ALL_NS,
    PersistentVolume: None,
    StorageClass: None,
    CronJob: ALL_NS,
}


@dataclass(frozen=True)
class View:
    """Objects by name, or by namespace/name."""

    pods: dict[str, Json]
    nodes: dict[str, Json]
    claims: dict[str, Json]
    volumes: dict[str, Json]
    classes: dict[str, Json]
    cron_jobs: dict[str, Json] = field(default_factory=dict)

    @classmethod
    def of(cls, client: Client) -> Self:
        # Pods come before nodes, so a pod's node is missing only if it is really gone.
        listed = ([each.to_dict() for each in client.list(kind, namespace=scope)] for kind, scope in WATCHED.items())
        return cls(*({key_of(each): each for each in objects} for objects in listed))

    def disk_of(self, claim: str) -> str | None:
        """The id of the disk that a claim is bound to."""
        volume = self.volumes.get(value_at(self.claims, claim, "spec", "volumeName"))
        handle: str | None = value_at(volume, "spec", "csi", "volumeHandle")
        return handle


def key_of(body: Json) -> str:
    metadata = body["metadata"]
    return "/".join(filter(None, [metadata.get("namespace"), metadata["name"]]))


def is_finished(pod: Json) -> bool:
    return pod.get("status", {}).get("phase") in ("Succeeded", "Failed")


def unschedulable_message(pod: Json) -> str | None:
    """What the scheduler said, if it found no node for the pod."""
    for condition in pod.get("status", {}).get("conditions", []):
        if condition["type"] == "PodScheduled" and condition.get("reason") == "Unschedulable":
            return str(condition.get("message", ""))
    return None


def create_if_missing(client: Client, resource: Any) -> None:
    try:
        client.create(resource)
    except ApiError as error:
        if error.status.code != 409:
            raise


def record_event(client: Client, kind: str, subject: Json, source: str, reason: str, message: str) -> None:
    """Once for each object and reason."""
    metadata = subject["metadata"]
    event = {
        "metadata": {"name": f"{metadata['uid']}.{reason.lower()}", "namespace": metadata["namespace"]},
        "involvedObject": {"kind": kind, **{key: metadata[key] for key in ("name", "namespace", "uid")}},
        "source": {"component": source},
        "type": "Warning" if "Failed" in reason else "Normal",
        "reason": reason,
        "message": f"(simulated) {message}",
        "firstTimestamp": now(),
        "lastTimestamp": now(),
    }
    create_if_missing(client, Event.from_dict(event))
