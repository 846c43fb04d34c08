"""The schedules that Argo takes in a CronWorkflow."""

import pytest

from foxcore.errors import InputError
from tests.support.workloads import (
    findings,
    rules_broken,
    small_platform,
    task,
    workflow,
)

INVALID = ["invalid-field"]


def scheduled(schedule, **fields):
    body = workflow(task(), kind="CronWorkflow")
    body["spec"] |= {"schedules": [schedule], **fields}
    return body


def test_names_are_refused_with_their_digits():
    [finding] = findings(scheduled("0 3 * jan MON-FRI"))
    assert (finding.rule, finding.fix) == ("invalid-field", "Write '0 3 * 1 1-5'.")


@pytest.mark.parametrize(
    ("schedule", "fields", "expected"),
    [
        ("*/5 * ? * 0-6", {"timezone": "Europe/Paris"}, []),
        ("@every 90m", {}, []),
        ("0 25 * * *", {}, INVALID),
        ("0 0 3 * * *", {}, INVALID),
        ("CRON_TZ=UTC 0 3 * * *", {}, INVALID),
        ("@daily", {"timezone": "Europe/Pariss"}, INVALID),
        ("@daily", {"schedules": []}, INVALID),
    ],
)
def test_it_must_be_one(schedule, fields, expected):
    assert rules_broken(scheduled(schedule, **fields)) == expected


@pytest.mark.parametrize("schedule", ["0 3 * * MON", "CRON_TZ=UTC 0 3 * * *"])
def test_the_minimal_crds_take_names_and_a_zone(schedule):
    argo = {"pool": "small", "values": {"crds": {"full": False}}}
    assert "invalid-field" not in rules_broken(scheduled(schedule), argo=argo)


def test_the_benchmark_s_setting_takes_no_names():
    with pytest.raises(InputError, match=r"Write '30 8 \* \* 1-5'"):
        small_platform(benchmarks={"nccl": {"schedule": "30 8 * * MON-FRI"}})
