"""A stand-in for the container runtime, for the pods that are vouched for. A mount is the folder of its disk."""

import base64
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from lightkube import ApiError, Client
from lightkube.resources.apps_v1 import ReplicaSet
from lightkube.resources.batch_v1 import Job
from lightkube.resources.core_v1 import Secret
from pydantic import BaseModel

from foxcore.objects.manifest import Json, map_at, value_at
from foxctl.sandbox.processes import Processes
from foxctl.sandbox.runtime import minio
from foxctl.sandbox.runtime.container import Launch, Surroundings
from foxctl.sandbox.runtime.pod import TERMINATION_LOG, RealContainer, RealPod
from foxctl.sandbox.runtime.vouched import TOKEN_MOUNT, Vouched
from foxctl.sandbox.scaleway.disks import disk_folder
from foxctl.sandbox.state import SandboxState, remove_tree
from foxctl.sandbox.stored import Stored

ROLE = "pod"
DiskOf = Callable[[str], str | None]
"""From a claim's namespace/name to the id of its disk."""


class Addresses(BaseModel):
    """Each as host:port."""

    minio: str = ""
    object_storage: str = ""


def addresses(state: SandboxState) -> Stored[Addresses]:
    return Stored(state.folder / "addresses.json", Addresses)


def pod_folder(state: SandboxState, pod: Json) -> Path:
    """It exists if the pod runs, or ran, as real processes."""
    return state.folder / "pods" / str(pod["metadata"]["uid"])


def launch_file(state: SandboxState, pod: Json, container: str) -> Path:
    return pod_folder(state, pod) / f"{container}.json"


def log_file(state: SandboxState, pod: Json, container: str) -> Path:
    return pod_folder(state, pod) / f"{container}.log"


class CannotStartError(Exception):
    """The pod waits, for the `reason` that a kubelet would give."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class MissingDiskError(CannotStartError):
    def __init__(self, claim: str) -> None:
        super().__init__("ContainerCreating", f"the disk of the claim {claim} was not found")


class Runtime:
    def __init__(self, state: SandboxState, client: Client, object_storage: str, changed: Callable[[], None]) -> None:
        self._state, self._client, self._changed = state, client, changed
        self._vouched = Vouched(state.folder)
        self._pods: dict[str, RealPod] = {}
        self._minio, self._nowhere = minio.Port(), minio.Port()
        self._object_storage = object_storage
        with addresses(state).edit() as known:
            known.minio, known.object_storage = self._minio.address, object_storage

    def get(self, pod: Json) -> RealPod | None:
        return self._pods.get(pod["metadata"]["uid"])

    def may_run(self, pod: Json) -> bool:
        return self._vouched.includes(pod, self._owners(pod))

    def start(self, pod: Json, disk_of: DiskOf) -> RealPod:
        spec, folder = pod["spec"], pod_folder(self._state, pod)
        volumes = {volume["name"]: self._volume(pod, volume, disk_of) for volume in spec.get("volumes", [])}
        first, main = (
            [self._container(pod, each, volumes) for each in spec.get(group, [])]
            for group in ("initContainers", "containers")
        )
        disks = [path for path in volumes.values() if not path.is_relative_to(folder)]
        real = self._pods[pod["metadata"]["uid"]] = RealPod(pod, first, main, disks, self._changed)
        return real

    def forget_all_but(self, pods: Iterable[Json]) -> None:
        """The others end as in a power cut."""
        for uid in self._pods.keys() - {pod["metadata"]["uid"] for pod in pods}:
            self._pods.pop(uid).kill()
            remove_tree(pod_folder(self._state, {"metadata": {"uid": uid}}))

    def _owners(self, body: Json) -> Iterator[str]:
        namespace = body["metadata"]["namespace"]
        for owner in body["metadata"].get("ownerReferences", []):
            yield f"{owner['kind']}/{namespace}/{owner['name']}"
            if owner["kind"] == "Job":
                yield from self._owners(self._client.get(Job, owner["name"], namespace=namespace).to_dict())
            elif owner["kind"] == "ReplicaSet":
                yield from self._owners(self._client.get(ReplicaSet, owner["name"], namespace=namespace).to_dict())

    def _volume(self, pod: Json, volume: Json, disk_of: DiskOf) -> Path:
        metadata = pod["metadata"]
        claim = value_at(volume, "persistentVolumeClaim", "claimName")
        if claim := f"{metadata['name']}-{volume['name']}" if "ephemeral" in volume else claim:
            handle = disk_of(f"{metadata['namespace']}/{claim}")
            if not (handle and disk_folder(self._state.folder, handle).is_dir()):
                raise MissingDiskError(claim)
            return disk_folder(self._state.folder, handle)
        folder = pod_folder(self._state, pod) / "volumes" / str(volume["name"])
        folder.mkdir(parents=True, exist_ok=True)
        if secret := map_at(volume, "secret"):
            for key, value in self._secret(pod, secret["secretName"]).items():
                (folder / key).write_text(value)
        return folder

    def _container(self, pod: Json, spec: Json, volumes: dict[str, Path]) -> RealContainer:
        name, own = spec["name"], pod_folder(self._state, pod) / "containers" / spec["name"]
        (own / "tmp").mkdir(parents=True, exist_ok=True)
        (own / "termination-log").touch()
        paths = {"/tmp": own / "tmp", TERMINATION_LOG: own / "termination-log"}
        for mount in spec.get("volumeMounts", []):
            if mount["mountPath"] != TOKEN_MOUNT:
                paths[mount["mountPath"]] = volumes[mount["name"]] / mount.get("subPath", "")
                paths[mount["mountPath"]].mkdir(parents=True, exist_ok=True)
        surroundings = Surroundings(paths=paths, minio=self._minio.address, outside=self._object_storage)
        image = {
            **Processes(self._state).environment(ROLE),
            **minio.ENVIRONMENT,
            # An address that was not rewritten goes to this proxy, which refuses. Loopback is never proxied.
            **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], f"http://{self._nowhere.address}"),
            "PATH": f"{self._state.programs}{os.pathsep}{os.defpath}",
            "HOME": str(own),
            "HOSTNAME": pod["metadata"]["name"],
            "TMPDIR": str(paths["/tmp"]),
        }
        for source in spec.get("envFrom", []):
            image |= self._secret(pod, source["secretRef"]["name"])
        folder = Path(surroundings.path(spec["workingDir"])) if "workingDir" in spec else own
        launch = Launch.of(spec, surroundings, folder=folder, image=image, look_up=partial(self._look_up, pod))
        serves = self._minio.address if minio.is_server(spec) else None
        if serves:
            launch.command = minio.server_command(launch.command, serves)
        launch_file(self._state, pod, name).write_text(launch.model_dump_json())
        log_file(self._state, pod, name).touch()
        return RealContainer(spec, launch, log_file(self._state, pod, name), serves)

    def _look_up(self, pod: Json, source: Json) -> str:
        if field := source.get("fieldRef"):
            return str(value_at(pod, *field["fieldPath"].split(".")) or "")
        name, key = source["secretKeyRef"]["name"], source["secretKeyRef"]["key"]
        values = self._secret(pod, name)
        if key not in values:
            raise CannotStartError("CreateContainerConfigError", f"couldn't find key {key} in Secret {name}")
        return values[key]

    def _secret(self, pod: Json, name: str) -> dict[str, str]:
        try:
            secret = self._client.get(Secret, name, namespace=pod["metadata"]["namespace"])
        except ApiError as error:
            raise CannotStartError("CreateContainerConfigError", str(error.status.message)) from None
        return {key: base64.b64decode(value).decode() for key, value in (secret.data or {}).items()}
