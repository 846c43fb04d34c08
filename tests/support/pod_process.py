"""A stand-in for Argo's executor: runs one rendered template as the sandbox runs a pod, and moves its artifacts."""

import json
import shutil
import signal
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from foxctl.sandbox.processes import Processes
from foxctl.sandbox.runtime.container import Launch, Surroundings, signal_all
from foxctl.sandbox.state import SandboxState
from tests.support.images import in_image
from tests.support.minio import MinioServer
from tests.support.stacks import find


@dataclass
class PodResult:
    template: str
    exit_code: int
    log: str
    outputs: dict = field(default_factory=dict)
    stored: list = field(default_factory=list)
    """Each as bucket/key."""


@dataclass
class Node:
    folder: Path
    platform: object
    minio: MinioServer
    path: list
    """Folders with the programs that the images add to their base."""
    secrets: dict = field(default_factory=dict)
    """External Secrets, as {name: {key: text}}."""
    env: dict = field(default_factory=dict)
    """What the images would set."""
    stop_when: object = None
    """Given the template's name and the pod's log so far, says whether the pod is stopped now."""

    @property
    def processes(self):
        """All that its containers have started, in whatever process group."""
        return Processes(SandboxState(self.folder))

    def claim(self, name):
        folder = self.folder / "claims" / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def secret(self, name):
        return self.secrets[name] if name in self.secrets else self.minio.secret(self.platform, name)

    def run(self, template):
        return _Pod(self, template).run()


class _Pod:
    def __init__(self, node, template):
        self.node, self.template = node, template
        # The same in every pod, as a container's paths are.
        self.root = node.folder / "pod"
        self.log = node.folder / "pod.log"
        shutil.rmtree(node.folder / "volumes", ignore_errors=True)
        self.volumes = {volume["name"]: self._volume(volume) for volume in template.get("volumes", [])}

    def run(self):
        self.log.write_text("")
        main, sidecars = self.template["container"], self.template.get("sidecars", [])
        with self._mounted(main):
            for artifact in self.template.get("inputs", {}).get("artifacts", []):
                self._download(artifact)
        for container in self.template.get("initContainers", []):
            with self._mounted(container), self._started(container) as process:
                if process.wait():
                    return PodResult(self.template["name"], process.returncode, self.log.read_text())
        outputs = self.template.get("outputs", {})
        with self._mounted(main, *sidecars):
            with ExitStack() as running:
                processes = [running.enter_context(self._started(container)) for container in [*sidecars, main]]
                exit_code = self._wait(processes)
            parameters = {one["name"]: self._read(one["valueFrom"]) for one in outputs.get("parameters", [])}
            stored = [key for artifact in outputs.get("artifacts", []) for key in self._upload(artifact)]
        return PodResult(self.template["name"], exit_code, self.log.read_text(errors="replace"), parameters, stored)

    def _wait(self, processes):
        """Argo's `wait` container uploads what there is when `main` has ended, or when it gets SIGTERM itself."""
        main, stop_when = processes[-1], self.node.stop_when
        while stop_when and main.poll() is None:
            if stop_when(self.template["name"], self.log.read_text(errors="replace")):
                uploads_at = time.monotonic() + self._head_start()
                # The controller, the kubelet and `wait` may each send it, to the whole process group.
                while main.poll() is None and time.monotonic() < uploads_at:
                    for process in processes:
                        signal_all(process, signal.SIGTERM)
                    time.sleep(0.1)
                signal_all(main)
            time.sleep(0.05)
        return main.wait()

    def _head_start(self):
        patched = json.loads(self.template.get("podSpecPatch", "{}")).get("containers", [])
        return sum(each["lifecycle"]["preStop"]["sleep"]["seconds"] for each in patched if each["name"] == "wait")

    def _volume(self, volume):
        if "persistentVolumeClaim" in volume:
            return self.node.claim(volume["persistentVolumeClaim"]["claimName"])
        folder = self.node.folder / "volumes" / volume["name"]
        folder.mkdir(parents=True)
        files = self.node.secret(volume["secret"]["secretName"]) if "secret" in volume else {}
        if "configMap" in volume:
            files = find(self.node.platform, "ConfigMap", volume["configMap"]["name"])["data"]
        for key, text in files.items():
            (folder / key).write_text(text)
        return folder

    @contextmanager
    def _mounted(self, *containers):
        """Moves the volumes into place. Links would do, but programs resolve them."""
        mounts = {mount["mountPath"]: mount["name"] for one in containers for mount in one.get("volumeMounts", [])}
        shutil.rmtree(self.root, ignore_errors=True)
        self._local("/tmp").mkdir(parents=True)
        for path, name in mounts.items():
            self._local(path).parent.mkdir(parents=True, exist_ok=True)
            self.volumes[name].rename(self._local(path))
        try:
            yield
        finally:
            for path, name in mounts.items():
                self._local(path).rename(self.volumes[name])

    def _local(self, path):
        return self.root / path.lstrip("/")

    @contextmanager
    def _started(self, container):
        paths = {each["mountPath"]: self._local(each["mountPath"]) for each in container.get("volumeMounts", [])}
        name = container.get("name", "main")
        container, path = in_image(container, self.node.folder / "images" / name, self.node.path)
        image = {"PATH": path, "HOME": str(self.root), "TMPDIR": str(self._local("/tmp")), **self.node.env}
        image |= {key: text for key, text in self.node.processes.environment(name).items() if "FOXHUNT" in key}
        surroundings = Surroundings(paths=paths, minio=self.node.minio.endpoint)
        launch = Launch.of(container, surroundings, folder=self.root, image=image, look_up=self._look_up)
        process = launch.start(self.log)
        try:
            yield process
        finally:
            signal_all(process)
            self.node.processes.kill(name)
            process.wait()

    def _look_up(self, source):
        if "fieldRef" in source:
            return f"stand-in-{source['fieldRef']['fieldPath']}"
        return self.node.secret(source["secretKeyRef"]["name"])[source["secretKeyRef"]["key"]]

    def _read(self, source):
        file = self._local(source["path"])
        return file.read_text().removesuffix("\n") if file.exists() else source["default"]

    def _client(self, place):
        keys = [
            self.node.secret(place[one]["name"])[place[one]["key"]] for one in ("accessKeySecret", "secretKeySecret")
        ]
        return self.node.minio.client(*keys)

    def _download(self, artifact):
        place, target = artifact["s3"], self._local(artifact["path"])
        client = self._client(place)
        names = [item.object_name for item in client.list_objects(place["bucket"], place["key"], recursive=True)]
        files = {name: target / name.removeprefix(f"{place['key']}/") for name in names if f"{place['key']}/" in name}
        files = {place["key"]: target} if place["key"] in names else files
        assert files or artifact.get("optional"), f"The input {place['bucket']}/{place['key']} does not exist."
        for name, file in files.items():
            client.fget_object(place["bucket"], name, str(file))

    def _upload(self, artifact):
        place, source = artifact["s3"], self._local(artifact["path"])
        assert source.exists() or artifact.get("optional"), f"The output {artifact['path']} does not exist."
        for file in sorted(file for file in [source, *source.rglob("*")] if file.is_file()):
            key = (place["key"] / file.relative_to(source)).as_posix()
            self._client(place).fput_object(place["bucket"], key, str(file))
            yield f"{place['bucket']}/{key}"
