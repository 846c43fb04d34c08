"""The nodes that services keep awake: in the idle month, and as a warning."""

import pytest

from foxcore.cost.estimate import estimate_cost
from foxcore.placement.pool import NO_SCALE_DOWN
from foxcore.rules.place.awake import costly_pools_can_empty
from foxcore.rules.survey import Survey
from foxctl.cost_view import print_cost
from tests.support.stacks import prod_platform
from tests.support.workloads import GPU_TOLERATION, as_yaml, container, controller, node_rule, on, pod_spec, requesting

L40S = (1.469916 + 200 * 0.000118 + 0.004) * 730
ON_GPUS = {**on("ci-training-l40s", "fr-par-2"), "tolerations": [GPU_TOLERATION]}
SCRATCH = {"volumes": [{"name": "scratch", "emptyDir": {}}]}


def service(main=None, replicas=1, kind="Deployment", annotations=None, **spec):
    body = controller(kind, pod_spec(main or container(), **spec), replicas=replicas)
    body["spec"]["template"]["metadata"]["annotations"] = annotations or {}
    return as_yaml(body)


@pytest.mark.parametrize(
    ("team", "awake", "warning"),
    [
        (service(container(gpus=1), 2, **ON_GPUS), {"ci-training-l40s": 2}, "keeps a node of ci-training-l40s awake"),
        (service(container(gpus=1), 9, **ON_GPUS), {"ci-training-l40s": 2}, "keeps a node"),
        (service(container(gpus=1), 0, **ON_GPUS), {}, None),
        (service(container(gpus=1), kind="DaemonSet", **ON_GPUS), {}, None),
        (service(requesting(cpu="1"), 5, **on("ci-compile")), {"ci-compile": 1}, "keeps a node of ci-compile awake"),
        (service(None, 2, **on("ci-compile"), **node_rule("podAntiAffinity", app="it")), {"ci-compile": 2}, "keeps"),
        (service(requesting(cpu="3"), **on("platform")), {"platform": 2}, None),
        (service(requesting(cpu="3")), {"platform": 2}, "has no room on the nodes that always run"),
        (service(), {}, None),
        (service(**SCRATCH), {}, "has local storage"),
        (service(**SCRATCH, annotations=dict.fromkeys(NO_SCALE_DOWN, "true")), {}, None),
        (service(annotations=NO_SCALE_DOWN), {}, "not safe to evict"),
        (service(annotations=NO_SCALE_DOWN, **on("platform")), {}, None),
    ],
    ids=lambda value: "" if isinstance(value, str) else None,
)
def test_a_service_counts_where_it_stays_and_is_warned_of_where_that_is_costly(team, awake, warning):
    survey = Survey(prod_platform(team=team))

    items = estimate_cost(survey.platform, survey).items
    assert {each.name: each.detail.rpartition(", ")[2] for each in items if each.kept_awake_by} == {
        f"pool {name}": f"{nodes} awake" for name, nodes in awake.items()
    }
    assert [warning in each.message for each in costly_pools_can_empty(survey)] == [True] * bool(warning)


@pytest.mark.parametrize("least", [0, 1])
def test_a_held_gpu_costs_one_node_whether_or_not_the_minimum_says_so(least, capsys):
    survey = Survey(prod_platform({"pools.ci-training-l40s.min": least}, service(container(gpus=1), **ON_GPUS)))
    cost = estimate_cost(survey.platform, survey)
    print_cost(cost)

    [pool] = [item for item in cost.items if item.name == "pool ci-training-l40s"]
    assert (pool.idle.eur, pool.most.eur) == pytest.approx((L40S, 2 * L40S), abs=0.01)
    is_named = "by Deployment/it" in capsys.readouterr().out
    assert is_named == any(costly_pools_can_empty(survey)) == (least == 0)


@pytest.mark.parametrize(
    ("setting", "value", "team", "warning"),
    [
        ("expendablePodsPriorityCutoff", 1, service(container(gpus=1), **ON_GPUS), None),
        ("scaleDownUtilizationThreshold", 0.01, service(requesting(cpu="500m")), "requests 1% of it or more"),
        ("disableScaleDown", True, service(annotations=NO_SCALE_DOWN), None),
    ],
    ids=["cutoff", "threshold", "no scale-down"],
)
def test_the_stacks_own_autoscaler_settings_decide(setting, value, team, warning):
    by_default = list(costly_pools_can_empty(Survey(prod_platform(team=team))))
    found = list(costly_pools_can_empty(Survey(prod_platform({"cluster.autoscaler": {setting: value}}, team))))

    assert bool(by_default) != bool(warning)
    assert [warning in each.message for each in found] == [True] * bool(warning)
