"""Argo's numbers and booleans are typed, so it cannot read a workflow that has one in quotes."""

import pytest

from tests.support.workloads import findings, kube, on, stored, task


def in_workflow(fields):
    return stored(task(**on("small")), **fields)


def in_template(fields):
    return stored(task(**on("small")) | fields)


def in_expiry(fields):
    return in_workflow({"ttlStrategy": fields})


def in_cron(fields):
    spec = {"schedules": ["0 1 * * *"], "workflowSpec": in_workflow({})["spec"], **fields}
    return kube("CronWorkflow", "nightly", "argoproj.io/v1alpha1", spec=spec)


@pytest.mark.parametrize(
    ("place", "key", "value"),
    [
        (in_workflow, "activeDeadlineSeconds", 14400),
        (in_workflow, "priority", -1),
        (in_workflow, "archiveLogs", True),
        (in_template, "failFast", True),
        (in_expiry, "secondsAfterCompletion", 60),
        (in_cron, "suspend", False),
        (in_cron, "failedJobsHistoryLimit", 3),
    ],
)
def test_a_number_or_a_boolean_in_quotes_is_an_error(place, key, value):
    assert findings(place({key: value})) == []
    [finding] = findings(place({key: str(value).lower()}))
    assert (finding.rule, finding.severity) == ("invalid-field", "error") and key in finding.message


def test_a_templates_own_deadline_may_be_text():
    assert findings(in_template({"activeDeadlineSeconds": "600"})) == []
