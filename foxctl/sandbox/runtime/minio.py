"""A real MinIO server on loopback: the cluster's own, and the one that stands in for object storage outside it."""

import socket
from collections.abc import Sequence
from http.client import HTTPConnection, HTTPException

from foxcore.objects.manifest import Json
from foxctl.sandbox.control_plane import LOOPBACK

ENVIRONMENT = {
    "MINIO_BROWSER": "off",
    "MINIO_UPDATE": "off",
    "MINIO_CI_CD": "on",  # Lets it use a folder on the root disk.
}


def is_server(container: Json) -> bool:
    return not container.get("command") and container.get("args", [])[:1] == ["server"]


def server_command(arguments: Sequence[str], address: str, program: str = "minio") -> list[str]:
    """`arguments` are those of the container. Its addresses, the console's too, give way to `address`."""
    pairs = zip(["", *arguments], arguments, strict=False)
    kept = [word for before, word in pairs if not (before.endswith("-address") or word.endswith("-address"))]
    return [program, *kept, "--address", address]


def is_healthy(address: str) -> bool:
    connection = HTTPConnection(address, timeout=5)
    try:
        connection.request("GET", "/minio/health/cluster")
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


class Port:
    """A loopback port that stays ours while its server comes and goes. Until one listens, it refuses."""

    def __init__(self) -> None:
        self._reservation = socket.socket()
        for option in (socket.SO_REUSEADDR, socket.SO_REUSEPORT):
            self._reservation.setsockopt(socket.SOL_SOCKET, option, 1)
        self._reservation.bind((LOOPBACK, 0))
        self.number: int = self._reservation.getsockname()[1]
        self.address = f"{LOOPBACK}:{self.number}"

    def close(self) -> None:
        self._reservation.close()
