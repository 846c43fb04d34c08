"""The pieces of a pod's status, as a kubelet writes them."""

import zlib

from lightkube import Client
from lightkube.resources.core_v1 import Pod

from foxcore.objects.manifest import Json
from foxctl.sandbox.clock import now
from foxctl.sandbox.control_plane import LOOPBACK


def set_status(client: Client, pod: Json, status: Json) -> None:
    metadata = pod["metadata"]
    patch = {"metadata": {"uid": metadata["uid"]}, "status": status}
    client.patch(Pod.Status, metadata["name"], patch, namespace=metadata["namespace"])


def address_of(pod: Json) -> Json:
    """A Service is ready only once its pods have addresses. These come from a range that is never routed."""
    host = zlib.crc32(pod["metadata"]["uid"].encode())
    return {"hostIP": LOOPBACK, "podIP": f"198.18.{host % 256}.{host // 256 % 254 + 1}"}


def conditions(*, ready: bool, initialized: bool = True) -> list[Json]:
    states = {"Initialized": initialized, "ContainersReady": ready, "Ready": ready}
    return [{"type": kind, "status": str(state), "lastTransitionTime": now()} for kind, state in states.items()]


def container_status(container: Json, state: Json) -> Json:
    return {
        "name": container["name"],
        "image": container["image"],
        "imageID": "simulated",
        "containerID": f"simulated://{container['name']}",
        "restartCount": 0,
        "ready": "running" in state,
        "started": "running" in state,
        "state": state,
    }
