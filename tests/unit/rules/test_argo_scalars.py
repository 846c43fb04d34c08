"""Argo's numbers and booleans are typed, so it cannot read a workflow that has one in quotes or as a variable."""

import pytest

from foxcore.objects.rbac import rule
from tests.support.workloads import as_yaml, container, findings, granting, kube, on, stored, task, workflow


def in_workflow(fields):
    return stored(task(**on("small")), **fields)


def in_template(fields):
    return stored(task(**on("small")) | fields)


def in_expiry(fields):
    return in_workflow({"ttlStrategy": fields})


def in_cron(fields):
    spec = {"schedules": ["0 1 * * *"], "workflowSpec": in_workflow({})["spec"], **fields}
    return kube("CronWorkflow", "nightly", "argoproj.io/v1alpha1", spec=spec)


def in_container(fields):
    return in_template({"container": container(**fields)})


def in_sidecar(fields):
    return in_template({"sidecars": [container(**fields) | {"name": "side"}]})


def in_artifact(fields):
    return in_template({"outputs": {"artifacts": [{"name": "a", "path": "/a", **fields}]}})


def in_scratch_volume(fields):
    return in_workflow({"volumes": [{"name": "scratch", "emptyDir": fields}]})


TYPED = pytest.mark.parametrize(
    ("place", "key", "value"),
    [
        (in_workflow, "activeDeadlineSeconds", 14400),
        (in_workflow, "priority", -1),
        (in_workflow, "archiveLogs", True),
        (in_template, "failFast", True),
        (in_expiry, "secondsAfterCompletion", 60),
        (in_cron, "suspend", False),
        (in_cron, "failedJobsHistoryLimit", 3),
        (in_container, "tty", True),
        (in_sidecar, "mirrorVolumeMounts", True),
        (in_artifact, "optional", True),
        (in_artifact, "mode", 256),
    ],
)
VARIABLE = "{{workflow.name}}"


@TYPED
def test_a_number_or_a_boolean_in_quotes_is_an_error(place, key, value):
    assert findings(place({key: value})) == []
    [finding] = findings(place({key: str(value).lower()}))
    assert (finding.rule, finding.severity) == ("invalid-field", "error") and key in finding.message


@TYPED
def test_a_variable_cannot_stand_for_one(place, key, value):
    [finding] = [each for each in findings(place({key: VARIABLE})) if each.is_error]
    assert finding.subject == key and "before it fills in variables" in finding.message


@pytest.mark.parametrize(
    ("place", "key"), [(in_container, "args"), (in_template, "inputs"), (in_scratch_volume, "sizeLimit")]
)
def test_nor_for_a_list_a_map_or_a_quantity(place, key):
    assert [each.subject for each in findings(place({key: VARIABLE})) if each.is_error] == [key]


@pytest.mark.parametrize("text", ["600", VARIABLE])
def test_a_templates_own_deadline_may_be_text(text):
    assert findings(in_template({"activeDeadlineSeconds": text})) == []


def test_a_patch_and_a_created_workflow_are_filled_in_first():
    patched = in_template({"podSpecPatch": as_yaml({"terminationGracePeriodSeconds": VARIABLE})})
    child = as_yaml(workflow(task(**on("small")), parallelism=VARIABLE))
    parent = workflow({"name": "act", "resource": {"action": "create", "manifest": child}}, name="parent")
    allowed = granting(rule("argoproj.io", ["workflows"], ["create"]))
    assert [each for each in findings(patched, parent, allowed) if each.is_error] == []
