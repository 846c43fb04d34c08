import json

import pytest

from foxcore.errors import InputError
from foxctl.profiles.kernel_summary import read_kernel_summary
from tests.support.cli import foxctl


def test_the_real_pair_is_no_regression(shared):
    pair = [shared / "data/nsys" / name for name in ("pair_before.csv", "pair_after.csv")]
    table = foxctl("compare", *pair)
    assert table.status == 0 and "+0.14%" in table.stdout.splitlines()[-1]
    result = json.loads(foxctl("compare", *pair, "--json").stdout)
    assert (result["before"]["totalNs"], result["after"]["totalNs"]) == (1_155_995_364, 1_157_634_391)
    assert [kernel["status"] for kernel in result["kernels"]] == ["both"] * 33


@pytest.mark.parametrize("name", ["pair_before.csv", "short_names_prefill.csv"])
def test_a_real_file_cut_between_rows_is_refused_unless_next_to_nothing_is_lost(shared, name):
    lines = (shared / "data/nsys" / name).read_bytes().splitlines(keepends=True)
    whole = read_kernel_summary(b"".join(lines), name).nanoseconds
    for kept in range(1, len(lines)):
        try:
            left = read_kernel_summary(b"".join(lines[:kept]), name).nanoseconds
        except InputError:
            continue
        assert left / whole > 0.996
