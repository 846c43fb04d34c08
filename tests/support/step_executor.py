"""A stand-in for the containers of a workflow in the sandbox.

Each pod that Argo's controller makes runs as a process, with the token of the pod's own service account, and the
process's exit status becomes the pod's.
"""

import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml
from lightkube.resources.core_v1 import Pod

from foxcore.project import NAMESPACE
from foxctl.sandbox.simulation.argo_executor import template_of
from foxctl.sandbox.simulation.controls import Outcome
from foxctl.sandbox.toolchain.tools import tool
from tests.support.pod_process import Node


def with_env(template, **values):
    """A copy in which every container that has one of these variables has the given value."""
    template = json.loads(json.dumps(template))
    for container in [template["container"], *template.get("sidecars", [])]:
        for variable in container.get("env", []):
            if variable["name"] in values:
                variable["value"] = values[variable["name"]]
    return template


class StepExecutor:
    def __init__(self, bench, folder, platform, minio, labels, path=()):
        self.bench, self.folder, self.platform, self.minio = bench, folder, platform, minio
        self.labels, self.path = labels, [tool("kubectl").parent, Path(sys.executable).parent, *path]
        self.pods = {}
        """Every pod that was started, by template."""
        self.env = {"POLL_SECONDS": "0.5"}
        """Shorter waits than the templates have."""
        self._runs = {}
        self._threads = ThreadPoolExecutor()
        bench.pods.decide(Outcome(hold=True), labels=labels)

    def start_new_pods(self):
        for pod in self.bench.client.list(Pod, namespace=NAMESPACE, labels=self.labels):
            if pod.status.phase == "Running" and pod.metadata.name not in self._runs:
                self.pods[template_of(pod.to_dict())["name"]] = pod.to_dict()
                self._runs[pod.metadata.name] = self._threads.submit(self._run, pod.to_dict())
        for run in self._runs.values():
            if run.done():
                run.result()

    def result(self, template):
        return self._runs[self.pods[template]["metadata"]["name"]].result()

    def terminate(self, template):
        os.kill(int((self.folder / self.pods[template]["metadata"]["name"] / "pid").read_text()), signal.SIGTERM)

    def close(self):
        for template, pod in self.pods.items():
            if not self._runs[pod["metadata"]["name"]].done():
                self.terminate(template)
        self._threads.shutdown()

    def _run(self, pod):
        name, template = pod["metadata"]["name"], template_of(pod)
        folder = self.folder / name
        folder.mkdir()
        if resource := template.get("resource"):  # Argo's executor hands the manifest to kubectl.
            (folder / "manifest.yaml").write_text(resource["manifest"])
            command = ["kubectl", resource["action"], f"--filename={folder}/manifest.yaml"]
            template["container"] = {"image": "k8s", "command": command}
        template["container"]["command"][:0] = ["sh", "-c", 'echo $$$$ >"$0" && exec "$@"', str(folder / "pid")]
        env = {"KUBECONFIG": str(self._kubeconfig(folder, pod["spec"]["serviceAccountName"]))}
        node = Node(folder, self.platform, self.minio, self.path, env=env)
        result = node.run(with_env(template, **self.env))
        outcome = Outcome(exit_code=result.exit_code, log=result.log, parameters=result.outputs)
        self.bench.pods.decide(outcome, name=name)
        return result

    def _kubeconfig(self, folder, account):
        config = yaml.safe_load(self.bench.state.kubeconfig.read_text())
        token = self.bench.kubectl("create", "token", account, f"--namespace={NAMESPACE}")
        config["users"][0]["user"] = {"token": token.strip()}
        (folder / "kubeconfig").write_text(yaml.safe_dump(config))
        return folder / "kubeconfig"
