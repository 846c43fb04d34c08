"""The stand-in kubelet's port, which the API server calls for logs, forwarded ports and `kubectl exec`."""

import ssl
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from threading import Thread
from urllib.parse import parse_qs, urlsplit

from lightkube import ApiError, Client
from lightkube.resources.core_v1 import Pod

from foxcore.objects.manifest import Json
from foxctl.sandbox.control_plane import LOOPBACK
from foxctl.sandbox.runtime.minio import is_server
from foxctl.sandbox.runtime.runtime import addresses, log_file, pod_folder
from foxctl.sandbox.simulation.controls import Controls, Outcome
from foxctl.sandbox.simulation.port_forward import forward
from foxctl.sandbox.simulation.view import is_finished
from foxctl.sandbox.state import SandboxState

LOG_LABEL = "[sandbox] This log is simulated: no container ran.\n"


def serve_kubelet(state: SandboxState, client: Client, controls: Controls) -> int:
    """Starts the server, and returns its port."""

    def pod(namespace: str, name: str) -> Json:
        return client.get(Pod, name, namespace=namespace).to_dict()

    def is_minio(found: Json) -> bool:
        return pod_folder(state, found).exists() and any(map(is_server, found["spec"]["containers"]))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            query = parse_qs(url.query)
            match url.path.strip("/").split("/"):
                case ["containerLogs", namespace, name, container]:
                    with suppress(ApiError, OSError):
                        self._send_log(namespace, name, container, query)
                    return
                case ["portForward", namespace, name] if "port" in query and is_minio(pod(namespace, name)):
                    with suppress(OSError):
                        port, minio = int(query["port"][0]), addresses(state).read().minio
                        forward(self.connection, self.path, self.headers.items(), port, minio)
                    return
                case ["exec", _, name, _] if "kill" in " ".join(query.get("command", [])):
                    # This is how Argo stops a step.
                    controls.decide(Outcome(exit_code=143), name=name, times=1)
            self.send_error(HTTPStatus.NOT_IMPLEMENTED, "The sandbox's kubelet does not do that")

        do_POST = do_GET  # noqa: N815

        def _send_log(self, namespace: str, name: str, container: str, query: dict[str, list[str]]) -> None:
            found = pod(namespace, name)
            file = log_file(state, found, container)
            simulated = (LOG_LABEL + controls.outcome_for(found).log).encode()
            self.send_response(HTTPStatus.OK)
            self.end_headers()
            with file.open("rb") if file.exists() else BytesIO(simulated) as log:
                lines = log.readlines()
                self.wfile.writelines(lines[max(len(lines) - int(query.get("tailLines", [len(lines)])[0]), 0) :])
                while query.get("follow") == ["true"] and not is_finished(found):
                    time.sleep(0.5)
                    found = pod(namespace, name)
                    self.wfile.write(log.read())

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(state.certificate, state.key)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
