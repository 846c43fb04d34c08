"""What the program declares for a pool, given to the simulated provider as the engine would give it."""

import pytest
from pulumi.runtime.proto import provider_pb2 as pb

from foxctl.replacement import CLUSTER, POOL
from foxctl.sandbox.scaleway.provider import Provider
from tests.unit.program.conftest import declare, prod  # noqa: F401

ADOPTED = "fr-par/11111111-2222-3333-4444-555555555555"


class RefusedError(Exception):
    def abort(self, code, message):
        raise RefusedError(message)


class Pools:
    def __init__(self, cloud, provider):
        self.cloud, self.provider = cloud, provider
        self.cluster = cloud.named(CLUSTER, "cluster").id
        cloud.update(CLUSTER, self.cluster, {"version": "1.36", "autoUpgrade": {"enable": True}})

    def checked(self, inputs):
        return self.provider.Check(pb.CheckRequest(type=POOL, news=inputs | {"clusterId": self.cluster}), None).inputs

    def create(self, inputs):
        return self.provider.Create(pb.CreateRequest(type=POOL, properties=self.checked(inputs)), RefusedError())

    def diffs(self, state, inputs):
        return self.provider.Diff(
            pb.DiffRequest(type=POOL, olds=state.properties, news=self.checked(inputs)), None
        ).diffs

    def update(self, state, inputs):
        request = pb.UpdateRequest(type=POOL, id=state.id, olds=state.properties, news=self.checked(inputs))
        self.provider.Update(request, RefusedError())
        return self.cloud.get(POOL, state.id)


@pytest.fixture
def pools(cloud, tmp_path):
    return Pools(cloud, Provider(cloud, tmp_path / "kubeconfig"))


@pytest.fixture
def platform(prod):  # noqa: F811
    return prod.all("Pool")["platform"].inputs


def test_an_edit_after_an_automatic_upgrade_drains_no_node(pools, platform):
    state = pools.create(platform)
    pools.cloud.release_patch()
    assert pools.diffs(state, platform | {"maxSize": 3}) == ["maxSize"]
    pool = pools.update(state, platform | {"maxSize": 3})
    assert (pool.properties["maxSize"], pool.properties["version"], pool.upgrades) == (3, "1.36.1", 1)

    with_no_version = {key: value for key, value in platform.items() if key != "version"}
    assert pools.update(state, with_no_version).upgrades == 2


def test_a_pool_starts_at_the_clusters_version_and_can_move_only_to_that(pools, platform):
    state = pools.create(platform | {"version": "1.35.9"})
    assert state.properties["version"] == "1.36.0"
    with pytest.raises(RefusedError, match=r"only to the cluster's version, 1\.36\.0"):
        pools.update(state, platform | {"version": "1.35.9"})


def test_a_pool_that_is_held_at_a_minor_version_does_not_differ_for_ever(pools, declare):  # noqa: F811
    inputs = declare({"pools.platform.version": "1.36"}).all("Pool")["platform"].inputs
    assert pools.diffs(pools.create(inputs), inputs) == []


def test_an_unhealthy_pool_can_be_adopted_and_one_that_may_be_empty_can_be_edited(pools, platform, declare):  # noqa: F811
    declared = declare({"pools.gitlab.importId": ADOPTED}).all("Pool")
    for name in ("gitlab", "ci-training"):
        state = pools.create(declared[name].inputs | {"status": "warning"})
        assert pools.update(state, declared[name].inputs | {"tags": ["new"]}).properties["tags"] == ["new"]
    with pytest.raises(RefusedError, match="has state warning"):
        pools.update(pools.create(platform | {"status": "warning"}), platform)
