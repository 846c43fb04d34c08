"""Live Kubernetes objects, with names for the few things that are asked of them."""

import re
from dataclasses import dataclass

from foxcore.catalog.node_types import region_of
from foxcore.objects.manifest import Json
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.labels import Requirement
from foxcore.placement.pool import CSI_ZONE_LABEL, GPU, POOL_LABEL, ZONE_LABEL, Taint

CLUSTER_LABEL = POOL_LABEL.replace("pool-name", "kapsule")
_SYSTEM_ANNOTATION = re.compile(r"(kubectl|pv|volume|volume\.beta)\.kubernetes\.io/(?!storage-class)|pulumi\.com/")
_SYSTEM_TAINTS = ("node.kubernetes.io/", "node.cilium.io/", "node.cloudprovider.", "ToBeDeleted", "DeletionCandidate")


def selects(selector: Json | None, labels: dict[str, str]) -> bool:
    """Whether a label selector matches. An empty one matches everything, and a missing one nothing."""
    if selector is None:
        return False
    wanted = [Requirement(key, "In", (value,)) for key, value in selector.get("matchLabels", {}).items()]
    for each in selector.get("matchExpressions", []):
        wanted.append(Requirement(each["key"], each["operator"], tuple(each.get("values", ()))))
    return all(requirement.holds(labels) for requirement in wanted)


@dataclass(frozen=True, eq=False)
class Live:
    body: Json

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

    @property
    def kind(self) -> str:
        return str(self.body.get("kind", type(self).__name__))

    @property
    def metadata(self) -> Json:
        return self._part("metadata")

    @property
    def spec(self) -> Json:
        return self._part("spec")

    @property
    def status(self) -> Json:
        return self._part("status")

    @property
    def name(self) -> str:
        return str(self.metadata["name"])

    @property
    def namespace(self) -> str:
        return str(self.metadata.get("namespace", ""))

    @property
    def key(self) -> str:
        """NAMESPACE/NAME, or NAME for an object that belongs to the whole cluster."""
        return f"{self.namespace}/{self.name}".removeprefix("/")

    @property
    def labels(self) -> dict[str, str]:
        return self.metadata.get("labels") or {}

    @property
    def annotations(self) -> dict[str, str]:
        return self.metadata.get("annotations") or {}

    @property
    def own_annotations(self) -> dict[str, str]:
        """Without those that Kubernetes, kubectl and Pulumi write."""
        return {key: value for key, value in self.annotations.items() if not _SYSTEM_ANNOTATION.match(key)}

    @property
    def owner(self) -> Json:
        """The reference to its controller; empty if it has none."""
        return next((each for each in self.metadata.get("ownerReferences", []) if each.get("controller")), {})

    @property
    def keeper(self) -> str | None:
        """The tool or controller that would undo, or be upset by, another's changes."""
        if release := self.annotations.get("meta.helm.sh/release-name"):
            return f"the Helm release {release}"
        if self.owner:
            return f"{self.owner['kind']} {self.owner['name']}"
        if "argocd.argoproj.io/tracking-id" in self.annotations or "argocd.argoproj.io/instance" in self.labels:
            return "Argo CD"
        return "Flux" if "kustomize.toolkit.fluxcd.io/name" in self.labels else None

    @property
    def is_pulumis(self) -> bool:
        return any(each.get("manager", "").startswith("pulumi") for each in self.metadata.get("managedFields", []))

    @property
    def is_being_deleted(self) -> bool:
        return "deletionTimestamp" in self.metadata

    @property
    def phase(self) -> str | None:
        return self.status.get("phase")

    def has(self, condition: str) -> bool:
        return self.condition(condition).get("status") == "True"

    def condition(self, kind: str) -> Json:
        return next((each for each in self.status.get("conditions", []) if each["type"] == kind), {})

    def _part(self, name: str) -> Json:
        return self.body.get(name) or {}


class Pod(Live):
    @property
    def node(self) -> str | None:
        return self.spec.get("nodeName")

    @property
    def is_finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def belongs_to_node(self) -> bool:
        """A DaemonSet's pod, or a static one. A drain leaves it where it is."""
        return self.owner.get("kind") in ("DaemonSet", "Node")

    @property
    def is_task(self) -> bool:
        """It is meant to finish, and would lose its work if it were evicted."""
        return bool(self.spec.get("restartPolicy", "Always") != "Always")

    @property
    def claims(self) -> list[str]:
        """The keys of the claims that it mounts."""
        volumes = self.spec.get("volumes") or []
        names = [each["persistentVolumeClaim"]["claimName"] for each in volumes if "persistentVolumeClaim" in each]
        return [f"{self.namespace}/{name}" for name in names]

    @property
    def images(self) -> list[str]:
        return [each["image"] for each in (*self.spec.get("initContainers", []), *self.spec["containers"])]

    def shuns(self, other: "Pod") -> bool:
        """Whether its required anti-affinity keeps it off the other's node."""
        terms = (
            self.spec.get("affinity", {})
            .get("podAntiAffinity", {})
            .get("requiredDuringSchedulingIgnoredDuringExecution")
        )
        return any(
            other.namespace in (term.get("namespaces") or [self.namespace])
            and selects(term.get("labelSelector"), other.labels)
            for term in terms or []
        )


class Workload(Live):
    """A Deployment, a StatefulSet or a CronJob."""

    @property
    def replicas(self) -> int:
        return int(not self.spec.get("suspend")) if self.kind == "CronJob" else int(self.spec.get("replicas", 1))

    @property
    def pod(self) -> Pod:
        """The pod that it would create, without the claims that a StatefulSet adds."""
        template = self.spec.get("jobTemplate", self.body)["spec"]["template"]
        metadata = {**template.get("metadata", {}), "name": self.name, "namespace": self.namespace}
        return Pod({"kind": self.kind, "metadata": metadata, "spec": template["spec"]})

    def runs(self, pod: Pod) -> bool:
        return pod.namespace == self.namespace and not pod.is_task and selects(self.spec.get("selector"), pod.labels)

    def mounts(self, claim: Live) -> bool:
        stem, _, ordinal = claim.key.rpartition("-")
        templates = self.spec.get("volumeClaimTemplates", [])
        own = [f"{self.namespace}/{each['metadata']['name']}-{self.name}" for each in templates]
        return claim.key in self.pod.claims or (ordinal.isdigit() and stem in own)


class LiveNode(Live):
    @property
    def pool(self) -> str | None:
        return self.labels.get(POOL_LABEL)

    @property
    def zone(self) -> str:
        return self.labels.get(ZONE_LABEL, "")

    @property
    def cluster(self) -> str | None:
        """REGION/UUID of its Kapsule cluster."""
        return f"{region_of(self.zone)}/{self.labels[CLUSTER_LABEL]}" if CLUSTER_LABEL in self.labels else None

    @property
    def is_usable(self) -> bool:
        return self.has("Ready") and not self.spec.get("unschedulable")

    @property
    def is_being_removed(self) -> bool:
        """By the autoscaler, which need not cordon it."""
        return any(each["key"] == "ToBeDeletedByClusterAutoscaler" for each in self.spec.get("taints") or [])

    @property
    def gpus(self) -> int:
        """Those that it offers to pods: none until the driver runs."""
        return int(parse_quantity(self.status.get("allocatable", {}).get(GPU, "0")))

    @property
    def taints(self) -> tuple[Taint, ...]:
        """Without those that Kubernetes, Cilium and the autoscaler put on and take off."""
        return tuple(
            Taint(each["key"], each.get("value", ""), each["effect"])
            for each in self.spec.get("taints") or []
            if not each["key"].startswith(_SYSTEM_TAINTS)
        )


class Volume(Live):
    """A PersistentVolume."""

    @property
    def node_terms(self) -> list[Json]:
        """A node must match one of these to attach it. With none, any node can."""
        return list(self.spec.get("nodeAffinity", {}).get("required", {}).get("nodeSelectorTerms", []))

    @property
    def zone(self) -> str | None:
        zones = {
            zone
            for term in self.node_terms
            for each in term.get("matchExpressions", [])
            if each["key"] in (CSI_ZONE_LABEL, ZONE_LABEL) and each["operator"] == "In"
            for zone in each["values"]
        }
        return zones.pop() if len(zones) == 1 else None

    @property
    def disk(self) -> str | None:
        """The UUID of its Scaleway block volume."""
        csi = self.spec.get("csi", {})
        return str(csi["volumeHandle"]).rpartition("/")[2] if csi.get("driver") == "csi.scaleway.com" else None

    @property
    def is_retained(self) -> bool:
        return self.spec.get("persistentVolumeReclaimPolicy") == "Retain"
