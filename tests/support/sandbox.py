"""A sandbox and a temporary project, as the end-to-end tests use them."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.objects.manifest import kube_object
from foxcore.placement.pool import GPU, POOL_LABEL
from foxcore.project import NAMESPACE
from foxctl.sandbox.incident.scenario import use_claims
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.state import FOLDER_VARIABLE, SandboxState
from foxctl.yaml_writer import dump_yaml
from tests.support.stacks import REMOVE, write_project
from tools.waiting import wait_until  # noqa: F401  # Tests take it from here, with the bench.

FOXCTL = [sys.executable, "-m", "foxctl"]


def succeeded(run):
    assert run.ok, run.output
    return run


def pod_on(pool, name, *, claim=None, limits=None):
    """A pod that runs once, on this pool."""
    spec = {
        "nodeSelector": {POOL_LABEL: pool},
        "tolerations": [{"key": GPU, "operator": "Exists"}],
        "restartPolicy": "Never",
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}] if claim else [],
        "containers": [{"name": "main", "image": "registry.example/test:1", "resources": {"limits": limits or {}}}],
    }
    return kube_object("v1", "Pod", name, NAMESPACE, spec=spec)


class Bench(Sandbox):
    """`project` may be set to another one, such as what `foxctl adopt` wrote."""

    def __init__(self, folder):
        super().__init__(SandboxState(folder / "sandbox"))
        self.project = write_project(folder / "project")
        self.pods = self.controls
        self.set_secret = self.engine.set_secret

    def edit(self, changes):
        """`changes` is like {"pools.gitlab.max": 2, "runners.rl": REMOVE}, or a function that alters the settings."""
        [document] = read_yaml(self.project.stack_file, PULUMI)
        config = {key.removeprefix("foxhunt:"): value for key, value in document.data["config"].items()}
        if callable(changes):
            changes(config)
        else:
            for path, value in changes.items():
                _change(config, path.split("."), value)
        config = {key if ":" in key else f"foxhunt:{key}": value for key, value in config.items()}
        self.project.stack_file.write_text(dump_yaml({"config": config}))

    @contextmanager
    def edited(self, changes=None, manifests=None):
        """Afterwards the files are as they were; whatever `up` did meanwhile stays. `manifests` maps names to text."""
        added = {self.project.manifests_dir / name: text for name, text in (manifests or {}).items()}
        before = {file: file.read_bytes() for file in (self.project.stack_file, *added) if file.exists()}
        try:
            if changes:
                self.edit(changes)
            for file, text in added.items():
                file.write_text(text)
            yield
        finally:
            for file in added:
                file.unlink(missing_ok=True)
            for file, content in before.items():
                file.write_bytes(content)

    def pulumi(self, *arguments):
        return self.engine.run(self.project, *arguments)

    def up(self, *flags, preview_first=False):
        return self.pulumi("up", "--yes", *([] if preview_first else ["--skip-preview"]), *flags)

    def preview(self, *flags):
        return self.pulumi("preview", *flags)

    def get(self, *what, namespace=NAMESPACE):
        """`get("pods")` is a list of objects, and `get("pod", name)` one object."""
        found = json.loads(self.kubectl("get", *what, f"--namespace={namespace}", "--output=json"))
        return found.get("items", found)

    def apply(self, *bodies):
        self.kubectl("apply", f"--namespace={NAMESPACE}", "--filename=-", stdin="---\n".join(map(dump_yaml, bodies)))

    def bind(self, *claims, pool="platform"):
        use_claims(self, list(claims), pool)

    def uids(self):
        """The UID of every object that a stack declares or Helm installs, by kind and name."""
        kinds = "ns,sc,pv,pvc,secrets,cm,sa,svc,deploy,jobs,netpol,roles,rolebindings,workflowtemplates,cronworkflows"
        return {(each["kind"], each["metadata"]["name"]): each["metadata"]["uid"] for each in self.get(kinds)}

    @property
    def environment(self):
        """Makes this the sandbox that foxctl finds."""
        return {**os.environ, FOLDER_VARIABLE: str(self.state.folder)}

    def foxctl(self, *arguments):
        """Runs it in the project's folder."""
        return subprocess.run(
            [*FOXCTL, *arguments], cwd=self.project.root, env=self.environment, capture_output=True, text=True
        )


def _change(section, path, value):
    for key in path[:-1]:
        section = section.setdefault(key, {})
    if value is REMOVE:
        del section[path[-1]]
    else:
        section[path[-1]] = value


@contextmanager
def bench_in(folder):
    """Not started yet. Whatever happens, no process is left."""
    bench = Bench(folder)
    try:
        yield bench
    finally:
        bench.stop()
