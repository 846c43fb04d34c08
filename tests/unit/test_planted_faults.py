"""The benchmark's planted faults: what `make bench` counts, without checkov."""

import pytest

from benchmarks.faults import CLEAN, EDITS, faulty_files
from foxcore.rules.check import check
from tests.support.stacks import prod_platform


def test_the_clean_file_has_no_finding():
    assert check(prod_platform(team=CLEAN)) == []


@pytest.mark.parametrize(("rule", "text"), faulty_files().items(), ids=EDITS)
def test_a_planted_fault_gives_its_error_and_no_other(rule, text):
    assert [finding.rule for finding in check(prod_platform(team=text)) if finding.is_error] == [rule]
