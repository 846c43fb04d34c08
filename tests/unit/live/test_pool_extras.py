"""The official SDK, against the simulated API on loopback."""

from foxctl.live.account import OWN_NETWORK
from foxctl.live.scaleway import read_account
from foxctl.replacement import CLUSTER, PRIVATE_NETWORK
from foxctl.sandbox.scaleway.api import simulated_api
from tests.unit.sandbox.conftest import cloud, new_pool  # noqa: F401


def test_each_thing_that_a_replacement_would_lose_is_named(cloud, new_pool):  # noqa: F811
    with cloud.edit() as account:
        account.security_groups = {"usual": "Kapsule default security group", "own": "web"}
    usual = {
        "privateNetworkId": cloud.named(PRIVATE_NETWORK, "network").uuid,
        "securityGroupId": "usual",
        "upgradePolicy": {"maxUnavailable": 1, "maxSurge": 0},
    }
    cases = {
        OWN_NETWORK: {"privateNetworkId": "another"},
        "the security group web": {"securityGroupId": "own"},
        "perhaps a security group of its own": {"securityGroupId": "unreadable"},
        "user data": {"userData": {"cloud-init": "text"}},
        "an upgrade policy": {"upgradePolicy": {"maxUnavailable": 1, "maxSurge": 2}},
        "a placement group": {"placementGroupId": "group"},
    }
    for number, fields in enumerate([{}, *cases.values()]):
        new_pool(name=f"pool-{number}", **usual | fields)
    with simulated_api(cloud) as client:
        pools = read_account(client, cloud.named(CLUSTER, "cluster").id).pools
    assert [pool.extras for pool in pools.values()] == [(), *((words,) for words in cases)]
