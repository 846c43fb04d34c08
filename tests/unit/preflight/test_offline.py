"""What is known of quota and zones with no account."""

import pytest

from foxcore.errors import InputError
from foxcore.rules.check import check
from tests.support.stacks import prod_platform

ENOUGH = {"L40S-1-48G": 3, "POP2-HC-32C-64G": 2, "POP2-HM-16C-128G": 2, "PRO2-XS": 4, "PRO2-S": 4}
UUID = "00000000-0000-4000-8000-000000000001"


def notes(changes=None):
    return "\n".join(prod_platform(changes).part("cluster").notes)


def test_prod_is_told_where_it_exceeds_the_documented_defaults():
    above, unverified = notes().splitlines()
    assert "3 L40S-1-48G in fr-par-2 (default 1) and 2 POP2-HC-32C-64G in fr-par-2 (default 1)." in above
    assert "identity, its quota is no L40S-1-48G, no POP2-HC" in unverified and "500 of the 2,510 GB" in unverified


def test_a_stated_quota_takes_the_place_of_the_default():
    assert notes({"nodeQuota": ENOUGH}) == notes({"gpuQuota": ENOUGH}) == ""
    assert "9,563 GB of block storage" in notes({"nodeQuota": ENOUGH, "volumes.training-data-pvc.size": "7590G"})


def test_the_defaults_count_by_zone_and_an_undocumented_one_is_named():
    assert "PRO2-S in" in notes({"pools.more": {"nodeType": "PRO2-S", "min": 0, "max": 4}})
    assert "PRO2-S in" not in notes({"pools.more": {"nodeType": "PRO2-S", "min": 0, "max": 4, "zone": "fr-par-1"}})
    assert "1 PRO2-L in fr-par-2 (no documented default)" in notes({"pools.gitlab.nodeType": "PRO2-L"})


def test_an_adopted_cluster_hears_nothing_of_identity():
    assert "identity" not in notes({"cluster.importId": f"fr-par/{UUID}"})


def test_the_quota_holds_any_node_type_under_either_name():
    platform = prod_platform({"nodeQuota": {"pop2_hc_32c_64g": 1}, "gpuQuota": {"L40S-1-48G": 1}})
    found = {(each.object, each.subject) for each in check(platform) if each.rule == "gpu-quota"}
    assert found == {("nodeQuota", "POP2-HC-32C-64G"), ("gpuQuota", "L40S-1-48G")}
    assert [platform.site.usable_nodes(platform.pools[name]) for name in ("ci-compile", "ci-training-l40s")] == [1, 1]
    with pytest.raises(InputError, match="is 3 here, and 1 under nodeQuota"):
        prod_platform({"nodeQuota": {"L40S-1-48G": 1}, "gpuQuota": {"L40S-1-48G": 3}})


@pytest.mark.parametrize("zone", ["it-mil-2", "it-mil-3"])
def test_a_zone_newer_than_the_catalogs_types_is_accepted_with_a_note(zone):
    assert f"does not know whether {zone} offers PRO2-XS" in notes({"zone": zone})
    with pytest.raises(InputError, match="outside the cluster's region"):
        notes({"zone": zone, "pools.gitlab.zone": "fr-par-2"})
