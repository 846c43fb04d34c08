"""Streams the logs of a run's containers while they run."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import monotonic, sleep

import httpx2
from lightkube import ApiError

from foxcore.objects.manifest import Json
from foxctl.live.connection import Connection

_ARGOS_OWN = ("init", "wait")
_SECONDS_TO_DRAIN = 10
# A stream also ends with its container, which the pod's status may take this long to say.
_SECONDS_UNTIL_REOPENED = 20


def started_containers(pod: Json) -> Iterator[tuple[str, bool]]:
    """The name of each but Argo's own, and whether it still runs."""
    status = pod.get("status") or {}
    for container in [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]:
        name, state = container["name"], container.get("state", {}).keys()
        if name not in _ARGOS_OWN and state & {"running", "terminated"}:
            yield name, "running" in state


def prefix_of(label: str, container: str) -> str:
    return label if container == "main" else f"{label} {container}"


@dataclass
class _Stream:
    last_line_at: float | None = None
    ended_at: float | None = None

    @property
    def is_broken(self) -> bool:
        return self.ended_at is not None and monotonic() - self.ended_at > _SECONDS_UNTIL_REOPENED


class LogStreams:
    def __init__(self, connection: Connection, say: Callable[[str], None]) -> None:
        self._connection, self._say = connection, say
        self._streams: dict[tuple[str, str], _Stream] = {}
        self._warned = False

    def follow(self, pod: Json, label: str) -> None:
        """Opens the log of each container that has started. Proxies cut quiet streams, so it also reopens them."""
        for name, is_running in started_containers(pod):
            key = (pod["metadata"]["uid"], name)
            earlier = self._streams.get(key)
            if earlier is None or (earlier.is_broken and is_running):
                stream = self._streams[key] = _Stream(earlier.last_line_at if earlier else None)
                prefix = prefix_of(label, name)
                threading.Thread(target=self._read, args=(stream, pod["metadata"], name, prefix), daemon=True).start()

    def drain(self) -> None:
        deadline = monotonic() + _SECONDS_TO_DRAIN
        while monotonic() < deadline and any(stream.ended_at is None for stream in self._streams.values()):
            sleep(0.05)

    def _read(self, stream: _Stream, pod: Json, container: str, prefix: str) -> None:
        since = None if stream.last_line_at is None else int(monotonic() - stream.last_line_at)
        try:
            for line in self._connection.client.log(
                pod["name"], namespace=pod["namespace"], container=container, follow=True, since=since, newlines=False
            ):
                stream.last_line_at = monotonic()
                self._say(f"{prefix} | {line}")
        except (ApiError, httpx2.TransportError) as error:
            if not self._warned:
                self._warned = True
                self._say(f"warning: The log of {prefix} cannot be read for now, but the run goes on: {error}")
        finally:
            stream.ended_at = monotonic()
