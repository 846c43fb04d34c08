import pytest

from foxcore.cost.estimate import estimate_cost
from foxctl.cost_view import print_cost
from tests.support.stacks import prod_config, prod_platform

ZONE = prod_config()["zone"]
GB_MONTH = 0.000118 * 730
GB_IN_A_GIB = 1.073741824
NEW_TYPE = {"cpus": 8, "memoryGib": 32}


def cost(changes=None, team=""):
    return estimate_cost(prod_platform(changes, team)).to_json()


def added(changes=None, team=""):
    """To the idle month and to the month at maximum."""
    before, after = cost(), cost(changes, team)
    return pytest.approx(tuple(after[key] - before[key] for key in ("idleMonthlyEur", "maxMonthlyEur")), abs=0.011)


def claim(storage_class):
    return f"""
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{name: extra}}
spec: {{storageClassName: {storage_class}, accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 100G}}}}}}
"""


def test_prod_costs_what_a_sum_of_scaleways_list_prices_gives():
    # Instance, root volume and address, for 730 hours.
    pro2_xs = (0.1122 + 100 * 0.000118 + 0.004) * 730
    pro2_s = (0.22338 + 100 * 0.000118 + 0.004) * 730
    high_cpu = (0.8512 + 100 * 0.000118 + 0.004) * 730
    high_memory = (0.824 + 100 * 0.000118 + 0.004) * 730
    l40s = (1.469916 + 200 * 0.000118 + 0.004) * 730
    claims = (150 + 500 + 100 + 50 + 100 + 20 + 100 + 100 + 50 + 50) * GB_IN_A_GIB * GB_MONTH

    prod = cost()

    assert prod["idleMonthlyEur"] == pytest.approx(pro2_xs + pro2_s + claims, abs=0.005)
    most = 2 * pro2_xs + pro2_s + 2 * high_cpu + high_memory + 3 * l40s + claims
    assert prod["maxMonthlyEur"] == pytest.approx(most, abs=0.005)
    assert "nodes: 2026-07-30" in prod["pricesAsOf"] and prod["unknownPrices"] == []


@pytest.mark.parametrize(
    ("changes", "idle", "most"),
    [
        ({"pools.platform.rootVolumeGb": 150}, 50 * GB_MONTH, 100 * GB_MONTH),
        ({"pools.gitlab.rootVolumeType": "sbs_15k"}, 50 * GB_MONTH, 50 * GB_MONTH),
        ({"cluster.type": "kapsule-dedicated-4"}, 80.3, 80.3),
        ({"prices.controlPlaneHourlyEur": 1}, 730, 730),
        ({"prices.addressHourlyEur": 0}, -2 * 0.004 * 730, -9 * 0.004 * 730),
        ({"pools.gitlab.publicIp": False}, -0.004 * 730, -0.004 * 730),
        ({"volumes.extra": {"size": "100G", "zone": "fr-par-3"}}, 150 * GB_MONTH, 150 * GB_MONTH),
    ],
)
def test_each_part_counts(changes, idle, most):
    assert added(changes) == (idle, most)


def test_the_teams_claims_count_and_so_do_those_of_a_stateful_set():
    database = """
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec: {replicas: 3, volumeClaimTemplates: [{spec: {resources: {requests: {storage: 10G}}}}]}
"""
    assert added(team=f"{claim('scw-bssd')}---{database}") == (130 * GB_MONTH,) * 2


def test_a_class_of_the_teams_is_priced_by_its_iops():
    fast = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: csi.scaleway.com,"
    assert added(team=f"{claim('fast')}---\n{fast} parameters: {{iops: '15000'}}}}") == (150 * GB_MONTH,) * 2


@pytest.mark.parametrize(
    ("changes", "team", "setting"),
    [
        ({"cluster.type": "kapsule-dedicated-16"}, "", "prices.controlPlaneHourlyEur"),
        ({"pools.gitlab.rootVolumeType": "l_ssd"}, "", "prices.gbHourlyEur.l_ssd"),
        ({}, claim("sfs-standard"), "prices.gbHourlyEur.sfs-standard"),
        (
            {},
            "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer}}",
            "prices.loadBalancerHourlyEur",
        ),
    ],
)
def test_an_unknown_price_is_unknown_until_the_setting_that_is_named_gives_it(changes, team, setting):
    unknown = cost(changes, team)
    assert (unknown["idleMonthlyEur"], unknown["maxMonthlyEur"], unknown["unknownPrices"]) == (None, None, [setting])

    known = cost({**changes, setting: 0.01}, team)
    assert known["idleMonthlyEur"] > cost()["idleMonthlyEur"]
    assert "the stack file" in known["pricesAsOf"]


def test_a_node_type_can_be_added_with_its_price():
    pool = {"nodeType": "NEW-8", "min": 0, "max": 2}
    node = (0.5 + 0.004) * 730 + 100 * GB_MONTH
    assert added({"pools.new": pool, "nodeTypes.NEW-8": NEW_TYPE | {"hourlyEur": {ZONE: 0.5}}}) == (0, 2 * node)


def test_an_empty_pool_with_no_price_leaves_the_idle_month_known(capsys):
    pool = {"nodeType": "NEW-8", "min": 0, "max": 2}
    estimate = estimate_cost(
        prod_platform({"pools.new": pool, "nodeTypes.NEW-8": NEW_TYPE | {"hourlyEur": {ZONE: None}}})
    )

    print_cost(estimate)

    assert (estimate.idle.eur, estimate.most.eur) == (cost()["idleMonthlyEur"], None)
    printed = capsys.readouterr().out
    assert "unknown (at least €" in printed and f"nodeTypes.NEW-8.hourlyEur.{ZONE}" in printed
    assert "2026-07-30" in printed
