"""Streams the logs of a run's containers while they run."""

import threading
import time
from collections.abc import Callable

import httpx2
from lightkube import ApiError

from components.kube.manifest import Json
from foxctl.live.connection import Connection

_ARGOS_OWN = ("init", "wait")
_SECONDS_TO_DRAIN = 10


class LogStreams:
    def __init__(self, connection: Connection, say: Callable[[str], None]) -> None:
        self._connection, self._say = connection, say
        self._threads: dict[tuple[str, str], threading.Thread] = {}
        self._warned = False

    def follow(self, pod: Json, label: str) -> None:
        """Starts on each container of `pod` that has started since the last call."""
        status = pod.get("status") or {}
        for container in [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]:
            name, key = container["name"], (pod["metadata"]["uid"], container["name"])
            started = container.get("state", {}).keys() & {"running", "terminated"}
            if started and name not in _ARGOS_OWN and key not in self._threads:
                prefix = label if name == "main" else f"{label} {name}"
                thread = threading.Thread(target=self._stream, args=(pod["metadata"], name, prefix), daemon=True)
                self._threads[key] = thread
                thread.start()

    def drain(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_DRAIN
        for thread in self._threads.values():
            thread.join(max(0, deadline - time.monotonic()))

    def _stream(self, pod: Json, container: str, prefix: str) -> None:
        try:
            for line in self._connection.client.log(
                pod["name"], namespace=pod["namespace"], container=container, follow=True, newlines=False
            ):
                self._say(f"{prefix} | {line}")
        except (ApiError, httpx2.TransportError) as error:
            if not self._warned:
                self._warned = True
                self._say(f"warning: The log of {prefix} cannot be read, but the run goes on: {error}")
