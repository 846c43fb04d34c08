"""The backup's Jobs as processes, with real restic, rclone and MinIO. A stand-in for the kubelet."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from minio.commonconfig import CopySource

from components.backup.jobs import Jobs
from components.loader import load_platform
from foxctl.backup.actions import Restore
from foxctl.backup.snapshots import Snapshot, choose
from foxctl.sandbox.runtime.container import Launch, Surroundings, signal_all
from foxctl.sandbox.toolchain.tools import tool
from tests.support.cli import Result, foxctl
from tests.support.images import in_image
from tests.support.minio import ROOT_USER
from tests.support.stacks import find, write_project

PASSWORD = "-a 'long' p@ss $HOME"
BUCKET, CLAIM = "bucket/foxhunt-models", "claim/test-data-pvc"
VAULT = "vault"


class BackedUpStack:
    """The prod stack, with a repository in a folder of its own in the bucket VAULT."""

    def __init__(self, folder, minio, **settings):
        self.folder, self.minio, self.client = folder, minio, minio.client()
        self.prefix = folder.name.lower()
        backup = {"enabled": True, "endpoint": minio.url, "bucket": VAULT, "folder": self.prefix, **settings}
        self.project = write_project(folder / "project", {"backup": backup})
        self.platform = load_platform(self.project)
        self.jobs = Jobs(self.platform.backup.settings, self.platform.site)
        self.sources = {str(source): source for source in self.platform.backup.coverage.sources}
        self.keys = {"password": PASSWORD, "access-key": ROOT_USER, "secret-key": minio.password}
        self.claim, self.log = folder / "claim", folder / "pod.log"
        self.claim.mkdir()

    def init(self):
        return self.run(find(self.platform, "Job", "backup-init")["spec"])

    def copy_repository_of(self, other):
        for name in other.files():
            source = CopySource(VAULT, name)
            self.client.copy_object(VAULT, name.replace(other.prefix, self.prefix, 1), source)

    def backup_job(self, *names):
        return self.jobs.backup([self.sources[name] for name in names])

    def back_up(self, *names, **variables):
        return self.run(self.backup_job(*names), **variables)

    def drill(self, *names, **variables):
        return self.run(self.jobs.drill([self.sources[name] for name in names]), **variables)

    def restore_job(self, name, **options):
        snapshot = choose([each for each in self.snapshots() if each.source == name], options.get("at"))
        return self.jobs.restore(self.sources[name], Restore(name, **options).variables(snapshot))

    def restore(self, name, **options):
        return self.run(self.restore_job(name, **options))

    def run(self, job, **variables):
        with self.started(job, **variables) as process:
            return Result(process.wait(), self.log.read_text(errors="replace"), "")

    @contextmanager
    def started(self, job, restic=None, **variables):
        """Leaving the block kills whatever still runs, as the loss of a node would."""
        pod = job["template"]["spec"]
        with tempfile.TemporaryDirectory(dir=self.folder) as root:
            volumes = {
                each["name"]: self.claim if "persistentVolumeClaim" in each else Path(root, each["name"])
                for each in pod["volumes"]
            }
            for folder in volumes.values():
                folder.mkdir(exist_ok=True)
            [first], [main] = pod["initContainers"], pod["containers"]
            assert self._start(first, volumes, [tool("rclone")], {}).wait() == 0
            process = self._start(main, volumes, [restic or tool("restic"), tool("jq")], variables)
            try:
                yield process
            finally:
                signal_all(process)
                process.wait()

    def _start(self, container, volumes, programs, variables):
        def look_up(source):
            name, key = source["secretKeyRef"]["name"], source["secretKeyRef"]["key"]
            return (self.keys if name == "backup" else self.minio.secret(self.platform, name))[key]

        paths = {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]}
        container, path = in_image(container, self.folder / "image", [program.parent for program in programs])
        surroundings = Surroundings(paths=paths, minio=self.minio.endpoint)
        self.log.write_text("")
        launch = Launch.of(container, surroundings, folder=self.folder, image={"PATH": path}, look_up=look_up)
        launch.environment |= variables
        return launch.start(self.log)

    @property
    def variables(self):
        """What foxctl needs with no cluster."""
        named = {f"FOXHUNT_BACKUP_{name.upper().replace('-', '_')}": value for name, value in self.keys.items()}
        return named | {"KUBECONFIG": str(self.folder / "no-cluster"), "XDG_CACHE_HOME": str(self.folder / "cache")}

    def foxctl(self, *arguments):
        tools = os.pathsep.join([str(tool("restic").parent), str(tool("jq").parent), os.defpath])
        with patch.dict(os.environ, self.variables | {"PATH": tools}), tempfile.TemporaryFile("w+") as log:
            with patch("foxctl.backup.repository._STDERR", log.fileno()):
                done = foxctl(*arguments, cwd=self.project.root)
            log.seek(0)
            return Result(done.status, done.stdout, done.stderr + log.read())

    def restic(self, *arguments):
        """Plain restic, as docs/operate/backup.md calls it."""
        env = {
            "RESTIC_REPOSITORY": f"s3:{self.minio.url}/{VAULT}/{self.prefix}",
            "RESTIC_PASSWORD": PASSWORD,
            "AWS_ACCESS_KEY_ID": ROOT_USER,
            "AWS_SECRET_ACCESS_KEY": self.minio.password,
        }
        command = [tool("restic"), "--no-cache", *arguments]
        return subprocess.run(command, env=env, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def snapshots(self):
        return sorted(map(Snapshot.of, json.loads(self.restic("snapshots", "--json"))), key=lambda each: each.time)

    def files(self, under=""):
        return self.minio.names(VAULT, f"{self.prefix}/{under}")


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def described(folder):
    """Each entry's mode, with a file's checksum and time, or a link's target."""

    def describe(path):
        if path.is_symlink():
            return path.readlink()
        status = path.stat()
        if path.is_dir():
            return status.st_mode
        return status.st_mode, status.st_mtime_ns, hashlib.sha256(path.read_bytes()).hexdigest()

    return {str(path.relative_to(folder)): describe(path) for path in folder.rglob("*")}


def empty(folder):
    subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    shutil.rmtree(folder)
    folder.mkdir()
