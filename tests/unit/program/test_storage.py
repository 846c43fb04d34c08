import pytest

from tests.support.stacks import find, prod_platform
from tests.support.workloads import as_yaml
from tests.support.workloads import claim as team_claim

DATA = {"minio-data-new", "training-data-pvc", "training-data-l4-pvc", "test-data-pvc"}
CACHES = {
    "feature-cache-pvc",
    "bin-cache",
    "cargo-target-cuda",
    "cargo-target-cuda-test",
    "sccache-main",
    "sccache-l4-pvc",
}
DISK = "11111111-2222-3333-4444-555555555555"


def protected(declared):
    return {resource.name.removeprefix("foxhunt/") for resource in declared.resources if resource.protect}


def test_the_class_keeps_volumes_in_its_zone_and_outlives_their_claims(prod):
    [storage_class] = prod.all("StorageClass").values()
    assert storage_class.name == "foxhunt-bssd-fr-par-2"
    assert (
        storage_class.inputs.items()
        >= {
            "provisioner": "csi.scaleway.com",
            "reclaimPolicy": "Retain",
            "volumeBindingMode": "WaitForFirstConsumer",
            "allowVolumeExpansion": True,
            "allowedTopologies": [
                {"matchLabelExpressions": [{"key": "topology.csi.scaleway.com/zone", "values": ["fr-par-2"]}]}
            ],
        }.items()
    )


def test_every_claim_is_on_that_class_and_is_never_waited_for(prod):
    claims = prod.all("PersistentVolumeClaim")
    assert claims.keys() == DATA | CACHES
    for name, claim in claims.items():
        metadata, spec = claim.inputs["metadata"], claim.inputs["spec"]
        assert (spec["storageClassName"], spec["accessModes"]) == ("foxhunt-bssd-fr-par-2", ["ReadWriteOnce"])
        assert metadata["annotations"]["pulumi.com/skipAwait"] == "true"
        assert metadata["labels"]["foxhunt.io/content"] == ("data" if name in DATA else "cache")
        assert "spec.volumeName" in claim.ignore_changes


def test_what_holds_data_or_nodes_is_protected_and_nothing_else(prod):
    assert protected(prod) == {*DATA, *prod.platform.pools, "cluster", "network", "foxhunt"}
    assert not any(resource.protect for resource in prod.resources if not resource.custom)


def test_protection_is_lifted_for_one_resource_at_a_time(prod, declare):
    lifted = declare({f"{path}.protect": False for path in ("volumes.test-data-pvc", "pools.gitlab", "namespace")})
    assert protected(prod) - protected(lifted) == {"test-data-pvc", "gitlab", "foxhunt"}


def test_a_teams_claim_in_the_place_of_ours_keeps_our_protection_and_import():
    theirs = team_claim("test-data-pvc", "foxhunt-bssd-fr-par-2")
    theirs["metadata"]["annotations"] = {"foxhunt.io/protect": "false"}
    platform = prod_platform({"volumes.test-data-pvc.importId": "foxhunt/test-data-pvc"}, as_yaml(theirs))
    [kept] = [each.lifecycle for each in platform.manifests if each.name == "test-data-pvc"]
    assert (kept.protect, kept.import_id) == (True, "foxhunt/test-data-pvc")


def test_a_volume_in_another_zone_gets_a_class_there_and_may_name_its_disk(declare):
    declared = declare({"volumes.moved": {"size": "5Gi", "zone": "fr-par-1", "disk": f"fr-par-1/{DISK}"}})
    [volume], claim = declared.all("PersistentVolume").values(), declared.all("PersistentVolumeClaim")["moved"]
    assert declared.all("StorageClass").keys() == {"foxhunt-bssd-fr-par-1", "foxhunt-bssd-fr-par-2"}
    assert claim.inputs["spec"]["storageClassName"] == "foxhunt-bssd-fr-par-1"
    assert claim.inputs["spec"]["volumeName"] == volume.name
    assert volume.inputs["spec"]["csi"]["volumeHandle"] == f"fr-par-1/{DISK}"
    assert volume.protect and volume.urn in declared.waits_for(claim)


@pytest.mark.parametrize(
    "options", [{}, {"protect": False}, {"disposable": True}, {"storageClass": "scw-bssd"}], ids=str
)
def test_a_named_disk_outlives_its_claim_and_is_kept_for_it_in_its_zone(options):
    moved = {"size": "5Gi", "zone": "fr-par-1", "disk": f"fr-par-1/{DISK}", **options}
    in_its_zone = {"key": "topology.csi.scaleway.com/zone", "operator": "In", "values": ["fr-par-1"]}
    assert find(prod_platform({"volumes.moved": moved}), "PersistentVolume", f"disk-{DISK}")["spec"] == {
        "persistentVolumeReclaimPolicy": "Retain",
        "claimRef": {"namespace": "foxhunt", "name": "moved"},
        "csi": {"driver": "csi.scaleway.com", "volumeHandle": f"fr-par-1/{DISK}", "fsType": "ext4"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [in_its_zone]}]}},
        "capacity": {"storage": "5Gi"},
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": options.get("storageClass", "foxhunt-bssd-fr-par-1"),
    }
