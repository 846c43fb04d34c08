"""A stand-in for Scaleway's CSI driver: it provisions, grows and deletes zonal volumes."""

import math
from contextlib import suppress

from lightkube import Client
from lightkube.resources.core_v1 import PersistentVolume, PersistentVolumeClaim
from lightkube.resources.storage_v1 import StorageClass
from lightkube.types import PatchType

from foxcore.objects.manifest import Json
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import CSI_ZONE_LABEL
from foxcore.rules.inventory import KAPSULE_BLOCK_CLASSES
from foxctl.replacement import VOLUME
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.scaleway.model import DEFAULT_ZONE, NotFoundError, RefusalError
from foxctl.sandbox.simulation.view import View, create_if_missing, record_event

DRIVER = "csi.scaleway.com"
_PARAMETERS = ("iops", "encrypted", "type")
_DEFAULT_CLASS = "sbs-default"
_IS_DEFAULT = {"storageclass.kubernetes.io/is-default-class": "true"}


def create_kapsule_classes(client: Client) -> None:
    """The block classes that Kapsule brings. They name no zone. Which is the default is an assumption."""
    for name in KAPSULE_BLOCK_CLASSES:
        storage_class = {
            "metadata": {"name": name, "annotations": _IS_DEFAULT if name == _DEFAULT_CLASS else {}},
            "provisioner": DRIVER,
            "reclaimPolicy": "Retain" if name.endswith("-retain") else "Delete",
            "volumeBindingMode": "WaitForFirstConsumer",
            "allowVolumeExpansion": True,
        }
        create_if_missing(client, StorageClass.from_dict(storage_class))


def sync_claim(client: Client, cloud: Cloud, view: View, claim: Json) -> None:
    storage_class = view.classes.get(claim["spec"].get("storageClassName", ""))
    volume = view.volumes.get(claim["spec"].get("volumeName") or _volume_name(claim))
    try:
        if volume and volume["spec"].get("csi", {}).get("driver") == DRIVER:
            _grow(client, cloud, claim, volume)
        elif storage_class and storage_class["provisioner"] == DRIVER and not claim["spec"].get("volumeName"):
            _provision(client, cloud, view, claim, storage_class)
    except RefusalError as refusal:
        reason = "VolumeResizeFailed" if volume else "ProvisioningFailed"
        record_event(client, "PersistentVolumeClaim", claim, DRIVER, reason, str(refusal))


def reclaim(client: Client, cloud: Cloud, volume: Json) -> None:
    spec = volume["spec"]
    released = volume.get("status", {}).get("phase") == "Released"
    if released and spec["persistentVolumeReclaimPolicy"] == "Delete" and spec.get("csi", {}).get("driver") == DRIVER:
        with suppress(NotFoundError):
            cloud.delete(VOLUME, spec["csi"]["volumeHandle"])
        client.delete(PersistentVolume, volume["metadata"]["name"])


def _provision(client: Client, cloud: Cloud, view: View, claim: Json, storage_class: Json) -> None:
    zone = _zone_for(view, claim, storage_class)
    if zone is None or claim["metadata"].get("deletionTimestamp"):
        return
    parameters = storage_class.get("parameters", {})
    for key in parameters:
        if key not in _PARAMETERS and not key.startswith("csi.storage.k8s.io/"):
            raise RefusalError(f"the driver has no parameter {key}")
    if not set(claim["spec"]["accessModes"]) <= {"ReadWriteOnce", "ReadWriteOncePod"}:
        raise RefusalError("a block volume is attached to one node at a time")
    name, size = _volume_name(claim), _requested(claim)
    try:
        disk = cloud.named(VOLUME, name)
    except NotFoundError:
        iops = 15000 if parameters.get("iops") == "15000" else 5000
        disk = cloud.create(VOLUME, {"name": name, "zone": zone, "sizeInGb": _gigabytes(size), "iops": iops})
    in_zone = {"matchExpressions": [{"key": CSI_ZONE_LABEL, "operator": "In", "values": [disk.properties["zone"]]}]}
    volume = {
        "metadata": {"name": name, "annotations": {"pv.kubernetes.io/provisioned-by": DRIVER}},
        "spec": {
            "capacity": {"storage": size},
            "accessModes": claim["spec"]["accessModes"],
            "volumeMode": claim["spec"]["volumeMode"],
            "storageClassName": storage_class["metadata"]["name"],
            "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
            "claimRef": {key: claim["metadata"][key] for key in ("name", "namespace", "uid")},
            "csi": {"driver": DRIVER, "volumeHandle": disk.id, "fsType": "ext4"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [in_zone]}},
        },
    }
    create_if_missing(client, PersistentVolume.from_dict(volume))


def _zone_for(view: View, claim: Json, storage_class: Json) -> str | None:
    """None while the claim still waits for a pod, or for the CSI plugin on that pod's node."""
    if storage_class["volumeBindingMode"] == "WaitForFirstConsumer":
        node = view.nodes.get(claim["metadata"].get("annotations", {}).get("volume.kubernetes.io/selected-node"))
        return node["metadata"]["labels"].get(CSI_ZONE_LABEL) if node else None
    terms = [each for term in storage_class.get("allowedTopologies", []) for each in term["matchLabelExpressions"]]
    return next((each["values"][0] for each in terms if each["key"] == CSI_ZONE_LABEL), DEFAULT_ZONE)


def _grow(client: Client, cloud: Cloud, claim: Json, volume: Json) -> None:
    size, held = _requested(claim), claim.get("status", {}).get("capacity", {}).get("storage")
    if held is None or parse_quantity(size) <= parse_quantity(held):
        return
    cloud.update(VOLUME, volume["spec"]["csi"]["volumeHandle"], {"sizeInGb": _gigabytes(size)})
    capacity, metadata = {"capacity": {"storage": size}}, claim["metadata"]
    client.patch(PersistentVolume, volume["metadata"]["name"], {"spec": capacity}, patch_type=PatchType.MERGE)
    client.patch(PersistentVolumeClaim.Status, metadata["name"], {"status": capacity}, namespace=metadata["namespace"])


def _volume_name(claim: Json) -> str:
    return f"pvc-{claim['metadata']['uid']}"


def _requested(claim: Json) -> str:
    return str(claim["spec"]["resources"]["requests"]["storage"])


def _gigabytes(size: str) -> int:
    return math.ceil(parse_quantity(size) / 10**9)
