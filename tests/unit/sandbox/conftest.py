import pytest

from foxctl.replacement import CLUSTER, POOL, PRIVATE_NETWORK
from foxctl.sandbox.scaleway.cloud import Cloud


@pytest.fixture
def cloud(tmp_path):
    """An account with a cluster that has no pool yet."""
    cloud = Cloud(tmp_path)
    network = cloud.create(PRIVATE_NETWORK, {"name": "network"})
    cloud.create(CLUSTER, {"name": "cluster", "version": "1.36.5", "cni": "cilium", "privateNetworkId": network.id})
    return cloud


@pytest.fixture
def new_pool(cloud):
    base = {"clusterId": cloud.named(CLUSTER, "cluster").id, "name": "pool", "nodeType": "PRO2-XS", "size": 1}
    return lambda **fields: cloud.create(POOL, base | fields)
