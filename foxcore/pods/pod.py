"""A pod that can be created, and the objects that it needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from foxcore.objects.field import Field
from foxcore.pods.contacts import NO_CONTACTS, Contacts

Lifetime = Literal["task", "service", "daemon"]
"""A task ends, a service always runs, and a daemon always runs on each node that it selects."""

RUN_CLAIM = "runClaim"
"""Stands in a pod's volumes for a claim that Argo makes anew for each run, and holds that claim's spec."""
CLAIM_SERIES = "claimSeries"
"""Beside a StatefulSet's claim template, holds what the names of its claims start with."""
IMAGE_REGISTRY = "imageRegistry"
"""Beside a container's image, holds the registry that its chart puts before it."""

_OLD_CLASS = "volume.beta.kubernetes.io/storage-class"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_HANDLERS = ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle")


@dataclass(frozen=True)
class Reference:
    kind: str
    name: Field
    key: str | None = None
    key_at: Field | None = None

    @classmethod
    def to_key(cls, kind: str, name: Field, key: Field) -> "Reference":
        return cls(kind, name, None if key.is_open else key.text, key)


class ClaimMount(NamedTuple):
    name: Field
    shared_by: Literal["namespace", "run", "pod"]
    spec: Field | None = None
    """The claim's spec, for a claim that is made from a template."""
    series: str = ""
    """For a StatefulSet's claims, their name before the pod's number."""
    volume: str = ""
    """What the pod's containers call it."""

    @property
    def is_made_anew(self) -> bool:
        """For each pod or run, so that it is no claim that has a name already."""
        return self.spec is not None and not self.series

    @property
    def first_claim(self) -> str:
        return f"{self.series}-0" if self.series else self.name.text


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
    labels: Field | None = None
    """Its controller's own included. A value may be open. None if they are not known."""
    unknown_patch: Field | None = None
    """A patch that is known only at run time, and may change anything."""
    chosen_by: Field | None = None
    """The setting that lets a job ask for this variant of its pod."""
    parameters: tuple[tuple[str, Field], ...] = ()
    """The name and value of each Argo parameter that went into its spec."""
    annotations: Field | None = None
    owner: Field | None = None
    """The object whose pod template this is, such as a Job. None for the pods of Argo, of a runner and of a chart."""
    is_partial: bool = False
    """Whether it was read from a chart's values. The chart's defaults may then supply what the spec lacks."""
    brings_logins: bool = False
    """Whether it may get pull secrets when it is created, as a CI job does."""
    contacts: Contacts = NO_CONTACTS

    @property
    def name_in_sentence(self) -> str:
        return self.name if "/" in self.name.split()[0] else self.name[0].lower() + self.name[1:]

    @cached_property
    def containers(self) -> list[Field]:
        return [*self.spec["initContainers"], *self.spec["containers"]]

    @cached_property
    def mounts(self) -> list[ClaimMount]:
        mounts = []
        for volume in self.spec["volumes"]:
            name = volume["name"]
            if claim := volume["persistentVolumeClaim"]["claimName"]:
                mounts.append(ClaimMount(claim, "namespace", volume=name.text))
            elif RUN_CLAIM in volume:
                mounts.append(ClaimMount(name, "run", volume[RUN_CLAIM], volume=name.text))
            elif template := volume["ephemeral"]["volumeClaimTemplate"]:
                series = volume["ephemeral"][CLAIM_SERIES].text
                mounts.append(ClaimMount(name, "pod", spec_of(template), series, name.text))
        return mounts

    @property
    def references(self) -> Iterator[Reference]:
        """What must exist before the pod can start."""
        return iter(self._references)

    @cached_property
    def _references(self) -> list[Reference]:
        return list(self._find_references())

    def _find_references(self) -> Iterator[Reference]:
        yield from self.also_needs
        yield Reference("ServiceAccount", self.spec["serviceAccountName"] or self.spec["serviceAccount"])
        yield Reference("PriorityClass", self.spec["priorityClassName"])
        yield Reference("RuntimeClass", self.spec["runtimeClassName"])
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
            for source in (variable["valueFrom"] for variable in container["env"].having("valueFrom")):
                yield from _required("Secret", source["secretKeyRef"])
                yield from _required("ConfigMap", source["configMapKeyRef"])

    @property
    def keeps_together(self) -> bool:
        """Whether it must share a node with other pods."""
        return bool(self._peers("podAffinity"))

    @property
    def joins_other_runs(self) -> bool:
        """Whether those pods may belong to another run. A label such as {{workflow.name}} rules that out."""
        return any(not peers.is_partly_open for peers in self._peers("podAffinity"))

    @property
    def keeps_apart(self) -> bool:
        """Whether a node takes only one of its copies."""
        return self.lifetime == "daemon" or any(map(self._is_among, self._peers("podAntiAffinity")))

    def _peers(self, kind: str) -> list[Field]:
        terms = self.spec["affinity"][kind][REQUIRED]
        return [term["labelSelector"] for term in terms if term["topologyKey"].text == "kubernetes.io/hostname"]

    def _is_among(self, peers: Field) -> bool:
        wanted = {key: [value] for key, value in peers["matchLabels"].entries().items()}
        wanted |= {
            each["key"].text: list(each["values"])
            for each in peers["matchExpressions"]
            if each["operator"].text == "In"
        }
        return self.labels is None or all(
            self.labels[key].is_open or self.labels[key].text in (value.text for value in values)
            for key, values in wanted.items()
        )


def spec_of(body: Field) -> Field:
    """A claim's or a volume's. The old annotation still names the class, and wins over the field."""
    named = body["metadata"]["annotations"][_OLD_CLASS]
    return body["spec"].updated({"storageClassName": named}) if named.is_set else body["spec"]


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
        *("nodeSelector", "nodeName", "tolerations", "resources", "overhead", "priorityClassName", "priority"),
        *("serviceAccountName", "serviceAccount", "imagePullSecrets", "runtimeClassName", "activeDeadlineSeconds"),
        *("securityContext", "hostNetwork", "hostPID", "hostIPC", "hostUsers", "os"),
        *("topologySpreadConstraints", "schedulerName"),
    )
    containers = {key: [_container_essentials(each) for each in spec[key]] for key in ("initContainers", "containers")}
    volumes = list(spec["volumes"])
    return kept.updated({**containers, "volumes": volumes, "affinity": _required_affinity(spec["affinity"])})


def _container_essentials(container: Field) -> Field:
    kept = container.only("name", "image", "resources", "restartPolicy", "envFrom", "securityContext", "ports")
    kept.value |= container.only(IMAGE_REGISTRY, "imagePullPolicy").value
    kept.value |= {key: container[key] for key in _HANDLERS if key in container and any(container[key].find("host"))}
    kept.value |= {
        key: list(map(_mount_essentials, container[key]))
        for key in ("volumeMounts", "volumeDevices")
        if key in container
    }
    return kept.updated({"env": [each.only("name", "valueFrom") for each in container["env"].having("valueFrom")]})


def _mount_essentials(mount: Field) -> Field:
    """A path often holds a loop's item, and reading that would unroll the loop."""
    has_known_path = "subPath" in mount and not mount["subPath"].is_open
    return mount.only("name", "readOnly", *(["subPath"] if has_known_path else []))


def _required_affinity(affinity: Field) -> Field:
    return affinity.holding({kind: rules.only(REQUIRED) for kind, rules in affinity.entries().items()})
