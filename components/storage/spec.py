"""A StorageClass for each zone in use, and the claims."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from components.kube.field import Field
from components.kube.manifest import Json, Lifecycle, Manifest, annotated, kube_object, without_empty
from components.kube.origin import Origin
from components.kube.release import Bundle
from components.placement.pool import CSI_ZONE_LABEL, required_zone
from components.settings.volumes import VolumeSettings
from components.site import NAMESPACE, Claim

PROVISIONER = "csi.scaleway.com"
CONTENT_LABEL = "foxhunt.io/content"
"""`data`, or `cache` for a volume that may be thrown away."""


def class_name(zone: str) -> str:
    return f"foxhunt-bssd-{zone}"


def describe_claims(volumes: Mapping[str, VolumeSettings], zone: str) -> dict[str, Claim]:
    return {
        name: Claim(name, volume.zone or zone, volume.size, volume.disposable, volume.access_mode == "ReadWriteOncePod")
        for name, volume in volumes.items()
    }


def describe_storage(
    volumes: Mapping[str, VolumeSettings], claims: Mapping[str, Claim], zones: set[str], stack_file: Origin
) -> Bundle:
    manifests = [Manifest(_storage_class(zone), stack_file.of("zone")) for zone in sorted(zones)]
    for name, volume in volumes.items():
        manifests += _volume(claims[name], volume, stack_file.of("volumes", name))
    return Bundle(tuple(manifests))


def guarded(claim: Manifest) -> Manifest:
    """What every claim needs, the team's own included."""
    # A claim stays Pending until a pod uses it, and the provider would wait for that. Once it is bound, the cluster
    # fills in volumeName, and leaving that out of an adopted claim would replace it.
    ignored = () if "volumeName" in Field.of(claim)["spec"] else ("spec.volumeName",)
    claim = annotated(claim, {"pulumi.com/skipAwait": "true"})
    return replace(claim, lifecycle=replace(claim.lifecycle, ignore_changes=ignored))


def _storage_class(zone: str) -> Json:
    return kube_object(
        "storage.k8s.io/v1",
        "StorageClass",
        class_name(zone),
        None,
        provisioner=PROVISIONER,
        parameters={"type": "b_ssd"},
        reclaimPolicy="Retain",
        volumeBindingMode="WaitForFirstConsumer",
        allowVolumeExpansion=True,
        allowedTopologies=[{"matchLabelExpressions": [{"key": CSI_ZONE_LABEL, "values": [zone]}]}],
    )


def _volume(claim: Claim, volume: VolumeSettings, origin: Origin) -> Iterator[Manifest]:
    shared = {"accessModes": [volume.access_mode], "storageClassName": volume.storage_class or class_name(claim.zone)}
    disk_name = None
    if volume.disk:
        disk_name = f"disk-{volume.disk.partition('/')[2]}"
        spec = {
            **shared,
            "capacity": {"storage": claim.size},
            "persistentVolumeReclaimPolicy": "Retain",
            "claimRef": {"namespace": NAMESPACE, "name": claim.name},
            "csi": {"driver": PROVISIONER, "volumeHandle": volume.disk, "fsType": "ext4"},
            "nodeAffinity": {"required": required_zone(claim.zone, CSI_ZONE_LABEL)},
        }
        # The driver writes the capacity as it grows the disk. Raising it here would skip the growing.
        lifecycle = Lifecycle(protect=volume.protected, ignore_changes=("spec.capacity",))
        yield Manifest(kube_object("v1", "PersistentVolume", disk_name, None, spec=spec), origin, lifecycle)

    body = kube_object(
        "v1",
        "PersistentVolumeClaim",
        claim.name,
        NAMESPACE,
        labels=volume.labels | {CONTENT_LABEL: "cache" if claim.disposable else "data"},
        annotations=volume.annotations,
        spec=without_empty({**shared, "resources": {"requests": {"storage": claim.size}}, "volumeName": disk_name}),
    )
    yield guarded(Manifest(body, origin, Lifecycle(protect=volume.protected, import_id=volume.import_id)))
