"""A StorageClass for each zone in use, and the claims."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from components.concept import Concept
from components.site import CONTENT_LABEL as CONTENT_LABEL
from components.site import Site
from components.storage.settings import VolumeSettings
from foxcore.design import Claim
from foxcore.documents.origin import Origin
from foxcore.objects.guards import guarded
from foxcore.objects.manifest import Json, Lifecycle, Manifest, kube_object, without_empty
from foxcore.objects.stages import is_storage
from foxcore.parts.bundle import Bundle, Part
from foxcore.placement.pool import BLOCK_PROVISIONER, CSI_ZONE_LABEL, required_zone
from foxcore.project import NAMESPACE
from foxcore.settings.base import ObjectName
from foxcore.settings.mistakes import Mistake, repeated


@dataclass(frozen=True, kw_only=True)
class StoragePart(Part):
    claims: Mapping[str, Claim]


class StorageConcept(Concept):
    component = "Storage"

    volumes: dict[ObjectName, VolumeSettings]

    def parts(self, site: Site) -> Iterator[Part]:
        zones = {pool.zone for pool in site.pools.values()} | {claim.zone for claim in site.claims.values()}
        yield StoragePart(
            describe_storage(self.volumes, site.claims, zones, site.stack_file, site.namespace).manifests,
            name="storage",
            type=self.component,
            after=("namespace", "team-prerequisites"),
            outputs={"claims": {name: {"name": name, "zone": claim.zone} for name, claim in site.claims.items()}},
            takes=is_storage,
            claims=site.claims,
        )

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        return repeated("disk", ((("volumes", name, "disk"), each.disk) for name, each in self.volumes.items()))

    def prepared(self, team_object: Manifest, site: Site) -> Manifest:
        return guarded(team_object) if team_object.kind == "PersistentVolumeClaim" else team_object

    def exports(self, site: Site) -> Json:
        return {"volumes": {name: {"zone": claim.zone, "size": claim.size} for name, claim in site.claims.items()}}


def class_name(zone: str, namespace: str = NAMESPACE) -> str:
    """A class belongs to the whole cluster, so each namespace's have names of their own."""
    return f"{namespace}-bssd-{zone}"


def describe_claims(volumes: Mapping[str, VolumeSettings], zone: str, namespace: str = NAMESPACE) -> dict[str, Claim]:
    return {
        name: Claim(
            name,
            volume.zone or zone,
            volume.size,
            volume.disposable,
            takes_one_pod=volume.access_mode == "ReadWriteOncePod",
            namespace=namespace,
            has_own_zone=bool(volume.zone),
            is_adopted=bool(volume.import_id),
        )
        for name, volume in volumes.items()
    }


def describe_storage(
    volumes: Mapping[str, VolumeSettings],
    claims: Mapping[str, Claim],
    zones: set[str],
    stack_file: Origin,
    namespace: str = NAMESPACE,
) -> Bundle:
    manifests = [Manifest(_storage_class(zone, namespace), stack_file.of("zone")) for zone in sorted(zones)]
    for name, volume in volumes.items():
        manifests += _volume(claims[name], volume, stack_file.of("volumes", name))
    return Bundle(tuple(manifests))


def _storage_class(zone: str, namespace: str) -> Json:
    return kube_object(
        "storage.k8s.io/v1",
        "StorageClass",
        class_name(zone, namespace),
        None,
        provisioner=BLOCK_PROVISIONER,
        parameters={"type": "b_ssd"},
        reclaimPolicy="Retain",
        volumeBindingMode="WaitForFirstConsumer",
        allowVolumeExpansion=True,
        allowedTopologies=[{"matchLabelExpressions": [{"key": CSI_ZONE_LABEL, "values": [zone]}]}],
    )


def _volume(claim: Claim, volume: VolumeSettings, origin: Origin) -> Iterator[Manifest]:
    shared = {
        "accessModes": [volume.access_mode],
        "storageClassName": volume.storage_class or class_name(claim.zone, claim.namespace),
    }
    disk_name = None
    if volume.disk:
        disk_name = f"disk-{volume.disk.partition('/')[2]}"
        spec = {
            **shared,
            "capacity": {"storage": claim.size},
            "persistentVolumeReclaimPolicy": "Retain",
            "claimRef": {"namespace": claim.namespace, "name": claim.name},
            "csi": {"driver": BLOCK_PROVISIONER, "volumeHandle": volume.disk, "fsType": "ext4"},
            "nodeAffinity": {"required": required_zone(claim.zone, CSI_ZONE_LABEL)},
        }
        # The driver writes the capacity as it grows the disk. Raising it here would skip the growing.
        lifecycle = Lifecycle(protect=volume.protected, ignore_changes=("spec.capacity",))
        yield Manifest(kube_object("v1", "PersistentVolume", disk_name, None, spec=spec), origin, lifecycle)

    body = kube_object(
        "v1",
        "PersistentVolumeClaim",
        claim.name,
        claim.namespace,
        labels=volume.labels | {CONTENT_LABEL: "cache" if claim.disposable else "data"},
        annotations=volume.annotations,
        spec=without_empty({**shared, "resources": {"requests": {"storage": claim.size}}, "volumeName": disk_name}),
    )
    yield guarded(Manifest(body, origin, Lifecycle(protect=volume.protected, import_id=volume.import_id)))
