"""All that the steps of our templates need to run as processes: git over SSH, cargo, nsys, MinIO and mc."""

import secrets
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from foxctl.sandbox.toolchain.conda import conda_environment
from foxctl.sandbox.toolchain.tools import tool
from tests.support.git_server import GitServer, serving_git
from tests.support.minio import MinioServer, running_minio
from tests.support.nsys import install_stand_in_gpu
from tests.support.pod_process import Node
from tests.support.stacks import ROOT, prod_platform
from tests.support.steps import run_workflow

DATA_DIRECTORIES = ["futures-baseline", "futures-baseline-mbp10", "futures-baseline-trades"]


@dataclass
class Workshop:
    repository: GitServer
    minio: MinioServer
    node: Node
    changes: dict

    def platform(self, changes=None):
        return prod_platform(self.changes | (changes or {}))

    def run(
        self, template, parameters=None, *, settings=None, platform=None, path=None, after_pod=None, stop_when=None
    ):
        """`settings` are changes under foxhunt:workflows."""
        platform = platform or self.platform({f"workflows.{key}": value for key, value in (settings or {}).items()})
        node = replace(self.node, platform=platform, path=path or self.node.path, stop_when=stop_when)
        return run_workflow(node, template, parameters, after_pod)

    def read(self, stored):
        return self.minio.read(*stored.split("/", 1))


@cache
def build_tools():
    """The machine's own where it has them."""
    if shutil.which("rustc") and shutil.which("cc"):
        found = subprocess.run(["rustc", "--print", "sysroot"], capture_output=True, text=True)
        if (rust := Path(found.stdout.strip(), "bin") / "cargo").is_file():
            return [rust.parent, Path(shutil.which("cc")).parent]
    return [conda_environment("rust=1.90", "gcc") / "bin"]


@contextmanager
def open_workshop(folder):
    checkout = shutil.copytree(ROOT / "tests/e2e/crate", folder / "repository")
    with ExitStack() as stack:
        # Outside a container, nsys records the environment of every process of the machine. Keep no report.
        stack.callback(shutil.rmtree, folder)
        repository = stack.enter_context(serving_git(checkout))
        minio = stack.enter_context(running_minio(folder / "minio", password=secrets.token_hex()))
        repository.commit()
        platform = prod_platform()
        created = minio.create_buckets(platform)
        assert created.returncode == 0, created.stderr
        ssh = Path(shutil.which("ssh") or conda_environment("openssh") / "bin/ssh")
        node = Node(
            folder / "node",
            platform,
            minio,
            path=[install_stand_in_gpu(folder / "gpu"), tool("mc").parent, *build_tools(), ssh.parent],
            # As a key looks after a trip through a web form.
            secrets={"argo-git-ssh-key": {"ssh-privatekey": repository.deploy_key.strip().replace("\n", "\r\n")}},
        )
        node.path.append(Path(shutil.which("git")).parent)
        for directory in DATA_DIRECTORIES:
            (node.claim("training-data-pvc") / directory).mkdir()
            (node.claim("training-data-pvc") / directory / "bars.csv").write_text("bars from the claim")
        changes = {"workflows.git.url": repository.url, "workflows.git.knownHosts": [repository.known_host]}
        yield Workshop(repository, minio, node, changes)
