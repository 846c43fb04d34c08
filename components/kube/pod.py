"""A pod that can be created, and the objects that it needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from components.kube.field import Field

Lifetime = Literal["task", "service", "daemon"]
"""A task ends, a service always runs, and a daemon always runs on each node that it selects."""

RUN_CLAIM = "runClaim"
"""Stands in a pod's volumes for a claim that Argo makes anew for each run, and holds that claim's spec."""


@dataclass(frozen=True)
class Reference:
    kind: str
    name: Field
    key: str | None = None
    key_at: Field | None = None

    @classmethod
    def to_key(cls, kind: str, name: Field, key: Field) -> "Reference":
        return cls(kind, name, None if key.is_open else key.text, key)


@dataclass(frozen=True)
class Mount:
    name: Field
    shared_by: Literal["namespace", "run", "pod"]
    spec: Field | None = None
    """The claim's spec, for a claim that is made from a template."""


@dataclass(frozen=True, eq=False)
class Pod:
    name: str
    """What a message calls it, such as "Deployment/minio" or "Template build"."""
    at: Field
    spec: Field
    namespace: str
    lifetime: Lifetime = "task"
    gang: Field | None = None
    """The number of these pods that are of use only when all of them run."""
    also_needs: tuple[Reference, ...] = ()
    unknown_patch: Field | None = None
    """A patch that is known only at run time, and may change anything."""
    chosen_by: Field | None = None
    """The runner setting that lets a job ask for this variant of its pod."""

    @cached_property
    def containers(self) -> list[Field]:
        return [*self.spec["initContainers"], *self.spec["containers"]]

    @cached_property
    def mounts(self) -> list[Mount]:
        mounts = []
        for volume in self.spec["volumes"]:
            if name := volume["persistentVolumeClaim"]["claimName"]:
                mounts.append(Mount(name, "namespace"))
            elif RUN_CLAIM in volume:
                mounts.append(Mount(volume["name"], "run", volume[RUN_CLAIM]))
            elif template := volume["ephemeral"]["volumeClaimTemplate"]:
                mounts.append(Mount(volume["name"], "pod", template["spec"]))
        return mounts

    @property
    def references(self) -> Iterator[Reference]:
        """What must exist before the pod can start."""
        yield from self.also_needs
        yield Reference("ServiceAccount", self.spec["serviceAccountName"] or self.spec["serviceAccount"])
        for secret in self.spec["imagePullSecrets"]:
            yield Reference("Secret", secret["name"])
        for mount in self.mounts:
            if mount.spec is None:
                yield Reference("PersistentVolumeClaim", mount.name)
        for volume in self.spec["volumes"]:
            for source in (volume, *volume["projected"]["sources"]):
                yield from _required("Secret", source["secret"])
                yield from _required("ConfigMap", source["configMap"])
        for container in self.containers:
            for source in container["envFrom"]:
                yield from _required("Secret", source["secretRef"])
                yield from _required("ConfigMap", source["configMapRef"])
            for variable in container["env"]:
                yield from _required("Secret", variable["valueFrom"]["secretKeyRef"])
                yield from _required("ConfigMap", variable["valueFrom"]["configMapKeyRef"])

    @property
    def keeps_together(self) -> bool:
        return self._has_node_rule("podAffinity")

    @property
    def keeps_apart(self) -> bool:
        return self.lifetime == "daemon" or self._has_node_rule("podAntiAffinity")

    def _has_node_rule(self, kind: str) -> bool:
        terms = self.spec["affinity"][kind]["requiredDuringSchedulingIgnoredDuringExecution"]
        return any(term["topologyKey"].text == "kubernetes.io/hostname" for term in terms)


def _required(kind: str, source: Field) -> Iterator[Reference]:
    if not source or source["optional"].value is True:
        return
    name = source["secretName"] or source["name"]
    yield Reference(kind, name)
    for holder in (source, *source["items"]):
        if holder["key"]:
            yield Reference.to_key(kind, name, holder["key"])


def essentials(spec: Field) -> Field:
    """The parts of a pod's spec that decide whether it can run. Commands and plain variables are left out."""
    kept = spec.only(
        *("nodeSelector", "nodeName", "tolerations", "resources", "overhead"),
        *("serviceAccountName", "serviceAccount", "imagePullSecrets"),
    )
    containers = {key: [_container_essentials(each) for each in spec[key]] for key in ("initContainers", "containers")}
    sources = ("name", "persistentVolumeClaim", "ephemeral", "secret", "configMap", "projected", RUN_CLAIM)
    volumes = [volume.only(*sources) for volume in spec["volumes"]]
    return kept.updated({**containers, "volumes": volumes, "affinity": _required_affinity(spec["affinity"])})


def _container_essentials(container: Field) -> Field:
    kept = container.only("name", "image", "resources", "restartPolicy", "envFrom")
    return kept.updated({"env": [each.only("name", "valueFrom") for each in container["env"] if "valueFrom" in each]})


def _required_affinity(affinity: Field) -> Field:
    required = "requiredDuringSchedulingIgnoredDuringExecution"
    among_pods = {
        kind: {required: [term.only("topologyKey") for term in affinity[kind][required]]}
        for kind in ("podAffinity", "podAntiAffinity")
        if kind in affinity
    }
    return affinity.holding({"nodeAffinity": affinity["nodeAffinity"].only(required), **among_pods})
