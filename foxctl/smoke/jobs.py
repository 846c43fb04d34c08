"""What a smoke test creates. If foxctl is killed, the cluster itself ends each Job and deletes its disk."""

from dataclasses import dataclass
from pathlib import Path

from components.minio.pod import HOME, NO_PRIVILEGES, UID, from_secret
from components.site import CONTENT_LABEL, Site
from foxcore.objects.manifest import PART_OF, Json, kube_object, without_empty
from foxcore.placement.pool import GPU, Pool
from foxctl.smoke.images import Pull

RUN_LABEL = "foxhunt.io/smoke"
PREFIX = "foxctl-smoke-"
DONE = "written and read"
"""The line with which a script says that it got to its end."""
SCRATCH = "scratch"
SCRATCH_GIB = 5
NODE_IMAGE = "docker.io/library/ubuntu:24.04"
"""The NVIDIA runtime adds nvidia-smi to it, which needs glibc."""
_REPORT = "/dev/termination-log"
"""It arrives with the pod's status. A log needs a tunnel to the node, which a new one may not have yet."""
_SECONDS_KEPT = 300


@dataclass(frozen=True)
class Jobs:
    site: Site
    run: str
    seconds: int
    """The time limit. A Job lasts a little longer, so that its pod is still there to be explained."""

    def scratch_class(self, zone: str, stacks_class: Json) -> Json:
        """The stack's class retains its disks. This copy deletes them, so no volume's policy is ever changed."""
        same = ("provisioner", "parameters", "volumeBindingMode", "allowedTopologies", "mountOptions")
        fields: Json = {key: stacks_class[key] for key in same if key in stacks_class} | {"reclaimPolicy": "Delete"}
        return kube_object("storage.k8s.io/v1", "StorageClass", self._name(zone), None, labels=self._labels, **fields)

    def node(self, number: int, pool: Pool, *, with_gpu: bool) -> Json:
        """The class allows one CSI zone, so the autoscaler must see that label, as it must for a bound volume."""
        claim = {
            "metadata": {"labels": self._labels | {CONTENT_LABEL: "cache"}},
            "spec": {
                "accessModes": ["ReadWriteOnce"],
                "storageClassName": self._name(pool.zone),
                "resources": {"requests": {"storage": f"{SCRATCH_GIB}Gi"}},
            },
        }
        gpu = {"WITH_GPU": "true", "NVIDIA_DRIVER_CAPABILITIES": "utility"} if with_gpu else {}
        container = {
            "image": NODE_IMAGE,
            "command": _script("node.sh"),
            "env": _variables({"SCRATCH": f"/{SCRATCH}", "CONTENT": self.run, **gpu}),
            "volumeMounts": [{"name": SCRATCH, "mountPath": f"/{SCRATCH}"}],
            "resources": _resources({GPU: "1"} if with_gpu else {}),
        }
        volumes = [{"name": SCRATCH, "ephemeral": {"volumeClaimTemplate": claim}}]
        return self._job(f"node-{number}", pool, self.site.namespace, container, volumes=volumes)

    def minio(self, number: int, pool: Pool, bucket: str) -> Json:
        store = self.site.store
        plain = {"HOME": HOME["mountPath"], "MINIO_URL": store.url, "OBJECT": f"{bucket}/{PREFIX}{pool.name}"}
        container = {
            "image": store.image,
            "command": _script("minio.sh"),
            "env": [
                *_variables(plain | {"CONTENT": self.run}),
                from_secret("ACCESS_KEY", store.workflows_key.access_key_ref),
                from_secret("SECRET_KEY", store.workflows_key.secret_key_ref),
            ],
            "volumeMounts": [HOME],
        }
        volumes = [{"name": HOME["name"], "emptyDir": {}}]
        return self._job(f"minio-{number}", pool, store.namespace, container, volumes=volumes)

    def pull(self, number: int, pool: Pool, pull: Pull) -> Json:
        """The image's own program never runs. One that lacks `true` does not start, but has been pulled by then."""
        container = {"image": pull.image, "imagePullPolicy": "Always", "command": ["true"]}
        container["terminationMessagePolicy"] = "FallbackToLogsOnError"
        login = {
            "imagePullSecrets": [{"name": name} for name in pull.secrets],
            "serviceAccountName": pull.account or None,
        }
        return self._job(f"image-{number}", pool, pull.namespace, container, **login)

    @property
    def _labels(self) -> dict[str, str]:
        return {RUN_LABEL: self.run}

    def _name(self, ending: str) -> str:
        return f"{PREFIX}{self.run}-{ending}"

    def _job(self, ending: str, pool: Pool, namespace: str, container: Json, **fields: object) -> Json:
        user = {"runAsNonRoot": True, "runAsUser": UID, "runAsGroup": UID, "fsGroup": UID}
        pod = {
            **pool.placement,
            "restartPolicy": "Never",
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "imagePullSecrets": self.site.image_pull_secrets,
            "securityContext": user | {"seccompProfile": {"type": "RuntimeDefault"}},
            "containers": [{"name": "main", "resources": _resources({}), "securityContext": NO_PRIVILEGES} | container],
            **fields,
        }
        spec = {
            "backoffLimit": 0,
            "activeDeadlineSeconds": self.seconds + _SECONDS_KEPT,
            "ttlSecondsAfterFinished": _SECONDS_KEPT,
            "template": {"metadata": {"labels": PART_OF | self._labels}, "spec": without_empty(pod)},
        }
        return kube_object("batch/v1", "Job", self._name(ending), namespace, labels=self._labels, spec=spec)


def _script(name: str) -> list[str]:
    return ["/bin/sh", "-c", (Path(__file__).with_name("scripts") / name).read_text()]


def _variables(values: dict[str, str]) -> list[Json]:
    return [{"name": name, "value": value} for name, value in (values | {"REPORT": _REPORT}).items()]


def _resources(more: dict[str, str]) -> Json:
    return {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"cpu": "500m", "memory": "256Mi", **more}}
