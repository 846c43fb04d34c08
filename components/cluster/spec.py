"""The private network, the Kapsule cluster, its pools and the namespace."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from components.catalog.allocatable import estimate_allocatable
from components.catalog.node_types import region_of
from components.kube.manifest import Lifecycle, Manifest, kube_object
from components.kube.origin import Origin
from components.kube.quantity import parse_quantity
from components.kube.release import Bundle
from components.placement.pool import CSI_ZONE_LABEL, GPU, Pool, Taint
from components.settings.cluster import NEWEST_KNOWN_MINOR, ClusterSettings, NamespaceSettings
from components.settings.pools import PoolSettings
from components.settings.stack import Settings
from components.site import NAMESPACE

ROOT_VOLUME_GB = 100
GPU_ROOT_VOLUME_GB = 200


@dataclass(frozen=True)
class PoolSpec:
    pool: Pool
    settings: PoolSettings

    @property
    def autoscaling(self) -> bool:
        chosen = self.settings.autoscaling
        return self.pool.min_nodes < self.pool.max_nodes if chosen is None else chosen


@dataclass(frozen=True)
class ClusterSpec:
    region: str
    project_id: str | None
    settings: ClusterSettings
    pools: tuple[PoolSpec, ...]


def describe_cluster(settings: Settings) -> ClusterSpec:
    pools = tuple(PoolSpec(_pool(name, pool, settings), pool) for name, pool in settings.pools.items())
    return ClusterSpec(region_of(settings.zone), settings.project_id, settings.cluster, pools)


def describe_namespace(settings: NamespaceSettings, origin: Origin) -> Bundle:
    lifecycle = Lifecycle(protect=settings.protect, import_id=settings.import_id)
    return Bundle((Manifest(kube_object("v1", "Namespace", NAMESPACE, None), origin, lifecycle),))


def cluster_notes(spec: ClusterSpec) -> Iterator[str]:
    """What Scaleway may refuse at `up`. None is an error, since each can be right for what exists already."""
    if int(spec.settings.version.split(".")[1]) > NEWEST_KNOWN_MINOR:
        yield f"Kubernetes {spec.settings.version} is newer than foxhunt knows: see `scw k8s version list`."
    for each in spec.pools:
        name, settings = each.pool.name, each.settings
        if settings.import_id:
            continue
        if settings.root_volume_type == "b_ssd":
            yield f"Scaleway makes no new pool on b_ssd. Unless {name} exists already, use sbs_5k."
        if settings.root_volume_type == "l_ssd":
            yield f"The pool {name} asks for a local root volume, which not every node type offers."
        if not settings.public_ip:
            yield f"Nodes of {name} join the cluster only if its network has a Public Gateway. The stack makes none."


def _pool(name: str, pool: PoolSettings, stack: Settings) -> Pool:
    zone = pool.zone or stack.zone
    node_type = stack.node_type(pool.node_type)
    root_volume_gb = pool.root_volume_gb or (GPU_ROOT_VOLUME_GB if node_type.gpus else ROOT_VOLUME_GB)

    allocatable = estimate_allocatable(node_type, root_volume_gb)
    measured = stack.node_types.get(node_type.name)
    if measured and measured.allocatable_cpu:
        allocatable = replace(allocatable, millicpus=int(parse_quantity(measured.allocatable_cpu) * 1000))
    if measured and measured.allocatable_memory:
        allocatable = replace(allocatable, memory_bytes=int(parse_quantity(measured.allocatable_memory)))

    taints = ({GPU: "true"} if node_type.gpus and pool.gpu_taint else {}) | pool.taints
    return Pool(
        name=name,
        zone=zone,
        node_type=node_type,
        min_nodes=pool.min,
        max_nodes=0 if pool.autoscaling is False and pool.min == 0 else pool.max,
        root_volume_gb=root_volume_gb,
        allocatable=allocatable,
        taints=tuple(Taint(key, *value.split(":")) for key, value in sorted(taints.items())),
        labels=pool.labels | ({CSI_ZONE_LABEL: zone} if stack.cluster.csi_zone_label else {}),
    )
