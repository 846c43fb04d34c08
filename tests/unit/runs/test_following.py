import base64
import gzip
import json

import httpx2
import pytest
import typer

from foxcore.errors import InputError
from foxctl.runs import following
from foxctl.runs.following import Follower
from foxctl.runs.launch import follow
from foxctl.runs.status import RunStatus, describe_wait, why_failed
from foxctl.runs.summary import summary


def workflow(name="run", **status):
    return {"metadata": {"name": name}, "status": status}


class ScriptedCluster:
    """Gives, or raises, one answer for each look at the workflow."""

    def __init__(self, *answers):
        self.answers = list(answers)

    def find(self, path):
        if isinstance(answer := self.answers.pop(0), BaseException):
            raise answer
        return answer

    def items(self, path, **query):
        return []


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(following, "_POLL_SECONDS", 0)


def test_an_outage_of_the_api_does_not_end_the_wait(capsys):
    away = httpx2.ConnectError("refused")
    cluster = ScriptedCluster(workflow(phase="Running"), away, away, workflow(phase="Failed"))
    assert Follower(cluster, "foxhunt", "run", {}).wait().phase == "Failed"
    assert capsys.readouterr().err.count("The cluster does not answer") == 1


def test_a_deleted_run_is_no_success():
    with pytest.raises(InputError, match="was deleted"):
        Follower(ScriptedCluster(workflow(phase="Running"), None), "foxhunt", "run", {}).wait()


def test_ctrl_c_leaves_the_run_and_says_how_to_go_on(capsys):
    with pytest.raises(typer.Exit) as ended:
        follow(Follower(ScriptedCluster(KeyboardInterrupt()), "foxhunt", "run", {}))
    said = capsys.readouterr().err
    assert ended.value.exit_code == 130
    assert all(f"foxctl {command} run\n" in said for command in ("fetch", "runs watch", "runs logs", "runs stop"))


def test_the_summary_shortens_long_lists_and_leaves_out_the_binary():
    keys = [("binaries", "bundle"), ("results", "a.json"), *(("models", f"run/seed{seed}") for seed in range(5))]
    artifacts = [{"name": "out", "s3": {"bucket": bucket, "key": key}} for bucket, key in keys]
    nodes = {"1": {"name": "run", "type": "Pod", "outputs": {"artifacts": artifacts}}}
    assert list(summary(RunStatus(workflow(phase="Succeeded", nodes=nodes)), "binaries", simulated=False)) == [
        "run succeeded",
        "Results:",
        "  s3://models/run/ (5 of them)",
        "  s3://results/a.json",
        "Download them and the logs: foxctl fetch run",
    ]


def test_a_run_that_no_controller_picks_up_is_pointed_out(capsys):
    Follower(ScriptedCluster(*[workflow()] * 40, workflow(phase="Error")), "foxhunt", "run", {}).wait()
    assert capsys.readouterr().err.count("Is its controller running?") == 1


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("run(0)", "main"),
        ("run[0].resolve(0)", "resolve"),
        ("run[4].all-seeds[0].seed(1:42)[0].train(0:0)(2)", "seed(42) train(0) retry 2"),
        ("run.fetch(3:v1.2)(0)", "fetch(v1.2)"),
        ("run.onExit(0)", "onExit"),
    ],
)
def test_a_step_is_named_by_its_place_in_the_loops(name, label):
    node = {"name": name, "templateName": "main", "nodeFlag": {"retried": True}}
    assert RunStatus(workflow()).label(node) == label


def test_the_results_of_a_large_run_are_read_from_its_compressed_status():
    artifacts = [{"name": "main-logs", "s3": {"key": "run/main.log"}}, {"name": "a", "s3": {"bucket": "b", "key": "k"}}]
    nodes = {"1": {"name": "run", "type": "Pod", "outputs": {"artifacts": artifacts}}}
    run = RunStatus(
        workflow(
            compressedNodes=base64.b64encode(gzip.compress(json.dumps(nodes).encode())),
            artifactRepositoryRef={"artifactRepository": {"s3": {"bucket": "argo-logs"}}},
        )
    )
    assert (run.stored(logs=False), run.stored(logs=True)) == (["s3://b/k"], ["s3://argo-logs/run/main.log"])


def test_a_failure_is_told_by_its_exit_code_and_the_last_line_of_its_log():
    message = "main: Error (exit code 101): running 1 test\nerror: quick failed.\n"
    assert why_failed({"message": message}) == "main: Error (exit code 101): error: quick failed."
    assert why_failed({"message": "pod deleted"}) == "pod deleted"


def test_the_holder_of_a_lock_on_the_whole_workflow_is_named():
    lock = [{"semaphore": "foxhunt/ConfigMap/limits/gpus"}]
    waiting = RunStatus(workflow(synchronization={"semaphore": {"waiting": lock}}))
    holding = RunStatus(workflow("other", synchronization={"semaphore": {"holding": lock}}))
    [(_, awaited)] = waiting.awaited_locks()
    assert describe_wait(awaited, [waiting, holding]) == "waits for the lock gpus, held by other"
