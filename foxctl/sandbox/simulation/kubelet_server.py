"""The stand-in kubelet's port, which the API server calls for `kubectl logs` and `kubectl exec`."""

import ssl
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

from lightkube import ApiError, Client
from lightkube.resources.core_v1 import Pod

from foxcore.objects.manifest import Json
from foxctl.sandbox.control_plane import LOOPBACK
from foxctl.sandbox.simulation.controls import Controls, Outcome
from foxctl.sandbox.simulation.view import is_finished
from foxctl.sandbox.state import SandboxState

LOG_LABEL = "[sandbox] This log is simulated: no container ran.\n"


def serve_kubelet(state: SandboxState, client: Client, controls: Controls) -> int:
    """Starts the server, and returns its port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            query = parse_qs(url.query)
            match url.path.strip("/").split("/"):
                case ["containerLogs", namespace, name, _]:
                    with suppress(ApiError, OSError):
                        self._send_log(namespace, name, follow=query.get("follow") == ["true"])
                    return
                case ["exec", _, name, _] if "kill" in " ".join(query.get("command", [])):
                    # This is how Argo stops a step.
                    controls.decide(Outcome(exit_code=143), name=name, times=1)
            self.send_error(HTTPStatus.NOT_IMPLEMENTED, "The sandbox runs no container")

        do_POST = do_GET  # noqa: N815

        def _send_log(self, namespace: str, name: str, *, follow: bool) -> None:
            def pod() -> Json:
                return client.get(Pod, name, namespace=namespace).to_dict()

            log = controls.outcome_for(pod()).log
            self.send_response(HTTPStatus.OK)
            self.end_headers()
            self.wfile.write((LOG_LABEL + log).encode())
            while follow and not is_finished(pod()):
                time.sleep(0.5)

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(state.certificate, state.key)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
