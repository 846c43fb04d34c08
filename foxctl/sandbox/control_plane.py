"""A real Kubernetes control plane on loopback: etcd, the API server, the scheduler and the controller manager."""

import base64
import secrets
import socket
import ssl
import subprocess
from http.client import HTTPException, HTTPSConnection

import yaml

from foxctl.sandbox.processes import Processes
from foxctl.sandbox.state import SandboxState
from foxctl.sandbox.toolchain.tools import tool

ROLES = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager")
CONTEXT = "foxhunt-sandbox"
LOOPBACK = "127.0.0.1"
# etcd has no login, so it listens on sockets inside the sandbox's private folder. It wants them spelt like host:port.
_ETCD_CLIENTS, _ETCD_PEERS = "unix://etcd.sock:0", "unix://etcd-peers.sock:0"
# No chart's pod really runs, so its webhooks would refuse everything that they are asked about.
_NO_WEBHOOKS = "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook"


def start_control_plane(state: SandboxState, processes: Processes, service_proxy: str | None = None) -> None:
    _write_certificate(state, processes)
    token = secrets.token_hex(24)
    (state.folder / "tokens.csv").write_text(f"{token},sandbox-admin,sandbox-admin,system:masters\n")
    processes.start(
        "etcd",
        [
            tool("etcd"),
            "--data-dir=etcd",
            f"--listen-client-urls={_ETCD_CLIENTS}",
            f"--advertise-client-urls={_ETCD_CLIENTS}",
            f"--listen-peer-urls={_ETCD_PEERS}",
            f"--initial-advertise-peer-urls={_ETCD_PEERS}",
            f"--initial-cluster=default={_ETCD_PEERS}",
            "--enable-grpc-gateway=false",
        ],
    )
    with reserved_port() as reservation:
        port = reservation.getsockname()[1]
        _write_kubeconfig(state, port, token)
        flags = [*_api_server_flags(state, port), *([] if service_proxy else [_NO_WEBHOOKS])]
        # A Service's address may be a real host on the user's network. The server's own port refuses to be a proxy.
        proxy = {"HTTPS_PROXY": service_proxy or f"http://{LOOPBACK}:{port}"}
        processes.start("kube-apiserver", [tool("kube-apiserver"), *flags], proxy)
        processes.wait_for("kube-apiserver", lambda: _answers(state, port, token, "/readyz"))
    client = [f"--kubeconfig={state.kubeconfig}", "--kube-api-qps=500", "--kube-api-burst=500"]
    alone = [*client, "--secure-port=0", "--leader-elect=false"]
    processes.start("kube-scheduler", [tool("kube-scheduler"), *alone])
    processes.start(
        "kube-controller-manager",
        [
            tool("kube-controller-manager"),
            *alone,
            # No kubelet sends heartbeats, so this controller would declare every node lost.
            "--controllers=*,-node-lifecycle-controller",
            "--pvclaimbinder-sync-period=1s",
            f"--service-account-private-key-file={state.key}",
            f"--root-ca-file={state.certificate}",
            "--flex-volume-plugin-dir=flex-volumes",
        ],
    )
    default_account = "/api/v1/namespaces/default/serviceaccounts/default"
    processes.wait_for("kube-controller-manager", lambda: _answers(state, port, token, default_account))


def reserved_port(port: int = 0) -> socket.socket:
    """Holds a loopback port without listening. Only a server that also asks to share it can bind it meanwhile."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    try:
        reservation.bind((LOOPBACK, port))
    except OSError:
        reservation.close()
        raise
    return reservation


def _api_server_flags(state: SandboxState, port: int) -> list[str]:
    return [
        f"--etcd-servers={_ETCD_CLIENTS}",
        f"--bind-address={LOOPBACK}",
        f"--advertise-address={LOOPBACK}",
        f"--secure-port={port}",
        "--permit-port-sharing",
        "--endpoint-reconciler-type=none",
        f"--tls-cert-file={state.certificate}",
        f"--tls-private-key-file={state.key}",
        "--token-auth-file=tokens.csv",
        "--anonymous-auth=false",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={state.certificate}",
        f"--service-account-signing-key-file={state.key}",
        "--service-cluster-ip-range=10.32.0.0/20",
        "--kubelet-preferred-address-types=InternalIP",
        "--allow-privileged",
        # These need a newer etcd than conda-forge has. Left on, watches fail again and again.
        "--feature-gates=WatchList=false,SizeBasedListCostEstimate=false,DetectCacheInconsistency=false",
    ]


def _write_certificate(state: SandboxState, processes: Processes) -> None:
    request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 365 -subj /CN={CONTEXT}".split()
    extensions = ["-addext", f"subjectAltName=IP:{LOOPBACK}", "-addext", "keyUsage=digitalSignature,keyCertSign"]
    subprocess.run(
        [tool("openssl"), *request, *extensions, "-keyout", state.key, "-out", state.certificate],
        env=processes.environment("openssl"),
        capture_output=True,
        check=True,
    )


def _write_kubeconfig(state: SandboxState, port: int, token: str) -> None:
    cluster = {
        "server": f"https://{LOOPBACK}:{port}",
        "certificate-authority-data": base64.b64encode(state.certificate.read_bytes()).decode(),
    }
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": CONTEXT,
        "clusters": [{"name": CONTEXT, "cluster": cluster}],
        "users": [{"name": CONTEXT, "user": {"token": token}}],
        "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": CONTEXT}}],
    }
    state.kubeconfig.touch(mode=0o600)
    state.kubeconfig.write_text(yaml.safe_dump(kubeconfig))


def _answers(state: SandboxState, port: int, token: str, path: str) -> bool:
    context = ssl.create_default_context(cafile=state.certificate)
    connection = HTTPSConnection(LOOPBACK, port, context=context, timeout=5)
    try:
        connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
