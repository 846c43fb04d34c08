from concurrent.futures import ThreadPoolExecutor

import pytest

from foxctl.replacement import ACL, CLUSTER, POOL, PRIVATE_NETWORK, SNAPSHOT, VOLUME
from foxctl.sandbox.scaleway.model import NotFoundError, RefusalError

ELASTIC = {"autoscaling": True, "minSize": 0, "maxSize": 2}


def test_a_pool_with_no_zone_is_in_the_default_one(new_pool):
    pool = new_pool()
    assert pool.id.startswith("fr-par/")
    assert (pool.properties["zone"], pool.properties["nodeType"], len(pool.nodes)) == ("fr-par-1", "pro2_xs", 1)


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"name": "first"}, "already has a pool named first"),
        ({"nodeType": "L40S-1-48G"}, "fr-par-1 does not offer"),
        ({"nodeType": "HUGE"}, "no node type HUGE"),
        ({"zone": "nl-ams-1"}, "outside the cluster's region"),
        ({"rootVolumeSizeInGb": 10}, "between 20 GB"),
        ({"rootVolumeType": "b_ssd"}, "closed to new pools"),
        ({"taints": [{"key": "gpu", "effect": "NoSchedule"}]}, "a taint needs"),
        ({"taints": [{"key": "gpu", "value": "true", "effect": "no_schedule"}]}, "a taint needs"),
        ({"autoscaling": True, "size": 0}, "max_size must be at least 1"),
        ({**ELASTIC, "minSize": 3}, "min_size must not be above"),
        ({"clusterId": "fr-par/none"}, "no Cluster has the id"),
    ],
)
def test_a_refused_pool_changes_nothing(cloud, new_pool, fields, refusal):
    first = new_pool(name="first")
    with pytest.raises(RefusalError, match=refusal):
        new_pool(**fields)
    assert cloud.all(POOL) == [first]


def test_an_empty_pool_needs_another_with_a_node(new_pool):
    with pytest.raises(RefusalError, match="size 0"):
        new_pool(size=0, **ELASTIC)
    new_pool(name="first")
    assert new_pool(size=0, **ELASTIC).properties["minSize"] == 0


def test_a_minimum_of_zero_is_lost_unless_the_pool_starts_empty(new_pool):
    assert new_pool(size=1, **ELASTIC).properties["minSize"] == 1


def test_size_resizes_a_fixed_pool_and_not_an_autoscaled_one(cloud, new_pool):
    fixed, elastic = new_pool(name="fixed", maxSize=5), new_pool(**ELASTIC)
    assert fixed.properties["maxSize"] == 1
    assert len(cloud.update(POOL, fixed.id, {"size": 2}).nodes) == 2
    assert cloud.update(POOL, elastic.id, {"size": 2}).nodes == elastic.nodes


def test_a_pool_stays_within_its_bounds(cloud, new_pool):
    pool = new_pool(**ELASTIC)
    cloud.remove_node(pool.node_name(pool.nodes[0]))
    assert cloud.get(POOL, pool.id).nodes not in ([], pool.nodes)
    cloud.add_node(pool.id)
    with pytest.raises(RefusalError, match="maximum"):
        cloud.add_node(pool.id)


def test_a_zone_is_fixed_at_creation(cloud, new_pool):
    with pytest.raises(RefusalError, match="zone cannot be changed"):
        cloud.update(POOL, new_pool().id, {"zone": "fr-par-2"})


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"version": "1.36"}, "x.y.z"),
        ({"autoUpgrade": {"enable": True}}, "must be x.y,"),
        ({"version": "1.34.3"}, "no longer offered"),
        ({"version": "1.35.9"}, "downgraded"),
    ],
)
def test_a_clusters_version_is_checked(cloud, changes, refusal):
    with pytest.raises(RefusalError, match=refusal):
        cloud.update(CLUSTER, cloud.named(CLUSTER, "cluster").id, changes)


@pytest.mark.parametrize("also_delete", [False, True])
def test_a_cluster_takes_its_pools_with_it_and_its_volumes_only_if_told_to(cloud, new_pool, also_delete):
    cluster, network = cloud.named(CLUSTER, "cluster"), cloud.named(PRIVATE_NETWORK, "network")
    new_pool()
    cloud.create(VOLUME, {"sizeInGb": 5})
    with pytest.raises(RefusalError, match="still used"):
        cloud.delete(PRIVATE_NETWORK, network.id)
    cloud.update(CLUSTER, cluster.id, {"deleteAdditionalResources": also_delete})
    cloud.delete(CLUSTER, cluster.id)
    assert (cloud.all(POOL), len(cloud.all(VOLUME))) == ([], 0 if also_delete else 1)


def test_an_allow_list_has_its_clusters_id_and_one_form(cloud):
    cluster = cloud.named(CLUSTER, "cluster")
    with pytest.raises(RefusalError, match="exactly one"):
        cloud.create(ACL, {"clusterId": cluster.id})
    assert cloud.create(ACL, {"clusterId": cluster.id, "noIpAllowed": True}).id == cluster.id


def test_a_volume_belongs_to_one_zone_and_never_shrinks(cloud):
    volume = cloud.create(VOLUME, {"zone": "fr-par-2", "sizeInGb": 10})
    snapshot = cloud.create(SNAPSHOT, {"zone": "fr-par-2", "volumeId": volume.id})
    with pytest.raises(NotFoundError):
        cloud.get(VOLUME, f"fr-par-1/{volume.uuid}")
    with pytest.raises(RefusalError, match="another zone"):
        cloud.create(VOLUME, {"zone": "fr-par-1", "snapshotId": snapshot.id})
    with pytest.raises(RefusalError, match="sizeInGb"):
        cloud.update(VOLUME, volume.id, {"sizeInGb": 5})


def test_writers_at_the_same_time_lose_nothing(cloud):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda size: cloud.create(VOLUME, {"sizeInGb": size}), range(1, 25)))
    assert sorted(volume.properties["sizeInGb"] for volume in cloud.all(VOLUME)) == list(range(1, 25))
