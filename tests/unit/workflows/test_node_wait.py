from datetime import UTC, datetime, timedelta

import pytest

from components.workflows.shared.scripts.give_up import RUN, give_up
from components.workflows.shared.scripts.marks import LIMITED
from foxcore.placement.pool import POOL_LABEL
from tests.support.stacks import find, prod_platform

NOW = datetime(2026, 1, 1, tzinfo=UTC)
FAILED, STOPPED = ("pods", "late"), ("workflows", "run")


def ago(minutes):
    return (NOW - timedelta(minutes=minutes)).isoformat()


def pod(name, minutes, *, run="run", pool="gpu", labels=LIMITED, ended=None, **spec):
    phase = "Pending" if "nodeName" not in spec else "Running" if ended is None else "Succeeded"
    states = [] if ended is None else [{"state": {"terminated": {"finishedAt": ago(ended)}}}]
    return {
        "metadata": {
            "name": name,
            "labels": {RUN: run, **labels},
            "creationTimestamp": ago(minutes),
            "resourceVersion": "1",
        },
        "spec": {"nodeSelector": {POOL_LABEL: pool}, **spec},
        "status": {"phase": phase, "containerStatuses": states},
    }


def patched(*pods, accepted=True):
    seen = []
    list(give_up(list(pods), 3600, NOW, lambda kind, name, body: seen.append((kind, name)) or accepted))
    return seen


@pytest.mark.parametrize(
    ("pods", "expected"),
    [
        ([pod("late", 61)], [FAILED, STOPPED]),
        ([pod("early", 59)], []),
        ([pod("running", 600, nodeName="a")], []),
        ([pod("the team's", 600, labels={})], []),
        ([pod("in a queue", 600, schedulingGates=[{"name": "kueue"}])], []),
        ([pod("its turn comes", 600), pod("ahead", 600, nodeName="a")], []),
        ([pod("its turn came", 600), pod("ahead", 600, nodeName="a", ended=1)], []),
        ([pod("a node was just lost", 600), pod("retry", 3)], []),
        ([pod("late", 600), pod("long ago", 600, nodeName="a", ended=61)], [FAILED, STOPPED]),
        ([pod("late", 61), pod("of another run", 600, run="other", nodeName="a")], [FAILED, STOPPED]),
        ([pod("late", 61), pod("working elsewhere", 600, pool="cpu", nodeName="a")], [FAILED]),
    ],
    ids=lambda value: "+".join(each["metadata"]["name"] for each in value if isinstance(each, dict)),
)
def test_only_a_step_that_no_node_comes_for_is_failed_and_no_running_one_is_stopped(pods, expected):
    assert patched(*pods) == expected


def test_the_failure_names_the_limit_and_the_pool():
    [line] = give_up([pod("late", 61)], 3600, NOW, lambda *_: True)
    assert line.startswith("late: A step got no node in 60 minutes. Its pool (gpu) may be out of stock")


def test_a_run_goes_on_if_its_pod_got_a_node_at_the_last_moment():
    assert patched(pod("late", 61), accepted=False) == [FAILED]


@pytest.mark.parametrize(("changes", "seconds"), [({}, "3600"), ({"workflows.nodeWaitMinutes": 20}, "1200")])
def test_the_limit_is_a_setting(changes, seconds):
    job = find(prod_platform(changes), "CronJob", "node-wait")["spec"]["jobTemplate"]["spec"]
    assert {"name": "LIMIT_SECONDS", "value": seconds} in job["template"]["spec"]["containers"][0]["env"]


def test_with_no_limit_nothing_is_deployed_for_it():
    assert "node-wait" not in {each.name for each in prod_platform({"workflows.nodeWaitMinutes": 0}).manifests}
