"""The private network, the Kapsule cluster, its pools and the namespace."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from components.cluster.pool_settings import PoolSettings
from components.cluster.quota import quota_notes
from components.cluster.rules import version_is_supported
from components.cluster.settings import NEWEST_KNOWN_MINOR, ClusterSettings, NamespaceSettings, minor_of
from components.concept import Concept
from components.site import Site
from foxcore.catalog.allocatable import estimate_allocatable
from foxcore.catalog.node_types import region_of
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Json, Lifecycle, Manifest, kube_object, map_at
from foxcore.objects.quantity import parse_quantity
from foxcore.parts.bundle import Bundle, Part
from foxcore.placement.pool import CSI_ZONE_LABEL, GPU, Pool, Taint, labels_from_tags
from foxcore.project import NAMESPACE
from foxcore.settings.base import Name, section
from foxcore.settings.mistakes import Mistake, outside_the_region, repeated
from foxcore.settings.resource import Uuid
from foxcore.settings.zones import NodeTypes, Zone, node_type_of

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

    @property
    def labels(self) -> Mapping[str, str]:
        """Those that Scaleway is told of: all but what only a tag gives."""
        only_tagged = labels_from_tags(self.settings.tags).keys() - self.settings.labels.keys() - {CSI_ZONE_LABEL}
        return {key: value for key, value in self.pool.labels.items() if key not in only_tagged}


@dataclass(frozen=True)
class ClusterSpec:
    region: str
    project_id: str | None
    settings: ClusterSettings
    pools: tuple[PoolSpec, ...]


class ClusterConcept(Concept):
    component = "Cluster"

    zone: Zone
    project_id: Uuid | None = None
    cluster: ClusterSettings = section()
    pools: dict[Name, PoolSettings]
    node_types: NodeTypes = section()

    def parts(self, site: Site) -> Iterator[Part]:
        """It holds no Kubernetes object: the component is built from `describe_cluster`."""
        notes = (*cluster_notes(describe_cluster(self)), *quota_notes(site, is_adopted=bool(self.cluster.import_id)))
        check = partial(version_is_supported, self.cluster.version)
        yield Part(name="cluster", type=self.component, notes=notes, checks=(check,))

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        pools = [(("pools", name, "importId"), pool.import_id) for name, pool in self.pools.items()]
        cluster = (("cluster", "importId"), self.cluster.import_id)
        network = (("cluster", "network", "importId"), self.cluster.network.import_id)
        yield from repeated("id", pools)
        yield from outside_the_region(region_of(self.zone), [cluster, network, *pools])
        version = self.cluster.version
        for name, pool in self.pools.items():
            if pool.version and minor_of(pool.version) > minor_of(version):
                problem = f"Nodes cannot be newer than the cluster, which is at {version}. Raise cluster.version first."
                yield Mistake(("pools", name, "version"), problem)

    def exports(self, site: Site) -> Json:
        pools = {name: {"zone": pool.zone, "nodeType": pool.node_type.name} for name, pool in site.pools.items()}
        return {"namespace": site.namespace, "pools": pools}


class NamespaceConcept(Concept):
    component = "Namespace"

    namespace: NamespaceSettings

    def parts(self, site: Site) -> Iterator[Part]:
        namespace = describe_namespace(self.namespace, site.stack_file.of("namespace"), site.namespace)
        for name, origin in site.other_namespaces.items():
            namespace += describe_namespace(NamespaceSettings(protect=self.namespace.protect), origin, name)
        yield Part(namespace.manifests, name="namespace", type=self.component, outputs={"name": site.namespace})

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        if (adopted := self.namespace.import_id) and adopted.rpartition("/")[2] != site.namespace:
            problem = f"This adopts {adopted}, but the stack's namespace is {site.namespace}. Make the two the same."
            yield Mistake(("namespace", "importId"), problem)


def describe_cluster(settings: ClusterConcept) -> ClusterSpec:
    pools = tuple(PoolSpec(_pool(name, pool, settings), pool) for name, pool in settings.pools.items())
    return ClusterSpec(region_of(settings.zone), settings.project_id, settings.cluster, pools)


def describe_namespace(settings: NamespaceSettings, origin: Origin, name: str = NAMESPACE) -> Bundle:
    lifecycle = Lifecycle(protect=settings.protect, import_id=settings.import_id)
    return Bundle((Manifest(kube_object("v1", "Namespace", name, None), origin, lifecycle),))


def cluster_notes(spec: ClusterSpec) -> Iterator[str]:
    """What Scaleway may refuse at `up`. None is an error, since each can be right for what exists already."""
    if minor_of(spec.settings.version) > NEWEST_KNOWN_MINOR:
        yield f"Kubernetes {spec.settings.version} is newer than foxhunt knows: see `scw k8s version list`."
    for each in spec.pools:
        name, settings = each.pool.name, each.settings
        if settings.version and not settings.exact_version:
            yield f"The pool {name} stays at the version that it has. Only an x.y.z, the cluster's, upgrades it."
        if settings.import_id:
            continue
        if (zone := each.pool.zone) not in each.pool.node_type.hourly_eur:
            yield f"The catalog does not know whether {zone} offers {settings.node_type}. `foxctl preflight` asks."
        if settings.version and minor_of(settings.version) < minor_of(spec.settings.version):
            yield f"Scaleway makes a new pool at the cluster's version. Unless {name} exists already, remove its own."
        if settings.root_volume_type == "b_ssd":
            yield f"Scaleway makes no new pool on b_ssd. Unless {name} exists already, use sbs_5k."
        if settings.root_volume_type == "l_ssd":
            yield f"The pool {name} asks for a local root volume, which not every node type offers."
        if not settings.public_ip:
            yield f"Nodes of {name} join the cluster only if its network has a Public Gateway. The stack makes none."


def _pool(name: str, pool: PoolSettings, stack: ClusterConcept) -> Pool:
    zone = pool.zone or stack.zone
    node_type = node_type_of(pool.node_type, stack.node_types)
    root_volume_gb = pool.root_volume_gb or (GPU_ROOT_VOLUME_GB if node_type.gpus else ROOT_VOLUME_GB)

    allocatable = estimate_allocatable(node_type, root_volume_gb)
    measured = stack.node_types.get(node_type.name)
    if measured and measured.allocatable_cpu:
        allocatable = replace(allocatable, millicpus=int(parse_quantity(measured.allocatable_cpu) * 1000))
    if measured and measured.allocatable_memory:
        allocatable = replace(allocatable, memory_bytes=int(parse_quantity(measured.allocatable_memory)))

    # The autoscaler copies a live node where there is one, and that has the label from the CSI plugin.
    csi_label = {CSI_ZONE_LABEL: zone} if stack.cluster.csi_zone_label and not pool.min else {}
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
        labels=labels_from_tags(pool.tags) | pool.labels | csi_label,
        root_volume_type=pool.root_volume_type,
        public_ip=pool.public_ip,
        has_own_zone=bool(pool.zone),
    )


def no_always_on_pool(raw: dict[str, Any]) -> Iterator[Mistake]:
    pools = raw.get("pools")
    if isinstance(pools, dict) and all(map_at(pool).get("min") == 0 for pool in pools.values()):
        yield Mistake(("pools",), "No pool is always on. Kapsule needs one: give a pool a min of 1 or more.")
