"""What Argo itself refuses, what looks as if it would and is fine, and workflows that create workflows."""

import pytest

from foxcore.placement.pool import POOL_LABEL
from foxcore.rules.check import check
from tests.support.stacks import prod_platform
from tests.support.workloads import (
    GPU_TOLERATION,
    as_yaml,
    container,
    findings,
    granting,
    on,
    parameters,
    patch_requesting,
    requesting,
    rules_broken,
    step,
    steps,
    stored,
    task,
    workflow,
)

BY_INPUT = task(inputs=parameters({"pool": None}), **on("{{inputs.parameters.pool}}"))


def creating(child):
    return {"name": "create", "resource": {"action": "create", "manifest": as_yaml(child)}}


@pytest.mark.parametrize(
    ("document", "line", "says"),
    [
        (workflow(steps(step()), BY_INPUT), "template: work", "needs the parameter 'pool'"),
        (
            stored(BY_INPUT | on("{{inputs.parameters.pol}}")),
            "inputs.parameters.pol",
            "Did you mean 'pool'?",
        ),
        (workflow(task(**on("nowhere")), task()), "name: work", "Two templates are named 'work'"),
        (
            stored(steps(step(), **on("{{inputs.parameters.pool}}"), inputs=parameters({"pool": "small"})), task()),
            "inputs.parameters.pool",
            "Pass it on to that template",
        ),
        (workflow(task(), entrypoint=None), "spec:", "no `entrypoint`"),
        (workflow({"name": "main", "dag": {"tasks": [step(depends="wrok.Failed")]}}, task()), "depends", "'work'?"),
        (
            workflow(task(main=requesting(cpu="{{workflow.parameters.cpu}}")), arguments={"cpu": "1"}),
            "cpu: '{{",
            "podSpecPatch",
        ),
        (workflow(task(**patch_requesting("work", cpu="1"))), "podSpecPatch", "no container 'work'"),
        (workflow(task(main={"command": ["true"]})), "container:", "has no image"),
        (
            workflow(task()) | {"metadata": {"name": "it", "namespace": "argo"}},
            "namespace: argo",
            "watches only the namespace foxhunt",
        ),
    ],
)
def test_a_fault_is_one_error_on_its_own_line(document, line, says):
    [finding] = findings(document, external={"namespaces": ["argo"]})
    assert finding.rule == "invalid-field" and says in str(finding)
    assert line in as_yaml(document).splitlines()[finding.location.line - 1]


def test_a_default_must_be_in_its_enum():
    template = stored(task(), arguments={"size": ["small", "large"]})
    template["spec"]["arguments"]["parameters"][0]["value"] = "smal"
    [finding] = findings(template)
    assert (finding.rule, finding.fix) == ("invalid-field", "Did you mean 'small'?")


def test_an_image_may_come_from_the_defaults_or_a_patch():
    bare = task(main={"command": ["true"]})
    assert findings(workflow(bare, templateDefaults={"container": container()})) == []
    assert findings(workflow(bare, podSpecPatch=as_yaml({"containers": [container()]}))) == []


def test_a_step_that_passes_nothing_gets_the_default_and_no_other_value_of_the_enum():
    train = BY_INPUT | {"inputs": parameters({"pool": ["gpu", "small"]}), "container": container(gpus=1)}
    assert findings(stored(steps(step()), train, tolerations=[GPU_TOLERATION])) == []


def test_an_inline_template_sees_its_step_s_item():
    inline = {"name": "a", "inline": {"container": container(), **on("{{item}}")}, "withItems": ["small", "nowhere"]}
    assert rules_broken(workflow(steps(inline))) == ["no-matching-pool"]


def test_a_template_that_only_calls_itself_is_checked():
    again = steps(step(), step("again", when="{{steps.work.status}} == Failed"), name="again")
    assert rules_broken(stored(task("main"), again, task(**on("nowhere")))) == ["no-matching-pool"]


def test_a_workflow_that_a_step_creates_is_checked():
    base = stored(BY_INPUT, name="base", arguments={"pool": "small"})
    child = workflow(
        name="child", workflowTemplateRef={"name": "base"}, arguments={"pool": "{{workflow.parameters.p}}"}
    )
    assert findings(base, stored(creating(child), arguments={"p": ["small", "single"]}), granting()) == []
    assert rules_broken(base, stored(creating(child), arguments={"p": ["small", "nowhere"]}), granting()) == [
        "no-matching-pool"
    ]


@pytest.mark.parametrize(("passed", "expected"), [("", []), ("x", ["unchecked-workload"])])
def test_a_workflow_that_creates_itself_ends(passed, expected):
    child = workflow(workflowTemplateRef={"name": "it"}, arguments={"p": "{{workflow.parameters.p}}" + passed})
    assert rules_broken(stored(creating(child), arguments={"p": "v"}), granting()) == expected


def test_an_added_zone_does_not_move_the_findings_below_it():
    text = f"""\
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {{name: it}}
spec:
  entrypoint: work
  templates:
    - name: work
      container: {{image: "tool:1"}}
      podSpecPatch: |
        nodeSelector:
          {POOL_LABEL}: small
        serviceAccountName: gone
"""
    assert [finding.location.line for finding in findings(text)] == [12]


def test_a_misspelt_workflow_parameter_gets_the_nearest_name():
    [finding] = findings(stored(task(**on("{{workflow.parameters.pol}}")), arguments={"pool": "small"}))
    assert finding.rule == "unresolved-variable" and "Did you mean 'pool'?" in finding.fix


def test_the_caller_whose_argument_breaks_a_template_is_named():
    caller = workflow(workflowTemplateRef={"name": "base"}, arguments={"pool": "small"})
    base = stored(BY_INPUT | {"container": requesting(cpu="8")}, name="base", arguments={"pool": "single"})
    [finding] = findings(caller, base)
    assert "That is with pool=small. Workflow/it passes that at team.yaml:9." in finding.message


def test_an_argument_that_breaks_one_of_the_stack_s_templates_is_blamed_where_it_is_written():
    caller = workflow(workflowTemplateRef={"name": "nsys-test"}, arguments={"gpu-pool": "ci-compile"})
    [finding] = check(prod_platform(team=as_yaml(caller)))
    assert (finding.rule, str(finding.location)) == ("does-not-fit", "manifests/team.yaml:9")
