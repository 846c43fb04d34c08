"""If the autoscaler expects Cilium's taint on a new node, only a pod that tolerates it wakes an empty pool."""

import pytest

from foxcore.placement.pool import NETWORK_NOT_READY
from foxcore.rules.survey import Survey
from tests.support.stacks import prod_platform

SPARE = {"nodeType": "L40S-1-48G", "min": 0, "max": 1}


@pytest.mark.parametrize(
    "changes",
    [{}, {"pools.ci-training-l40s.min": 1, "pools.ci-training.min": 1, "pools.spare": SPARE}],
    ids=["prod", "only another choice is empty"],
)
def test_every_pod_that_can_wake_a_pool_tolerates_a_network_that_is_not_ready(changes):
    placed = Survey(prod_platform(changes)).placed.values()
    waking = [each for each in placed if any(not pool.min_nodes for pool in each.landing.pools)]
    assert len(waking) > 5
    assert [each.pod.name for each in waking if not tolerates(each)] == []
    assert not any(tolerates(each) for each in placed if each.pod.lifetime == "service")


def tolerates(placed):
    return any(toleration.covers(NETWORK_NOT_READY) for toleration in placed.demand.tolerations)
