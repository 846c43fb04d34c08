"""What Scaleway's API says of one cluster, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from foxcore.catalog.allocatable import estimate_allocatable
from foxcore.catalog.node_types import NodeType
from foxcore.objects.manifest import Json
from foxcore.placement.pool import Pool, Taint, labels_from_tags, tag_pair

OWN_NETWORK = "a private network of its own"


@dataclass(frozen=True)
class KapsulePool:
    id: str
    """REGION/UUID, as Pulumi imports it."""
    name: str
    zone: str
    node_type: NodeType
    version: str
    size: int
    min_size: int
    max_size: int
    autoscaling: bool
    autohealing: bool = True
    root_volume_type: str = "sbs_5k"
    root_volume_gb: int = 20
    taints: tuple[Taint, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    kubelet_args: Mapping[str, str] = field(default_factory=dict)
    public_ip: bool = True
    extras: tuple[str, ...] = ()
    """What it has that the stack has no setting for, in words."""
    status: str = "ready"
    """As the API spells it: ready, scaling, upgrading, warning, locked, deleting or deleted."""
    error_message: str = ""
    """Scaleway's reason, such as a lack of stock."""

    @property
    def trouble(self) -> str | None:
        """Why it may not give pods a node, in words."""
        if self.status in ("ready", "scaling", "upgrading") and not self.error_message:
            return None
        reason = f": {self.error_message.strip().removesuffix('.')}" if self.error_message else ""
        return f"Scaleway reports pool {self.name} as {self.status}{reason}."

    @property
    def tag_taints(self) -> tuple[Taint, ...]:
        """Before pools had taints, a tag `taint=[noprefix=]KEY=VALUE:EFFECT` gave them one."""
        pairs = [tag_pair(tag.removeprefix("taint=")) for tag in self.tags if tag.startswith("taint=")]
        return tuple(Taint(key, *value.split(":", 1)) for key, value in pairs if ":" in value)

    @property
    def tag_labels(self) -> dict[str, str]:
        return labels_from_tags(self.tags)

    def as_pool(self) -> Pool:
        least, most = (self.min_size, self.max_size) if self.autoscaling else (self.size, self.size)
        return Pool(
            name=self.name,
            zone=self.zone,
            node_type=self.node_type,
            min_nodes=least,
            max_nodes=most,
            root_volume_gb=self.root_volume_gb,
            allocatable=estimate_allocatable(self.node_type, self.root_volume_gb),
            taints=(*self.taints, *self.tag_taints),
            labels={**self.tag_labels, **self.labels},
        )


@dataclass(frozen=True)
class Disk:
    """A block volume."""

    uuid: str
    zone: str
    name: str
    status: str = "available"
    iops: int = 5000
    last_detached: datetime | None = None


@dataclass(frozen=True)
class Snapshot:
    uuid: str
    zone: str
    name: str
    created: datetime
    disk: str | None = None
    """The UUID of the volume that it was taken of. An imported one has none."""
    status: str = "available"


@dataclass(frozen=True)
class Account:
    id: str
    """The cluster's, as REGION/UUID."""
    project_id: str
    cluster: Json
    """The cluster, its autoscaler and its network, as the `cluster` setting would describe them."""
    pools: Mapping[str, KapsulePool]
    disks: tuple[Disk, ...] = ()
    snapshots: tuple[Snapshot, ...] = ()
    allowed_ips: tuple[str, ...] | None = None
    """None if any address may reach the Kubernetes API."""

    @property
    def region(self) -> str:
        return self.id.partition("/")[0]

    def disk(self, uuid: str | None) -> Disk | None:
        return next((disk for disk in self.disks if disk.uuid == uuid), None)

    def snapshots_of(self, disk: str | None) -> list[Snapshot]:
        """The oldest first, without those that failed."""
        found = [each for each in self.snapshots if disk and each.disk == disk and each.status != "error"]
        return sorted(found, key=lambda snapshot: snapshot.created)
