"""A real MinIO server on loopback, and the stack's own MinIO scripts run against it as processes."""

import io
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import minio

from components.declare import derive
from foxcore.objects.manifest import SecretRef
from foxctl.sandbox.toolchain.tools import tool
from tests.support.stacks import find

ROOT_USER = "foxhunt-minio"
ROOT_PASSWORD = "-p@ss/w:rd $HOME 'quoted'"


@dataclass
class MinioServer:
    folder: Path
    port: int
    password: str

    @property
    def endpoint(self):
        return f"127.0.0.1:{self.port}"

    @property
    def url(self):
        return f"http://{self.endpoint}"

    def client(self, access_key=ROOT_USER, secret_key=None):
        return minio.Minio(self.endpoint, access_key=access_key, secret_key=secret_key or self.password, secure=False)

    def put(self, bucket, name, data, client=None):
        return (client or self.client()).put_object(bucket, name, io.BytesIO(data), len(data))

    def read(self, bucket, name):
        return self.client().get_object(bucket, name).read()

    def names(self, bucket, prefix=""):
        return sorted(item.object_name for item in self.client().list_objects(bucket, prefix, recursive=True))

    def secret(self, platform, name):
        """The stack's Secret as a pod would see it, given this server's password."""

        def resolve(value):
            if not isinstance(value, SecretRef):
                return value
            return derive(self.password, value.purpose) if value.purpose else self.password

        return {key: resolve(value) for key, value in find(platform, "Secret", name)["stringData"].items()}

    def scoped_client(self, platform, key):
        """`key` is a StoreKey, such as platform.site.store.workflows_key."""
        secret = self.secret(platform, key.secret)
        return self.client(secret[key.access_field], secret[key.secret_field])

    def run_job(self, platform, job_spec, **overrides):
        """Runs a Job's container with its rendered command and environment. Only addresses and paths differ."""
        [container] = job_spec["template"]["spec"]["containers"]
        env = {"PATH": f"{tool('mc').parent}:{os.defpath}"}
        for variable in container["env"]:
            if variable["name"] not in overrides:
                source = variable.get("valueFrom", {}).get("secretKeyRef")
                env[variable["name"]] = (
                    self.secret(platform, source["name"])[source["key"]] if source else variable["value"]
                )
        env |= {"MINIO_URL": self.url, "HOME": str(self.folder), "MC_CONFIG_DIR": str(self.folder / "mc"), **overrides}
        return subprocess.run(container["command"], env=env, cwd=self.folder, capture_output=True, text=True)

    def create_buckets(self, platform, **overrides):
        return self.run_job(platform, find(platform, "Job", "minio-init-buckets")["spec"], **overrides)


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def running_minio(folder, password=ROOT_PASSWORD, program=None, **popen_options):
    """Serves `folder`/data. `popen_options` may hold `user` and `group`."""
    server = MinioServer(folder, free_port(), password)
    (folder / "data").mkdir(parents=True, exist_ok=True)
    env = {
        "HOME": str(folder),
        "MINIO_ROOT_USER": ROOT_USER,
        "MINIO_ROOT_PASSWORD": password,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CI_CD": "on",  # Lets it use a folder on the root disk.
    }
    command = [program or tool("minio"), "server", folder / "data", "--address", server.endpoint]
    with (folder / "minio.log").open("a") as log:
        process = subprocess.Popen(command, env=env, stdout=log, stderr=log, **popen_options)
    try:
        _wait_until_healthy(server, process)
        yield server
    finally:
        process.terminate()
        process.wait()


def _wait_until_healthy(server, process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{server.url}/minio/health/cluster", timeout=5).close()
        except OSError:
            time.sleep(0.1)
        else:
            return
    raise AssertionError(f"MinIO did not start:\n{(server.folder / 'minio.log').read_text()}")
