"""A node pool in the stack file."""

from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from foxcore.catalog.node_types import catalog
from foxcore.placement.pool import is_scaleway_label, labels_from_tags
from foxcore.settings.base import Count, Positive, matching
from foxcore.settings.resource import LABEL_VALUE, LabelKey, Labels, Protected, RegionalId
from foxcore.settings.zones import NodeTypeName, Zone

TaintValue = Annotated[
    str,
    matching(
        rf"{LABEL_VALUE}(:(NoSchedule|PreferNoSchedule|NoExecute))?",
        "a taint's value, optionally followed by :NoSchedule, :PreferNoSchedule or :NoExecute",
    ),
]


class PoolSettings(Protected):
    zone: Zone | None = None
    """The pool's zone, if not the stack's. Changing it replaces every node."""
    node_type: NodeTypeName
    """A Scaleway instance type. Changing it replaces every node."""
    min: Count
    """The fewest nodes. With 0 the pool costs nothing until a pod needs it."""
    max: Positive
    """The most nodes."""
    taints: dict[LabelKey, TaintValue] = Field(default_factory=dict)
    """Taints, as `key: value` or `key: value:Effect`. The effect defaults to NoSchedule."""
    gpu_taint: bool = True
    """Whether a GPU type gets the nvidia.com/gpu taint, which keeps other pods off its costly nodes."""
    tags: list[str] = Field(default_factory=list)
    """Scaleway tags. Until 2027-02-28, `KEY=VALUE` also gives a label: list that under `labels` too."""
    labels: Labels = Field(default_factory=dict)
    """Labels for the nodes."""
    root_volume_gb: Annotated[int, Field(ge=20, le=10_000)] | None = None
    """Each node's disk: 200 for a GPU type, to hold CUDA images, and otherwise 100. Changing it replaces every node."""
    root_volume_type: Literal["sbs_5k", "sbs_15k", "l_ssd", "b_ssd"] = "sbs_5k"
    """The kind of that disk. Changing it replaces every node."""
    autoscaling: bool | None = None
    """Whether the autoscaler sizes the pool. By default it does when min is below max."""
    autohealing: bool = True
    """Whether Scaleway reboots, then replaces, a node that stays NotReady."""
    public_ip: bool = True
    """Without one, nodes reach the internet only through a Public Gateway. Changing it replaces every node."""
    kubelet_args: dict[str, str] = Field(default_factory=dict)
    """Kubelet arguments, from those that Kapsule offers for the version."""
    version: Annotated[str, matching(r"1\.\d+(\.\d+)?", 'a Kubernetes version such as "1.36.5"')] | None = None
    """Keeps every pool out of an upgrade of the cluster. Set it to the cluster's x.y.z to upgrade this one."""
    import_id: RegionalId | None = None
    """REGION/UUID of an existing pool to adopt."""

    @property
    def exact_version(self) -> str | None:
        """Scaleway reports x.y.z, and upgrades only to that."""
        return self.version if self.version and self.version.count(".") == 2 else None

    @field_validator("node_type")
    @classmethod
    def _offered_in_its_zone(cls, node_type: str, info: ValidationInfo) -> str:
        if info.context is None or "zone" not in info.data:
            return node_type
        zone, offered = info.data["zone"] or info.context.zone, info.context.node_type_zones[node_type]
        if zone and offered and zone not in (*offered, *catalog().unrecorded_zones):
            raise ValueError(f"{zone} does not offer {node_type}. These zones do: {', '.join(sorted(offered))}.")
        return node_type

    @field_validator("max")
    @classmethod
    def _not_below_min(cls, most: int, info: ValidationInfo) -> int:
        if info.data.get("min", 0) > most:
            raise ValueError(f"min ({info.data['min']}) is above max ({most}).")
        return most

    @field_validator("autoscaling")
    @classmethod
    def _fixed_pools_have_one_size(cls, autoscaling: bool | None, info: ValidationInfo) -> bool | None:
        if autoscaling is False and 0 < info.data.get("min", 0) < info.data.get("max", 0):
            raise ValueError("Without autoscaling the pool has one size: make min and max equal.")
        return autoscaling

    @field_validator("labels")
    @classmethod
    def _leaves_scaleways_labels_alone(cls, labels: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        tagged = labels_from_tags(info.data.get("tags", ()))
        if taken := sorted(key for key in labels if is_scaleway_label(key) and tagged.get(key) != labels[key]):
            raise ValueError(f"Scaleway sets {', '.join(taken)} itself, and would overwrite or strip yours.")
        return labels
