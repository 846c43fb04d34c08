"""What Scaleway's drivers would refuse, or what needs a driver that is not there."""

import pytest

from foxcore.placement.pool import BLOCK_PROVISIONER, CSI_ZONE_LABEL
from tests.support.workloads import FILE_STORAGE, HERE, POOLS, claim, findings, kube, on, pod, shared_files

ZONAL = f"foxhunt-bssd-{HERE}"
TAGGED = FILE_STORAGE["cluster"]
PASSPHRASE = {
    "encrypted": "true",
    "csi.storage.k8s.io/node-stage-secret-name": "passphrase",
    "csi.storage.k8s.io/node-stage-secret-namespace": "foxhunt",
}


def doubts(*documents, **settings):
    found = findings(*documents, **settings)
    assert all((each.rule, each.severity) == ("unproved-claim", "warning") for each in found)
    return [each.subject for each in found]


def on_own_class(driver=BLOCK_PROVISIONER, **fields):
    zone = {"matchLabelExpressions": [{"key": CSI_ZONE_LABEL, "values": [HERE]}]}
    body = kube("StorageClass", "own", "storage.k8s.io/v1", provisioner=driver, allowedTopologies=[zone], **fields)
    return body, claim("mine", "own")


@pytest.mark.parametrize(("size", "is_refused"), [("500Mi", True), ("1G", False), ("10T", False), ("10Ti", True)])
def test_a_disk_has_from_a_gigabyte_to_ten_terabytes(size, is_refused):
    assert doubts(claim("mine", ZONAL, resources={"requests": {"storage": size}})) == ["mine"] * is_refused


@pytest.mark.parametrize("key", ["dataSource", "dataSourceRef"])
def test_a_disk_cannot_be_cloned(key):
    assert doubts(claim("mine", ZONAL, **{key: {"kind": "PersistentVolumeClaim", "name": "data"}})) == ["mine"]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"IOPS": "15000", "encrypted": "False", "csi.storage.k8s.io/fstype": "xfs"}, []),
        ({"zone": HERE}, ["zone"]),
        ({"iops": "9000"}, ["iops"]),
        ({"encrypted": "true"}, ["encrypted"]),
        (PASSPHRASE, []),
        (PASSPHRASE | {"csi.storage.k8s.io/node-stage-secret-name": "other"}, ["encrypted"]),
        (PASSPHRASE | {"csi.storage.k8s.io/node-stage-secret-name": "${pvc.name}"}, []),
    ],
)
def test_a_class_has_only_the_drivers_parameters(parameters, expected):
    assert doubts(*on_own_class(parameters=parameters), external={"secrets": ["passphrase"]}) == expected


def test_a_class_needs_its_provisioner():
    driver = kube("CSIDriver", "csi.example.org", "storage.k8s.io/v1", spec={})

    assert doubts(*on_own_class("csi.example.org")) == ["csi.example.org"]
    assert doubts(*on_own_class("csi.example.org"), driver) == []


@pytest.mark.parametrize(
    ("size", "cluster", "expected"), [("25G", TAGGED, []), ("1Gi", TAGGED, ["mine"]), ("25G", {}, ["mine"])]
)
def test_file_storage_needs_its_size_and_the_clusters_tag(size, cluster, expected):
    assert doubts(shared_files("mine", size), cluster=cluster) == expected


@pytest.mark.parametrize(("node_type", "expected"), [("PRO2-XS", ["mine"]), ("POP2-4C-16G", [])])
def test_and_a_node_that_can_mount_it(node_type, expected):
    pools = POOLS | {"users": {"nodeType": node_type, "min": 0, "max": 1}}
    documents = shared_files("mine"), pod(claim="mine", **on("users"))

    assert doubts(*documents, cluster=TAGGED, pools=pools) == expected
