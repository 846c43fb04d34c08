"""When doctor reports a GPU node that no pod has asked for."""

from datetime import UTC, datetime, timedelta

import pytest

from foxcore.placement.pool import GPU
from foxctl.doctor.examine import examine
from tests.support.live import node, pod

L40S = {"nodeType": "L40S-1-48G", "min": 0, "max": 2}
SLEEPER = pod("sleeper", on="gpu-1", owner=None)


def ago(minutes):
    return datetime.now(UTC) - timedelta(minutes=minutes)


def aged(body, minutes, **metadata):
    return body | {"metadata": body["metadata"] | {"creationTimestamp": ago(minutes).isoformat(), **metadata}}


def asking(resource, **fields):
    containers = [{"name": "main", "image": "train:1", "resources": {"limits": {resource: "1"}}}]
    return pod("train", on="gpu-1", containers=containers, **fields)


def marked(minutes):
    value = str(int(ago(minutes).timestamp()))
    return {"taints": [{"key": "DeletionCandidateOfClusterAutoscaler", "value": value, "effect": "PreferNoSchedule"}]}


@pytest.fixture
def found(clinic):
    def found(*pods, age=120, pool=L40S, spec=None, annotations=None, **settings):
        case = clinic.case(*pods, pools={"gpu": pool}, keys=False, **settings)
        case.cluster.nodes_of("gpu")[0].body.update(aged(node("gpu", **spec or {}), age, annotations=annotations))
        return [each for each in examine(case) if each.check == "unclaimed-gpu"]

    return found


def test_a_pod_that_holds_a_gpu_node_is_named_with_the_cost_of_a_day(found):
    prices = {"L40S-1-48G": {"hourlyEur": {"fr-par-2": 2}}}
    [finding] = found(SLEEPER, pod("driver", on="gpu-1", owner="DaemonSet"), nodeTypes=prices)
    assert (finding.severity, finding.subject) == ("warning", "gpu-1")
    # 24 hours of the node, its 200 GB and its address.
    assert "costs €48.66 a day. It is held by foxhunt/sleeper. " in finding.message


def test_an_unknown_price_is_not_zero(found):
    [finding] = found(SLEEPER, nodeTypes={"L40S-1-48G": {"hourlyEur": {"fr-par-2": None}}})
    assert "an unknown amount a day" in finding.message


def test_a_finished_pod_accounts_for_nothing(found):
    assert len(found(SLEEPER, asking(GPU, status={"phase": "Succeeded"}))) == 1


def test_a_node_of_a_pool_that_nothing_describes_is_known_by_its_gpus(clinic):
    stranger = node("gpu")
    stranger["status"]["allocatable"][GPU] = "1"
    assert "foxhunt/sleeper" in clinic.finding("unclaimed-gpu", stranger, SLEEPER).message


@pytest.mark.parametrize(
    ("pods", "options"),
    [
        pytest.param([SLEEPER, asking(GPU)], {}, id="in use"),
        pytest.param([asking("nvidia.com/mig-1g.10gb")], {}, id="a slice in use"),
        pytest.param([SLEEPER], {"age": 5}, id="just come up"),
        pytest.param([pod("driver", on="gpu-1", owner="DaemonSet")], {"spec": marked(5)}, id="empty"),
        pytest.param([SLEEPER], {"spec": marked(5)}, id="about to go"),
        pytest.param([aged(pod("upload", on="gpu-1", restartPolicy="Never"), 2)], {}, id="between two steps"),
        pytest.param([SLEEPER], {"pool": L40S | {"nodeType": "PRO2-S"}}, id="no GPU"),
    ],
)
def test_the_normal_life_of_a_node_is_no_finding(found, pods, options):
    assert found(*pods, **options) == []


@pytest.mark.parametrize(
    ("options", "severity", "words"),
    [
        ({"pool": L40S | {"min": 1}}, "note", "its minimum of 1"),
        ({"cluster": {"autoscaler": {"disableScaleDown": True}}}, "warning", "disableScaleDown"),
        ({"annotations": {"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"}}, "warning", "annotation"),
        ({}, "note", "has not marked it for removal"),
        ({"spec": marked(90)}, "warning", "has meant to remove it"),
    ],
)
def test_what_keeps_an_empty_node_is_said(found, options, severity, words):
    [finding] = found(**options)
    assert finding.severity == severity and words in finding.message
