"""A block volume in the stack file."""

from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import LARGEST_DISK_BYTES, SMALLEST_DISK_BYTES
from foxcore.settings.base import Model, ObjectName, Quantity, matching
from foxcore.settings.resource import UUID, KubernetesId, LabelKey, Labels
from foxcore.settings.zones import Zone

SMALLEST_BYTES, LARGEST_BYTES = SMALLEST_DISK_BYTES, LARGEST_DISK_BYTES


class VolumeSettings(Model):
    size: Quantity
    """From 1G to 10T. A volume can grow once a pod has used it, and can never shrink."""
    zone: Zone | None = None
    """The volume's zone, if not the stack's. A volume cannot change zone: it is copied or recreated."""
    disposable: bool = False
    """Marks a cache, which may be deleted and recreated. Anything else is data."""
    protect: bool | None = None
    """Refuse to delete or replace the claim. True for data, false for a cache."""
    storage_class: ObjectName | None = None
    """An existing StorageClass, in place of the stack's own for the zone."""
    access_mode: Literal["ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany", "ReadOnlyMany"] = "ReadWriteOnce"
    """Block volumes attach to one node. The two Many modes need a storageClass that offers them."""
    labels: Labels = Field(default_factory=dict)
    """Labels for the claim, such as those by which a backup tool finds it."""
    annotations: dict[LabelKey, str] = Field(default_factory=dict)
    """Annotations for the claim."""
    disk: Annotated[str, matching(rf"[a-z]+-[a-z]+-\d/{UUID}", "a disk's id, of the form ZONE/UUID")] | None = None
    """ZONE/UUID of an existing block volume for the claim to bind to."""
    import_id: KubernetesId | None = None
    """NAMESPACE/NAME of an existing claim to adopt."""

    @property
    def protected(self) -> bool:
        return not self.disposable if self.protect is None else self.protect

    @field_validator("size")
    @classmethod
    def _scaleway_can_make_it(cls, size: str) -> str:
        if not SMALLEST_BYTES <= parse_quantity(size) <= LARGEST_BYTES:
            raise ValueError(f"A block volume holds from 1G to 10T, not {size}. Write the unit, as in 150Gi.")
        return size

    @field_validator("access_mode")
    @classmethod
    def _block_volumes_have_one_node(cls, mode: str, info: ValidationInfo) -> str:
        if mode.endswith("Many") and info.data.get("storage_class", "") is None:
            raise ValueError(f"A block volume cannot be {mode}. Name a storageClass that can, such as sfs-standard.")
        return mode

    @field_validator("disk")
    @classmethod
    def _disk_is_in_the_zone(cls, disk: str | None, info: ValidationInfo) -> str | None:
        if disk and info.context is not None and "zone" in info.data:
            zone, disk_zone = info.data["zone"] or info.context.zone, disk.partition("/")[0]
            if zone and disk_zone != zone:
                raise ValueError(f"The disk is in {disk_zone} and the volume in {zone}. Set zone: {disk_zone}.")
        return disk
