"""A node pool, and the only place that spells a pool selector, a zone selector or a toleration."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from foxcore.catalog.allocatable import Allocatable
from foxcore.catalog.node_types import NodeType, region_of
from foxcore.objects.manifest import Json, without_empty

POOL_LABEL = "k8s.scaleway.com/pool-name"
ZONE_LABEL = "topology.kubernetes.io/zone"
REGION_LABEL = "topology.kubernetes.io/region"
CSI_ZONE_LABEL = "topology.csi.scaleway.com/zone"
"""Volumes are pinned with this label, not with ZONE_LABEL. A node gets it when the CSI plugin has started there."""
BLOCK_PROVISIONER = "csi.scaleway.com"
SMALLEST_DISK_BYTES, LARGEST_DISK_BYTES = 10**9, 10**13
GPU = "nvidia.com/gpu"
NO_SCALE_DOWN = {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}
"""The pod annotation that keeps the autoscaler from removing the pod's node."""
_SCALEWAY_PREFIX = "k8s.scaleway.com/"


def is_scaleway_label(key: str) -> bool:
    return key.startswith(_SCALEWAY_PREFIX) or key in (ZONE_LABEL, REGION_LABEL, CSI_ZONE_LABEL)


def tag_pair(tag: str) -> tuple[str, str]:
    """The key and the value that a pool's tag `[noprefix=]KEY=VALUE` gives its nodes."""
    key, _, value = tag.removeprefix("noprefix=").partition("=")
    return key if tag.startswith("noprefix=") else _SCALEWAY_PREFIX + key, value


def labels_from_tags(tags: Iterable[str]) -> dict[str, str]:
    return dict(tag_pair(tag) for tag in tags if "=" in tag and not tag.startswith(("taint=", "startup-taint=")))


def required_zone(zone: str, label: str = ZONE_LABEL) -> Json:
    """A node selector, as a pod's or a volume's affinity takes it."""
    return {"nodeSelectorTerms": [{"matchExpressions": [{"key": label, "operator": "In", "values": [zone]}]}]}


@dataclass(frozen=True)
class Taint:
    key: str
    value: str
    effect: str = "NoSchedule"

    def __str__(self) -> str:
        return f"{self.key}={self.value}:{self.effect}"


NETWORK_NOT_READY = Taint("node.cilium.io/agent-not-ready", "")
"""A node has it until Cilium runs there. If the autoscaler expects it, only a pod that tolerates it wakes a pool."""


@dataclass(frozen=True)
class Pool:
    name: str
    zone: str
    node_type: NodeType
    min_nodes: int
    max_nodes: int
    root_volume_gb: int
    allocatable: Allocatable
    taints: tuple[Taint, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    """The labels that the pool itself declares."""
    # These decide the price or a message, and not which pods it takes.
    root_volume_type: str = field(default="sbs_5k", compare=False)
    public_ip: bool = field(default=True, compare=False)
    has_own_zone: bool = field(default=False, compare=False)

    @property
    def node_labels(self) -> dict[str, str]:
        """Every label of a ready node that is known before the node exists."""
        return {
            POOL_LABEL: self.name,
            ZONE_LABEL: self.zone,
            CSI_ZONE_LABEL: self.zone,
            REGION_LABEL: region_of(self.zone),
            "node.kubernetes.io/instance-type": self.node_type.name,
            "kubernetes.io/os": "linux",
            "kubernetes.io/arch": self.node_type.arch,
            **self.labels,
        }

    @property
    def selector(self) -> dict[str, str]:
        return {POOL_LABEL: self.name, ZONE_LABEL: self.zone}

    @property
    def taints_to_tolerate(self) -> tuple[Taint, ...]:
        return self.taints if self.min_nodes else tuple(dict.fromkeys((*self.taints, NETWORK_NOT_READY)))

    @property
    def tolerations(self) -> list[Json]:
        return [{"key": taint.key, "operator": "Exists", "effect": taint.effect} for taint in self.taints_to_tolerate]

    @property
    def placement(self) -> Json:
        """The fields that put a pod, an Argo template or a chart's workload on this pool."""
        return without_empty({"nodeSelector": self.selector, "tolerations": self.tolerations})
