import pytest

from foxcore.cost.estimate import estimate_cost
from foxctl.cost_view import print_cost
from tests.support.stacks import prod_platform

# Instance, root volume and address, for an hour.
L40S = 1.469916 + 200 * 0.000118 + 0.004
HIGH_CPU = 0.8512 + 100 * 0.000118 + 0.004
ONE_STEP = "[[{name: a, template: work}]]"
LOOP = "[[{name: a, template: work, withSequence: {count: '{{workflow.parameters.count}}'}}]]"


def estimate(pool="ci-training-l40s", steps=ONE_STEP, spec="activeDeadlineSeconds: 7200", changes=None):
    template = f"""
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {{name: team}}
spec:
  {spec}
  entrypoint: main
  arguments:
    parameters:
      - {{name: count, value: "1"}}
      - {{name: pool, value: ci-compile, enum: [ci-compile, ci-training]}}
  templates:
    - {{name: main, steps: {steps}}}
    - name: work
      nodeSelector: {{k8s.scaleway.com/pool-name: "{pool}"}}
      tolerations: [{{operator: Exists}}]
      container: {{image: "busybox:1.37", command: [sleep]}}
"""
    return estimate_cost(prod_platform(changes, template))


def run(**edits):
    [found] = [each for each in estimate(**edits).to_json()["runs"] if each["name"] == "team"]
    return found


@pytest.mark.parametrize(
    ("edits", "eur"),
    [
        pytest.param({}, L40S * 130 / 60, id="a GPU node is billed by the minute until it is removed"),
        pytest.param({"pool": "ci-compile"}, HIGH_CPU * 3, id="a CPU node is billed by the hour"),
        pytest.param({"changes": {"cluster.autoscaler.scaleDownUnneededTime": "1h30m"}}, L40S * 3.5, id="idle time"),
        pytest.param({"pool": "gitlab"}, 0, id="a node that always runs adds nothing"),
        pytest.param({"pool": "{{workflow.parameters.pool}}"}, L40S * 130 / 60, id="the most expensive choice counts"),
        pytest.param(
            {"steps": "[[{name: a, template: work, withItems: [1, 2, 3]}]]"},
            2 * L40S * 130 / 60,
            id="pods at once, up to the pool's maximum",
        ),
        pytest.param({"steps": LOOP}, 2 * L40S * 130 / 60, id="a run may raise a loop's count"),
        pytest.param(
            {"steps": LOOP, "spec": "activeDeadlineSeconds: 7200\n  parallelism: 1"},
            L40S * 130 / 60,
            id="but not the workflow's parallelism",
        ),
    ],
)
def test_the_most_that_a_run_can_cost(edits, eur):
    assert run(**edits)["maxEur"] == pytest.approx(eur, abs=0.005)


@pytest.mark.parametrize("edits", [{"spec": ""}, {"changes": {"cluster.autoscaler.disableScaleDown": True}}])
def test_a_run_whose_nodes_may_stay_has_no_limit(edits, capsys):
    print_cost(estimate(**edits))

    assert run(**edits)["maxEur"] is None
    assert f"no limit, €{L40S:.2f} an hour" in capsys.readouterr().out


def test_each_of_prods_templates_has_a_limit():
    platform = prod_platform()
    limits = {each["name"]: each["maxEur"] for each in estimate_cost(platform).to_json()["runs"]}

    assert limits.keys() == {each.name for each in platform.manifests if each.kind == "WorkflowTemplate"}
    assert all(limits.values())
