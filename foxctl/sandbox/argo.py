"""Argo's real workflow controller, as a process beside the control plane."""

from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import yaml
from lightkube.resources.core_v1 import ConfigMap

from foxcore.objects.manifest import Json, kube_object
from foxcore.project import NAMESPACE
from foxctl.sandbox.control_plane import reserved_port
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.toolchain.tools import ARGO_CONTROLLER, ARGO_CRDS

if TYPE_CHECKING:
    from foxctl.sandbox.sandbox import Sandbox

ROLE = "workflow-controller"
_CONFIG = "sandbox-workflow-controller"
_HEALTH_PORT = 6060
_STARTED = "Current Worker Numbers"


def install_crds(sandbox: "Sandbox") -> None:
    """The full CRDs, which validate templates. The stand-in chart has only bare ones, and leaves these in place."""
    crds = ARGO_CONTROLLER.installed().with_name(ARGO_CRDS)
    sandbox.kubectl("apply", "--server-side", "--force-conflicts", "--validate=false", f"--filename={crds}")
    sandbox.kubectl("wait", "--for=condition=Established", "--timeout=300s", "crd", "--all")


def start_controller(sandbox: "Sandbox", namespace: str = NAMESPACE) -> None:
    """Starts it, or restarts it, with the configuration that Argo's release holds now."""
    sandbox.processes.kill(ROLE)
    config = {
        **_deployed_config(sandbox, namespace),
        "metricsConfig": {"enabled": False},
        "telemetryConfig": {"enabled": False},
    }
    body = kube_object("v1", "ConfigMap", _CONFIG, namespace, data={"config": yaml.safe_dump(config)})
    sandbox.kubectl("apply", "--server-side", "--filename=-", stdin=yaml.safe_dump(body))
    log = sandbox.state.logs / f"{ROLE}.log"
    log.unlink(missing_ok=True)
    command = [
        str(ARGO_CONTROLLER.installed()),
        f"--kubeconfig={sandbox.state.kubeconfig}",
        f"--namespace={namespace}",
        "--namespaced",
        f"--configmap={_CONFIG}",
        "--executor-image=sandbox.invalid/argoexec:simulated",
        "--qps=200",
        "--burst=200",
    ]
    with ExitStack() as held:
        # The controller would serve its health check on every interface, but carries on if the port is taken.
        # So it inherits a socket that takes the port and never listens.
        sockets = []
        with suppress(OSError):
            sockets.append(held.enter_context(reserved_port(_HEALTH_PORT)).fileno())
        environment = {"LEADER_ELECTION_DISABLE": "true", "DEFAULT_REQUEUE_TIME": "1s"}
        sandbox.processes.start(ROLE, command, environment, keep_open=sockets)
    sandbox.processes.wait_for(ROLE, lambda: _STARTED in log.read_text(errors="replace"))


def _deployed_config(sandbox: "Sandbox", namespace: str) -> Json:
    for config_map in sandbox.client.list(ConfigMap, namespace=namespace):
        body = config_map.to_dict()
        if body["metadata"]["name"].endswith("workflow-controller-configmap"):
            sections = {key: yaml.safe_load(text) for key, text in body.get("data", {}).items()}
            return sections.get("config") or {} if "config" in sections else sections
    raise SandboxError("--argo needs Argo's configuration, and the stack deploys none. Set argo.enabled to true.")
