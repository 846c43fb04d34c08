from datetime import UTC, datetime

import pytest

from foxcore.cost.rates import Rates
from foxcore.errors import InputError
from foxcore.placement.pool import GPU, POOL_LABEL
from foxctl.runs.following import Follower
from foxctl.runs.record import find_run, priced, print_runs, record
from foxctl.runs.spending import spent
from foxctl.runs.status import RunStatus, describe_wait
from foxctl.runs.stopping import stop_patch
from foxctl.runs.summary import summary
from foxctl.runs.usage import flags_for
from tests.support.stacks import prod_platform

PROD = prod_platform()
LOCK = "foxhunt/Mutex/claim-data"
NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)
HOURLY = Rates(PROD).node(PROD.pools["ci-training-l40s"]).at_least


def workflow(*nodes, name="run", spec=None, metadata=None, phase="Running", **status):
    nodes = {one["id"]: one for one in nodes}
    own = {"name": name, "namespace": "foxhunt", "resourceVersion": "7", "creationTimestamp": "2026-01-01T00:00:00Z"}
    return {
        "metadata": own | (metadata or {}),
        "spec": spec or {},
        "status": {"phase": phase, "nodes": nodes, **status},
    }


def node(name="train", phase="Running", **fields):
    return {"id": name, "name": f"run[0].{name}", "type": "Pod", "phase": phase, "templateName": name, **fields}


def holding(node_id):
    return {"mutex": {"holding": [{"mutex": LOCK, "holder": f"foxhunt/run/{node_id}"}], "waiting": [{"mutex": LOCK}]}}


WAITS = node(phase="Pending", synchronizationStatus={"waiting": LOCK})


class Cluster:
    def __init__(self, *listed, found=()):
        self.listed, self.found = listed, list(found)

    def find(self, path):
        return self.found.pop(0) if self.found else None

    def items(self, path, **query):
        return list(self.listed) if path.endswith("/workflows") else []


@pytest.mark.parametrize(
    ("body", "state"),
    [
        (workflow(phase=""), "pending"),
        (workflow(node(phase="Pending")), "pending"),
        (workflow(WAITS), "queued"),
        (workflow(WAITS, node("other")), "running"),
        (workflow(node(), spec={"shutdown": "Stop"}), "stopping"),
        (workflow(node(), spec={"shutdown": "Stop"}, phase="Failed"), "stopped"),
        (workflow(node(), spec={"shutdown": "Stop"}, phase="Succeeded"), "succeeded"),
        # What Argo 4.0.5 leaves of a run that was terminated in the queue.
        (workflow(node("run", "Failed"), spec={"shutdown": "Terminate"}, phase="Succeeded"), "stopped"),
        (workflow(node(), phase="Error"), "failed"),
    ],
)
def test_the_state_says_what_a_run_waits_for_or_how_it_ended(body, state):
    assert RunStatus(body).state == state


def test_a_run_does_not_wait_for_a_lock_that_it_holds(capsys, monkeypatch):
    monkeypatch.setattr("foxctl.runs.following._POLL_SECONDS", 0)
    assert not list(RunStatus(workflow(WAITS, synchronization=holding("train"))).awaited_locks())
    assert not list(RunStatus(workflow(synchronization=holding("run"))).awaited_locks())

    # It gets the lock between two requests.
    cluster = Cluster(
        workflow(node(), synchronization=holding("train")), found=[workflow(WAITS), workflow(phase="Error")]
    )
    Follower(cluster, "foxhunt", "run", {}).wait()
    assert "lock" not in capsys.readouterr().err

    siblings = RunStatus(workflow(WAITS, node("other"), synchronization=holding("other")))
    [(_, lock)] = siblings.awaited_locks()
    assert describe_wait(lock, [siblings], "run") == "takes its turn at claim-data after another step of this run"


@pytest.mark.parametrize("profile", ["false", "true"])
def test_only_a_run_that_profiles_lists_profiles(profile):
    artifacts = [{"name": name, "s3": {"bucket": "b", "key": name}} for name in ("models", "profile", "kernel-summary")]
    stored = {"arguments": {"parameters": [{"name": "profile", "value": profile}]}}
    run = RunStatus(workflow(node(outputs={"artifacts": artifacts}), storedWorkflowTemplateSpec=stored))
    listed = [line for line in summary(run, "binaries", simulated=True) if "s3://" in line]
    assert len(listed) == (3 if profile == "true" else 1)


@pytest.mark.parametrize(
    ("body", "shutdown"),
    [
        (workflow(node()), "Stop"),
        (workflow(phase=""), "Stop"),
        (workflow(WAITS, spec={"shutdown": "Terminate"}), "Terminate"),
        (workflow(phase="Pending", spec={"shutdown": "Stop", "activeDeadlineSeconds": 1}), "Terminate"),
        (workflow(node(), spec={"shutdown": "Stop", "activeDeadlineSeconds": 1}), None),
        (workflow(node(), phase="Succeeded"), None),
    ],
)
def test_only_a_run_that_never_began_is_terminated(body, shutdown):
    assert (stop_patch(RunStatus(body)) or {"spec": {}})["spec"].get("shutdown") == shutdown


def cost(step, pod=None, pool="{{workflow.parameters.pool}}", **template):
    spec = {
        "arguments": {"parameters": [{"name": "pool", "value": "ci-training-l40s"}]},
        "templates": [{"name": "train", "nodeSelector": {POOL_LABEL: pool}, **template}],
    }
    placed = {"hostNodeName": "a", "startedAt": "2026-01-01T02:00:00Z"} | step
    return spent(RunStatus(workflow(placed, spec=spec)), {"train": pod} if pod else {}, PROD, NOON)


def test_a_step_costs_its_share_of_the_node_from_when_it_got_one():
    container = {"resources": {"requests": {GPU: "1", "cpu": "4", "memory": "32Gi"}}}
    pod = {"spec": {"containers": [container]}, "status": {"startTime": "2026-01-01T10:00:00Z"}}
    ended = {"phase": "Failed", "finishedAt": "2026-01-01T05:00:00Z"}
    assert cost(node(), pod).at_least == pytest.approx(2 * HOURLY)
    assert cost(node(**ended, resourcesDuration={GPU: 1800, "cpu": 7200})).at_least == pytest.approx(HOURLY / 2)
    assert cost(node(**ended)).at_least == pytest.approx(3 * HOURLY)
    assert cost(node(phase="Pending", hostNodeName="")).eur == 0
    half = {"cpu": PROD.pools["ci-training-l40s"].allocatable.millicpus * 1.8}
    assert cost(node(**ended, resourcesDuration=half)).at_least == pytest.approx(HOURLY / 2)


def test_a_run_that_has_ended_costs_no_more_though_argo_left_a_step_running():
    step = node(hostNodeName="a", startedAt="2026-01-01T02:00:00Z")
    spec = {"templates": [{"name": "train", "nodeSelector": {POOL_LABEL: "ci-training-l40s"}}]}
    run = RunStatus(workflow(step, spec=spec, phase="Failed", finishedAt="2026-01-01T03:00:00Z"))
    assert spent(run, {}, PROD, NOON).at_least == pytest.approx(HOURLY)


def test_a_cost_that_cannot_be_known_is_not_called_zero():
    assert cost(node(), pool="gone").eur is None and cost(node(), resource={"action": "create"}).eur is None


def test_the_list_names_who_started_a_run_however_it_was_started(capsys):
    labels = {"creator-email": "ada.at.example.org", "cron-workflow": "nightly"}
    outputs = {"parameters": [{"name": "commit", "value": "737c2c1305"}]}
    runs = [
        RunStatus(
            workflow(
                metadata={"labels": {f"workflows.argoproj.io/{key}": value}},
                spec={"workflowTemplateRef": {"name": "nsys-test"}},
                outputs=outputs,
            )
        )
        for key, value in labels.items()
    ]
    rows = priced(runs, Cluster(), PROD)
    assert [record(*row, PROD)["startedBy"] for row in rows] == ["ada@example.org", "nightly"]
    print_runs(rows)
    assert capsys.readouterr().out.splitlines()[2].split()[:5] == ["run", "nsys-test", "737c2c1", "nightly", "pending"]


def test_a_mistyped_run_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'nsys-test-8g968'"):
        find_run("nsys-test-8g96", Cluster(workflow(name="nsys-test-8g968")), PROD)


def test_suggested_commands_reach_the_same_stack():
    assert flags_for("prod", None, sandbox=False) == ""
    assert flags_for("staging", None, sandbox=True) == " --stack staging --sandbox"
    assert flags_for("prod", "my stack.yaml", sandbox=False) == " --config 'my stack.yaml'"
