import re

import pytest

from foxcore.objects.cron import valid_schedule
from foxcore.objects.go_pattern import compile_go_pattern


@pytest.mark.parametrize(
    ("pattern", "text", "matches"),
    [
        (r"^\pL+$", "pool", True),
        (r"^\Qa.b\E$", "axb", False),
        (r"^[[:punct:]]$", "a", False),
        (r"^(a+)+$", "a" * 5000 + "b", False),
        (r"^(?U)pool-(a|b)+\z", "pool-ab", True),
        (r"^pool$", "pool\n", False),
    ],
    ids=["class", "quoted", "posix", "nested", "flag", "end"],
)
def test_a_pattern_matches_as_in_go(pattern, text, matches):
    assert bool(compile_go_pattern(pattern).search(text)) is matches


@pytest.mark.parametrize("pattern", ["(?=a)", r"(a)\1", "a{1001}", "a*+", "(a"])
def test_a_pattern_that_go_refuses_is_refused_quietly(pattern, capfd):
    with pytest.raises(re.error):
        compile_go_pattern(pattern)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("schedule", ["30 8 * * *", "*/15 0-6 1,15 JUL mon-FRI", "0 0 29 2 *", "0 0 * * WED"])
def test_a_good_schedule_passes(schedule):
    assert valid_schedule(schedule) == schedule


@pytest.mark.parametrize(
    "schedule",
    [
        "banana * * * *",
        "0 0 * * Monday",
        "*/0 * * * *",
        "9-3 * * * *",
        "0 0 31 2 *",
        "0 0 L * *",
        "0 0 * * 7",
        "0 0 * * 5L",
    ],
)
def test_a_schedule_that_is_refused_or_never_runs_is_named(schedule):
    with pytest.raises(ValueError, match=re.escape(schedule)):
        valid_schedule(schedule)
