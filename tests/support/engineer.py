"""An engineer who has the stack's Role and nothing else."""

import json
import subprocess
from dataclasses import dataclass

import yaml

from foxcore.project import NAMESPACE
from tests.support.sandbox import FOXCTL, wait_until
from tests.support.stacks import find, prod_platform

USER = f"system:serviceaccount:{NAMESPACE}:engineer"


@dataclass
class Started:
    """A foxctl that is still running, with its output in files."""

    process: subprocess.Popen
    files: tuple

    @property
    def stdout(self):
        return self.files[0].read_text()

    @property
    def stderr(self):
        return self.files[1].read_text()

    def says(self, text):
        wait_until(lambda: text in self.stderr or self.process.poll() is not None)
        assert text in self.stderr, self.stderr
        return self

    def ends(self, exit_code=0):
        assert self.process.wait(timeout=400) == exit_code, self.stderr
        return self

    @property
    def run_name(self):
        return self.says("Submitted ").stderr.partition("Submitted ")[2].split()[0]


class Engineer:
    def __init__(self, bench, folder):
        self.bench, self.folder, self.started = bench, folder, []
        bench.kubectl("create", "serviceaccount", "engineer", f"--namespace={NAMESPACE}")
        bench.apply(find(prod_platform({"workflows.engineers.users": [USER]}), "RoleBinding", "foxctl-user"))
        config = yaml.safe_load(bench.state.kubeconfig.read_text())
        token = bench.kubectl("create", "token", "engineer", f"--namespace={NAMESPACE}", "--duration=2h")
        config["users"][0]["user"] = {"token": token.strip()}
        self.kubeconfig = folder / "kubeconfig"
        self.kubeconfig.write_text(json.dumps(config))

    def start(self, *arguments, **env):
        files = tuple(self.folder / f"{len(self.started)}.{stream}" for stream in ("stdout", "stderr"))
        env = {**self.bench.environment, "KUBECONFIG": str(self.kubeconfig), **env}
        with files[0].open("w") as stdout, files[1].open("w") as stderr:
            process = subprocess.Popen(
                [*FOXCTL, *arguments], cwd=self.bench.project.root, env=env, stdout=stdout, stderr=stderr
            )
        self.started.append(process)
        return Started(process, files)

    def leave(self):
        for process in self.started:
            process.kill()
            process.wait()
