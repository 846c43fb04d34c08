"""The real MPI operator and Kueue, installed from their recipes and run in place of their simulated pods.

Each has its Deployment's arguments and its service account's rights. Kueue's webhooks are the chart's, unchanged.
"""

import base64
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import yaml

from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.simulation.controls import Outcome
from tests.support.charts import published
from tests.support.operators.isolation import LOOPBACK, dial, isolated, relay
from tests.support.operators.programs import KUEUE, MPI_OPERATOR
from tests.support.sandbox import succeeded, wait_until

_KUEUE_NAMESPACE, _KUEUE_DEPLOYMENT = "kueue-system", "kueue-controller-manager"
_KUEUE_SERVICES = {f"kueue-webhook-service.{_KUEUE_NAMESPACE}.svc:443": 9443}


@contextmanager
def operators_beside(bench):
    """For a bench that has not started yet. Nothing runs until `install`."""
    with TemporaryDirectory() as folder:  # A socket's path must be short.
        operators = Operators(bench, Path(folder))
        listeners = [
            relay(operators.way_out, lambda _: dial((LOOPBACK, operators.api_port))),
            proxy := relay((LOOPBACK, 0), lambda _: dial(operators.way_in)),
        ]
        bench.service_proxy = f"http://{LOOPBACK}:{proxy.getsockname()[1]}"
        try:
            yield operators
        finally:
            for listener in listeners:
                listener.shutdown(socket.SHUT_RDWR)


class Operators:
    def __init__(self, bench, folder):
        self.bench, self.folder = bench, folder
        self.way_out, self.way_in = str(folder / "out.sock"), str(folder / "in.sock")

    @property
    def api_port(self):
        return urlsplit(self._kubeconfig["clusters"][0]["cluster"]["server"]).port

    def install(self, changes):
        """One `up` for both operators and these changes. Kueue's pod is ready only once the real Kueue answers."""
        MPI_OPERATOR.installed(), KUEUE.installed()
        self._lock(changes)
        self.bench.pods.decide(Outcome(start=False), name=f"{_KUEUE_DEPLOYMENT}-*")
        with ThreadPoolExecutor() as threads:
            up = threads.submit(self.bench.up)
            try:
                # Helm creates the webhooks last.
                wait_until(lambda: up.done() or self.bench.get("validatingwebhookconfigurations"))
                if not up.done():
                    self.start_kueue()
            finally:
                self.bench.pods.reset()
            succeeded(up.result())
        self._start(MPI_OPERATOR, "mpi-operator", "mpi-operator")

    def start_kueue(self):
        certificates, config_file = self.folder / "certificates", self.folder / "kueue.yaml"
        [text] = self.bench.get("configmap", "kueue-manager-config", namespace=_KUEUE_NAMESPACE)["data"].values()
        outside_a_pod = {"webhook": {"certDir": str(certificates)}, "leaderElection": {"leaderElect": False}}
        config_file.write_text(yaml.safe_dump(yaml.safe_load(text) | outside_a_pod))
        # The visibility server writes to /visibility.
        flags = [f"--config={config_file}", "--feature-gates=VisibilityOnDemand=false"]
        self._start(KUEUE, _KUEUE_NAMESPACE, _KUEUE_DEPLOYMENT, flags, self.way_in, _KUEUE_SERVICES)
        self.bench.processes.wait_for(KUEUE.name, lambda: self._mount_certificates(certificates))
        self.bench.processes.wait_for(KUEUE.name, self._kueue_answers)

    def stop_kueue(self):
        self.bench.processes.kill(KUEUE.name)

    def _lock(self, changes):
        """From the modules' own files. The recipe's checksum stays, so the real manifest must match it."""

        with published(self.folder / "served") as url:
            shutil.copyfile(MPI_OPERATOR.source() / "deploy/v2beta1/mpi-operator.yaml", self.folder / "served/mpi.yaml")
            charts = {
                "mpi-operator": {"recipe": "mpi-operator", "manifest": {"url": f"{url}/mpi.yaml"}},
                "kueue": {"recipe": "kueue", "chart": {"path": str(KUEUE.source() / "charts/kueue")}},
            }
            self.bench.edit({"charts": charts, **changes})
            locked = self.bench.foxctl("charts", "lock")
        assert locked.returncode == 0, locked.stderr

    @property
    def _kubeconfig(self):
        return yaml.safe_load(self.bench.state.kubeconfig.read_text())

    def _start(self, program, namespace, deployment, flags=(), way_in=None, services=None):
        pod = self.bench.get("deployment", deployment, namespace=namespace)["spec"]["template"]["spec"]
        token = self.bench.kubectl("create", "token", pod["serviceAccountName"], f"--namespace={namespace}")
        config, file = self._kubeconfig, self.folder / f"{program.name}.kubeconfig"
        config["users"][0]["user"] = {"token": token.strip()}
        file.write_text(yaml.safe_dump(config))
        command = [program.installed(), *pod["containers"][0]["args"], *flags]
        inside = isolated(command, self.api_port, self.way_out, way_in, services)
        self.bench.processes.start(program.name, inside, {"KUBECONFIG": str(file), "TMPDIR": str(self.folder)})

    def _mount_certificates(self, folder):
        """Kueue writes them to a Secret, and waits for the kubelet to mount that."""
        data = self.bench.get("secret", "kueue-webhook-server-cert", namespace=_KUEUE_NAMESPACE).get("data", {})
        folder.mkdir(exist_ok=True)
        for name, content in sorted(data.items(), key=lambda item: item[0] == "tls.crt"):
            (folder / name).write_bytes(base64.b64decode(content))
        return data

    def _kueue_answers(self):
        try:
            return self.bench.kubectl("create", "job", "probe", "--image=probe", "--dry-run=server")
        except SandboxError:
            return False
