"""Argo's times, counts and labels, and the workflows that it accepts and never gets past."""

import pytest

from tests.support.workloads import container, findings, kube, mutex, step, steps, stored, task, verdicts, workflow
from tests.unit.rules.test_argo_scalars import in_template, in_workflow


def nested(path, value):
    first, _, rest = path.partition(".")
    return {first: nested(rest, value) if rest else value}


def as_template(fields):
    return stored({"name": "wait", **fields})


@pytest.mark.parametrize(
    ("place", "path", "good", "bad", "severity"),
    [
        (in_template, "timeout", "1h30m", "1 hour", "error"),
        (in_template, "timeout", "{{workflow.name}}", "300", "error"),
        (in_template, "metadata.labels.team", "{{workflow.name}}", "deep learning", "error"),
        (in_workflow, "podMetadata.labels.team", "ml", "ml/ci", "error"),
        (as_template, "suspend.duration", "20", "1d", "error"),
        (in_workflow, "volumeClaimGC.strategy", "OnWorkflowSuccess", "OnPodSuccess", "warning"),
        (in_workflow, "parallelism", 1, 0, "warning"),
        (in_template, "retryStrategy.limit", 3, "many", "warning"),
        (in_template, "retryStrategy.backoff.duration", "1.5m", "5 minutes", "warning"),
        (in_template, "retryStrategy.backoff.factor", "2", "1.5", "warning"),
    ],
)
def test_a_word_or_a_time_has_its_form(place, path, good, bad, severity):
    assert verdicts(place(nested(path, good))) == []
    assert verdicts(place(nested(path, bad))) == [("invalid-field", severity, path.rpartition(".")[2])]


@pytest.mark.parametrize(("mode", "expected"), [(0o755, []), (755, [("invalid-field", "warning", "mode")])])
def test_an_artifacts_mode_is_octal(mode, expected):
    artifact = {"name": "tool", "path": "/tool", "mode": mode, "raw": {"data": "true"}}

    assert verdicts(in_template({"inputs": {"artifacts": [artifact]}})) == expected


@pytest.mark.parametrize(
    ("loop", "is_unreadable"),
    [
        ({"withParam": '["a", "b"]'}, False),
        ({"withParam": "a,b"}, True),
        ({"withParam": '{"a": 1}'}, True),
        ({"withParam": "a,b", "when": "1 == 2"}, False),
        ({"withParam": "{{workflow.parameters.seeds}}"}, True),
        ({"withSequence": {"count": "2"}}, False),
        ({"withSequence": {"count": "{{workflow.parameters.seeds}}"}}, True),
    ],
)
def test_a_loop_is_a_list_or_a_count(loop, is_unreadable):
    found = findings(workflow(steps(step(**loop)), task(), arguments={"seeds": "1 2"}))

    assert [each.is_error and "the step fails" in each.message for each in found] == [True] * is_unreadable


@pytest.mark.parametrize("place", ["sidecars", "initContainers"])
@pytest.mark.parametrize(("name", "is_taken"), [("main", True), ("wait", True), ("init", True), ("proxy", False)])
def test_argo_has_taken_three_names_of_containers(place, name, is_taken):
    assert verdicts(in_template({place: [container(name)]})) == [("invalid-field", "error", name)] * is_taken


def test_a_container_set_names_its_own_containers_and_has_a_main_one_for_outputs():
    def of(*containers, **fields):
        return [
            each.message for each in findings(as_template({"containerSet": {"containers": list(containers)}, **fields}))
        ]

    outputs = {"parameters": [{"name": "score", "valueFrom": {"path": "/score"}}]}
    assert of(container("a"), container("main", dependencies=["a"]), outputs=outputs) == []
    assert of(container("main", dependencies=["a"])) == ["No container is named 'a', so Argo refuses the workflow."]
    assert ["no container named `main`" in each for each in of(container("a"), outputs=outputs)] == [True]
    assert ["has no containers" in each for each in of()] == [True]


def test_the_account_that_deletes_artifacts_must_exist():
    found = verdicts(in_workflow({"artifactGC": {"serviceAccountName": "sweeper"}}))

    assert [each[:2] for each in found] == [("undeclared-reference", "error")]


def test_a_step_cannot_take_the_lock_that_its_caller_holds():
    stalled = [("stalled-workflow", "warning", "foxhunt/data")]

    assert verdicts(stored(task(**mutex("data")), **mutex("data"))) == stalled
    assert verdicts(stored(steps(step(), **mutex("data")), task(**mutex("data")))) == stalled
    assert verdicts(stored(task(**mutex("data")), **mutex("other"))) == []
    assert verdicts(stored(steps(step(name="a"), step(name="b")), task(**mutex("data")))) == []


@pytest.mark.parametrize(("size", "is_stalled"), [("1", True), ("2", False)])
def test_nor_the_only_place_of_a_semaphore(size, is_stalled):
    lock = {"synchronization": {"semaphores": [{"configMapKeyRef": {"name": "limits", "key": "gpu"}}]}}

    found = verdicts(stored(task(**lock), **lock), kube("ConfigMap", "limits", data={"gpu": size}))

    assert found == [("stalled-workflow", "warning", "foxhunt/limits/gpu")] * is_stalled


@pytest.mark.parametrize("place", [in_workflow, in_template])
@pytest.mark.parametrize("in_database", [True, False])
def test_a_lock_in_a_database_needs_one(place, in_database):
    lock = {"synchronization": {"mutexes": [{"name": "data", "database": in_database}]}}

    assert verdicts(place(lock)) == [("stalled-workflow", "warning", "database")] * in_database


def test_a_workflow_for_another_controller_is_passed_over():
    body = workflow(task())
    body["metadata"]["labels"] = {"workflows.argoproj.io/controller-instanceid": "staging"}

    assert verdicts(body) == [("stalled-workflow", "warning", "instanceID")]
