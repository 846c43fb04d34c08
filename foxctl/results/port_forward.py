"""What `kubectl port-forward` does: a local port whose connections each travel through the API server to a pod."""

import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import httpx2
from httpx2.websockets import HTTPXWSException, WebSocketSession, WebSocketUpgradeError

from foxcore.errors import InputError
from foxctl.live.connection import Connection
from foxctl.live.objects import Pod

# Each message starts with its channel. The first on each channel only repeats the port.
_PROTOCOL = "v4.channel.k8s.io"
_DATA, _ERRORS = 0, 1
_MAX_MESSAGE_BYTES = 2**20


@dataclass
class Tunnel:
    address: str
    failures: list[str] = field(default_factory=list)
    """Why connections ended early. A client of the tunnel only sees them close."""


@contextmanager
def forward_service(connection: Connection, namespace: str, name: str, port: int) -> Iterator[Tunnel]:
    pod, pod_port = _ready_pod(connection, namespace, name, port)
    path = f"/api/v1/namespaces/{namespace}/pods/{pod}/portforward"

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            try:
                with connection.http.websocket(
                    path,
                    params={"ports": pod_port},
                    subprotocols=[_PROTOCOL],
                    max_message_size_bytes=_MAX_MESSAGE_BYTES,
                    keepalive_ping_timeout_seconds=None,
                ) as session:
                    _relay(self.request, session, tunnel, closing)
            except WebSocketUpgradeError as error:
                tunnel.failures.append(_refusal(error.response.status_code, pod))
            except httpx2.TransportError as error:
                tunnel.failures.append(f"the cluster cannot be reached ({error})")

    closing = threading.Event()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        tunnel = Tunnel(f"127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield tunnel
        finally:
            closing.set()
            server.shutdown()


def _refusal(status: int, pod: str) -> str:
    hint = ". A sandbox does that: it runs only the stack's own MinIO" if status == httpx2.codes.NOT_IMPLEMENTED else ""
    return f"the cluster answered {status} to port-forwarding to {pod}{hint}"


def _ready_pod(connection: Connection, namespace: str, name: str, port: int) -> tuple[str, int]:
    service = connection.find(f"/api/v1/namespaces/{namespace}/services/{name}")
    if service is None:
        raise InputError(f"The cluster {connection} has no Service {namespace}/{name}. Is the stack deployed there?")
    selector = ",".join(f"{key}={value}" for key, value in (service["spec"].get("selector") or {}).items())
    target = next((one.get("targetPort", port) for one in service["spec"]["ports"] if one["port"] == port), port)
    for pod in connection.items(f"/api/v1/namespaces/{namespace}/pods", labelSelector=selector) if selector else []:
        if (live := Pod(pod)).has("Ready") and live.phase == "Running":
            ports = [one for container in pod["spec"]["containers"] for one in container.get("ports") or []]
            named = {one.get("name"): one["containerPort"] for one in ports}
            return pod["metadata"]["name"], target if isinstance(target, int) else named.get(target, port)
    raise InputError(f"No pod of the Service {namespace}/{name} is ready. Find out why: foxctl doctor")


def _relay(client: socket.socket, session: WebSocketSession, tunnel: Tunnel, closing: threading.Event) -> None:
    client_left = threading.Event()

    def send_requests() -> None:
        with suppress(OSError, HTTPXWSException):
            while data := client.recv(2**15):
                session.send_bytes(bytes([_DATA]) + data)
        client_left.set()

    greeted: set[int] = set()
    with suppress(OSError, HTTPXWSException):
        while not closing.is_set() and not client_left.is_set():
            try:
                message = session.receive_bytes(timeout=0.2)
            except TimeoutError:
                continue
            channel, payload = message[0], message[1:]
            if channel not in greeted:
                greeted.add(channel)
                payload = payload[2:]
                if channel == _DATA:
                    threading.Thread(target=send_requests, daemon=True).start()
            if channel == _DATA:
                client.sendall(payload)
            elif channel == _ERRORS and payload:
                tunnel.failures.append(payload.decode(errors="replace"))
                break
    with suppress(OSError):
        client.shutdown(socket.SHUT_RDWR)
