"""What the tests of `foxctl runs`, of the wait for a node and of the documented workflow need."""

import base64
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from foxcore.placement.pool import GPU
from tests.support.stacks import ROOT


def documented_workflow():
    return re.search(
        r"```yaml\n# manifests/evaluate.yaml\n(.*?)```", (ROOT / "docs/operate/workflows.md").read_text(), re.S
    )[1]


@contextmanager
def out_of_gpus(bench):
    """No node comes, and those that earlier tests woke take no pod."""
    bench.pods.set_autoscaler(on=False)
    nodes = [node["metadata"]["name"] for node in bench.get("nodes") if node["status"]["allocatable"].get(GPU)]
    for node in nodes:
        bench.kubectl("cordon", node)
    try:
        yield
    finally:
        bench.pods.set_autoscaler(on=True)
        for node in nodes:
            bench.kubectl("uncordon", node)


def _node_wait_pod(bench):
    return bench.get("cronjob", "node-wait")["spec"]["jobTemplate"]["spec"]["template"]["spec"]


@contextmanager
def node_wait_limit(bench, seconds):
    """Shorter than the setting allows."""
    env = {each["name"]: each["value"] for each in _node_wait_pod(bench)["containers"][0]["env"]}
    change = ["set", "env", "cronjob/node-wait", "--namespace=foxhunt"]
    bench.kubectl(*change, f"LIMIT_SECONDS={seconds}")
    try:
        yield
    finally:
        bench.kubectl(*change, f"LIMIT_SECONDS={env['LIMIT_SECONDS']}")


def run_node_wait(bench, folder, **changes):
    """The deployed container as a process, with what a kubelet would give it. Returns its output."""
    pod = _node_wait_pod(bench)
    [container] = pod["containers"]
    cluster = yaml.safe_load(bench.state.kubeconfig.read_text())["clusters"][0]["cluster"]
    authority = cluster.get("certificate-authority-data")
    (folder / "ca.crt").write_bytes(
        base64.b64decode(authority) if authority else Path(cluster["certificate-authority"]).read_bytes()
    )
    (folder / "token").write_text(bench.kubectl("create", "token", pod["serviceAccountName"], "--namespace=foxhunt"))
    server = urlsplit(cluster["server"])
    env = {each["name"]: each["value"] for each in container["env"]}
    env |= {
        "ACCOUNT_DIR": folder,
        "KUBERNETES_SERVICE_HOST": server.hostname,
        "KUBERNETES_SERVICE_PORT": str(server.port),
    }
    command = [sys.executable, *container["command"][1:], *container["args"]]
    done = subprocess.run(command, env=env | changes, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def begin_outputs(bench, pod):
    """What Argo's executor does when a step starts. The sandbox's stand-in reports only at the end."""
    metadata = pod["metadata"]
    labels = {
        "workflows.argoproj.io/workflow": metadata["labels"]["workflows.argoproj.io/workflow"],
        "workflows.argoproj.io/report-outputs-completed": "false",
    }
    own = {"name": metadata["annotations"]["workflows.argoproj.io/node-id"], "labels": labels}
    bench.apply({"apiVersion": "argoproj.io/v1alpha1", "kind": "WorkflowTaskResult", "metadata": own})
