"""A real MinIO server on loopback, and the stack's own MinIO scripts run against it as processes."""

import io
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import minio

from components.declare import derive
from foxcore.objects.manifest import SecretRef
from foxctl.sandbox.runtime.container import Launch, Surroundings
from foxctl.sandbox.runtime.minio import ENVIRONMENT, is_healthy, server_command
from foxctl.sandbox.toolchain.tools import tool
from tests.support.images import in_image
from tests.support.stacks import find
from tools.waiting import wait_until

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

    def launch(self, platform, container, **overrides):
        """With its rendered command and environment. Only addresses and paths differ."""
        container, path = in_image(container, self.folder / "image", [tool("mc").parent])
        return Launch.of(
            container | {"env": [each for each in container["env"] if each["name"] not in overrides]},
            Surroundings(paths={"/tmp": self.folder}, minio=self.endpoint),
            folder=self.folder,
            image={"PATH": path, **overrides},
            look_up=lambda source: self.secret(platform, source["secretKeyRef"]["name"])[source["secretKeyRef"]["key"]],
        )

    def run_job(self, platform, job_spec, **overrides):
        [container] = job_spec["template"]["spec"]["containers"]
        launch = self.launch(platform, container, **overrides)
        return subprocess.run(launch.command, env=launch.environment, cwd=self.folder, capture_output=True, text=True)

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
    env = {"HOME": str(folder), "MINIO_ROOT_USER": ROOT_USER, "MINIO_ROOT_PASSWORD": password, **ENVIRONMENT}
    command = server_command(["server", str(folder / "data")], server.endpoint, program or tool("minio"))
    with (folder / "minio.log").open("a") as log:
        process = subprocess.Popen(command, env=env, stdout=log, stderr=log, **popen_options)
    try:
        wait_until(lambda: process.poll() is not None or is_healthy(server.endpoint))
        assert process.poll() is None, f"MinIO did not start:\n{(folder / 'minio.log').read_text()}"
        yield server
    finally:
        process.terminate()
        process.wait()
