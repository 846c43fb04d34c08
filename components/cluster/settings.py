"""The network, the Kapsule cluster and the namespace in the stack file."""

import re
from ipaddress import ip_network
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from foxcore.design import ScaleDown
from foxcore.project import NAMESPACE
from foxcore.settings.base import Count, Model, Name, matching, section
from foxcore.settings.resource import KubernetesId, Protected, RegionalId

OLDEST_SUPPORTED_MINOR = 35
"""Scaleway ended support for 1.34 on 2026-11-29."""
NEWEST_KNOWN_MINOR = 37
DEFAULT_VERSION = "1.36"

Duration = Annotated[str, matching(r"(\d+[hms])+", "a duration such as 10m")]
Weekday = Literal["any", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def minor_of(version: str) -> int:
    return int(version.split(".")[1])


def is_supported(version: str) -> bool:
    return minor_of(version) >= OLDEST_SUPPORTED_MINOR


def _seconds(duration: str) -> int:
    units = {"h": 3600, "m": 60, "s": 1}
    return sum(int(number) * units[unit] for number, unit in re.findall(r"(\d+)([hms])", duration))


def _cidr(text: str) -> str:
    try:
        return str(ip_network(text))
    except ValueError as error:
        raise ValueError(f"{error}. Write an address or a range, such as 203.0.113.0/24.") from None


class NetworkSettings(Protected):
    name: str | None = None
    """The private network's name, if not the cluster's."""
    tags: list[str] = Field(default_factory=list)
    """Scaleway tags."""
    import_id: RegionalId | None = None
    """REGION/UUID of an existing private network to adopt."""


class AutoscalerSettings(Model):
    scale_down_unneeded_time: Duration = "10m"
    """How long a node stays idle before it is removed."""
    scale_down_delay_after_add: Duration = "10m"
    """How long after adding a node none is removed."""
    scale_down_utilization_threshold: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The share of a node that pods must request for it to count as needed."""
    expander: Literal["random", "most_pods", "least_waste", "priority", "price"] = "least_waste"
    """How a pool is chosen for a pod that fits several."""
    max_graceful_termination_sec: Count = 600
    """How long pods get to stop when their node is removed."""
    expendable_pods_priority_cutoff: int = -10
    """Pods below this priority wake no node."""
    ignore_daemonsets_utilization: bool = True
    """Whether a node that runs only DaemonSets counts as idle."""
    balance_similar_node_groups: bool = False
    """Whether pools of one node type are kept at like sizes."""
    disable_scale_down: bool = False
    """Never remove a node."""

    @property
    def scale_down(self) -> ScaleDown:
        cutoff, share = self.expendable_pods_priority_cutoff, self.scale_down_utilization_threshold
        return ScaleDown(not self.disable_scale_down, cutoff, share)

    @property
    def idle_seconds(self) -> int | None:
        """How long a node can outlast its last pod. None if no node is ever removed."""
        waits = (self.scale_down_unneeded_time, self.scale_down_delay_after_add)
        return None if self.disable_scale_down else max(map(_seconds, waits))


class ClusterSettings(Protected):
    name: Annotated[str, matching(r".+", "a name")] = "foxhunt"
    """The cluster's name. Renaming redeploys the control plane, which can disturb workloads for two hours."""
    import_id: RegionalId | None = None
    """REGION/UUID of an existing cluster to adopt."""
    version: Annotated[str, matching(r"1\.\d+(\.\d+)?", 'a Kubernetes version such as "1.36"')] = DEFAULT_VERSION
    """With x.y, Scaleway applies patch releases in the maintenance window. With x.y.z it applies none."""
    maintenance_day: Weekday = "sunday"
    """The day of the maintenance window. A patch release drains each node in turn."""
    maintenance_hour: Annotated[int, Field(ge=0, le=23)] = 3
    """The hour, in UTC, at which the window opens."""
    type: Annotated[str, matching(r"kapsule(-dedicated-\d+)?", "kapsule or kapsule-dedicated-N")] = "kapsule"
    """The control plane: shared and free, or dedicated."""
    cni: Literal["cilium", "cilium_native", "calico"] = "cilium"
    """The network plugin. Changing it replaces the cluster."""
    allowed_ips: list[Annotated[str, AfterValidator(_cidr)]] | None = None
    """The addresses that may reach the Kubernetes API. Without the list, all may."""
    allow_scaleway_ranges: bool = True
    """Adds Scaleway's own ranges to allowedIps, for nodes and runners whose address is not fixed."""
    csi_zone_label: bool = True
    """Puts the CSI zone label on each pool with min 0, so that it can wake for a bound volume."""
    autoscaler: AutoscalerSettings = section()
    """The cluster autoscaler."""
    network: NetworkSettings = section()
    """The private network."""
    tags: list[str] = Field(default_factory=list)
    """Scaleway tags."""

    @property
    def auto_upgrade(self) -> bool:
        return self.version.count(".") == 1

    @field_validator("version")
    @classmethod
    def _supported(cls, version: str, info: ValidationInfo) -> str:
        """A cluster can run for a month past the end of its support, and must be adoptable meanwhile."""
        if not is_supported(version) and not info.data.get("import_id"):
            raise ValueError(f'Scaleway no longer supports {version}. Use "1.{OLDEST_SUPPORTED_MINOR}" or later.')
        return version

    @model_validator(mode="before")
    @classmethod
    def _emptied_allow_list_is_not_open(cls, raw: Any) -> Any:
        """Commenting out the last address leaves null, which must not open the API to all."""
        return raw | {"allowedIps": []} if isinstance(raw, dict) and raw.get("allowedIps", ...) is None else raw

    @field_validator("allowed_ips")
    @classmethod
    def _admits_someone(cls, ranges: list[str] | None) -> list[str] | None:
        if ranges == []:
            raise ValueError(
                "An empty list would lock Pulumi out too. List an address, or remove the key to admit all."
            )
        return ranges


class NamespaceSettings(Protected):
    name: Name = NAMESPACE
    """Choose it before the first `up`: claims cannot move, so another name would start with empty ones."""
    import_id: KubernetesId | None = None
    """Its name, to adopt the existing namespace."""

    @field_validator("name")
    @classmethod
    def _is_not_the_clusters(cls, name: str) -> str:
        if name == "default" or name.startswith("kube-"):
            raise ValueError(f"{name!r} is Kubernetes' own. The stack needs a namespace that it can create and delete.")
        return name
