"""What a class's provisioner would refuse. Only warnings: the claim may have its volume already."""

from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.placement.pool import BLOCK_PROVISIONER, LARGEST_DISK_BYTES, SMALLEST_DISK_BYTES
from foxcore.pods.requests import quantity
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.inventory import KAPSULE_FILE_CLASSES
from foxcore.rules.survey import Survey

UNPROVED_CLAIM = Rule(
    "unproved-claim",
    "warning",
    finds="A claim may get no volume. It asks block storage for many nodes, a clone, an unknown parameter or a size "
    "outside 1 GB to 10 TB. Or its class needs a provisioner, a Secret or a cluster tag that the stack lacks.",
    remedy="Change the claim or its class. `sfs-standard` takes ReadWriteMany, from 25 GB to 50 TB.",
)

FILE_STORAGE_TAG = "scw-filestorage-csi"
_FILE_PROVISIONER = f"filestorage.{BLOCK_PROVISIONER}"
_FILE_BYTES = (25 * 10**9, 50 * 10**12)
_WITHOUT_FILE_STORAGE = ("DEV1", "GP1", "PRO2", "PLAY2", "BASIC2")
_OF_KUBERNETES = "csi.storage.k8s.io/"
_BLOCK_PARAMETERS = {
    "type": ("b_ssd",),
    "iops": ("5000", "15000"),
    "encrypted": ("true", "false", "t", "f", "1", "0"),
    f"{_OF_KUBERNETES}fstype": ("ext4", "ext3", "xfs"),
}


def provisioner_agrees(survey: Survey, namespace: str, name: str, spec: Field) -> Iterator[Finding]:
    inventory = survey.inventory
    class_name = inventory.class_of(spec) or ""
    declared = inventory.declared("StorageClass", "", class_name)
    if not class_name or inventory.volume_for(spec, namespace, name).is_block:
        yield from _size(name, spec, SMALLEST_DISK_BYTES, LARGEST_DISK_BYTES, "a disk has from 1 GB to 10 TB")
        for source in (spec["dataSource"], spec["dataSourceRef"]):
            if source["kind"].text == "PersistentVolumeClaim":
                message = f"The claim {name} is a clone, and Scaleway's driver makes none."
                yield UNPROVED_CLAIM.at(source, name, message, "Fill it from a VolumeSnapshot, or copy the files.")
        yield from _parameters(declared["parameters"], survey) if declared else ()
    elif _is_file_storage(class_name, survey):
        yield from _size(name, spec, *_FILE_BYTES, "File Storage has from 25 GB to 50 TB")
        if FILE_STORAGE_TAG not in survey.platform.cluster_tags:
            message = f"The claim {name} is on File Storage, whose driver only a cluster with a tag gets."
            yield UNPROVED_CLAIM.at(
                spec["storageClassName"], name, message, f"Add {FILE_STORAGE_TAG} to `cluster.tags`."
            )
    elif declared and (driver := declared["provisioner"]).text and not _is_installed(declared, survey):
        message = f"The class needs the provisioner {driver.text}, which the stack does not install."
        yield UNPROVED_CLAIM.at(driver, driver.text, message, f"Write {BLOCK_PROVISIONER}, or install that one.")


def nodes_take_file_storage(survey: Survey) -> Iterator[Finding]:
    inventory = survey.inventory
    for pod, placed in survey.placed.items():
        for mount in (mount for mount, volume in placed.volumes if not volume.is_block):
            spec = inventory.claim_spec_of(mount, pod.namespace)
            unfit = [
                each.name for each in placed.landing.pools if each.node_type.name.startswith(_WITHOUT_FILE_STORAGE)
            ]
            if unfit and spec and _is_file_storage(inventory.class_of(spec) or "", survey):
                message = (
                    f"{pod.name} may run on {listing(sorted(unfit), 'or')}, whose nodes cannot mount File Storage."
                )
                yield UNPROVED_CLAIM.at(mount.name, mount.name.text, message, "Run it on a POP2 or a GPU pool.")


def _is_file_storage(class_name: str, survey: Survey) -> bool:
    declared = survey.inventory.declared("StorageClass", "", class_name)
    return declared["provisioner"].text == _FILE_PROVISIONER if declared else class_name in KAPSULE_FILE_CLASSES


def _size(name: str, spec: Field, least: int, most: int, limits: str) -> Iterator[Finding]:
    size = spec["resources"]["requests"]["storage"]
    if (asked := quantity(size)) and asked > 0 and not least <= asked <= most:
        message = f"The claim {name} asks for {size.text}, and {limits}."
        yield UNPROVED_CLAIM.at(size.cause, name, message, "Ask for a size in that range.")


def _parameters(parameters: Field, survey: Survey) -> Iterator[Finding]:
    given = {key.lower(): value for key, value in parameters.entries().items()}
    for key, value in given.items():
        if key in _BLOCK_PARAMETERS and value.text.lower() not in (known := _BLOCK_PARAMETERS[key]):
            message = f"Scaleway's driver is not known to take `{value.key}: {value.text}`."
            yield UNPROVED_CLAIM.at(value, key, message, f"Write {listing(known[:3], 'or')}.")
        elif key not in _BLOCK_PARAMETERS and not key.startswith(_OF_KUBERNETES):
            message = f"Scaleway's driver has no parameter `{value.key}`, and makes no disk of a class that has one."
            yield UNPROVED_CLAIM.at(value, key, message, "Remove it. A zone goes under `allowedTopologies`.")
    if (encrypted := given.get("encrypted")) and encrypted.text.lower() in ("true", "t", "1"):
        secret, home = (parameters[f"{_OF_KUBERNETES}node-stage-secret-{key}"].text for key in ("name", "namespace"))
        if "${" not in secret + home and not survey.inventory.has("Secret", home, secret):
            message = "The class encrypts its disks, and names no Secret that the stack knows for their passphrase."
            fix = f"Name one in `{_OF_KUBERNETES}node-stage-secret-name` and `-namespace`."
            yield UNPROVED_CLAIM.at(encrypted, "encrypted", message, fix)


def _is_installed(storage_class: Field, survey: Survey) -> bool:
    """A chart that brings a class brings its provisioner. Not every provisioner has a CSIDriver."""
    driver = ("CSIDriver", storage_class["provisioner"].text)
    is_of_chart = any(each.body is storage_class.value for release in survey.releases for each in release.rendered)
    return is_of_chart or any((each.kind, each.name) == driver for each in survey.platform.objects)
