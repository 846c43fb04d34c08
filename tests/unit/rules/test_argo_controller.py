"""What Argo's controller validates before it makes a pod: variables, parameters and structure."""

import pytest

from tests.support.workloads import (
    as_yaml,
    container,
    findings,
    kube,
    parameters,
    rules_broken,
    step,
    steps,
    stored,
    task,
    workflow,
)

UNRESOLVED, UNFILLED, INVALID = ["unresolved-variable"], ["unfilled-variable"], ["invalid-field"]
NEEDS_CALLER = ["needs-caller"]
SCORING = task("first", outputs={"parameters": [{"name": "score", "globalName": "best", "valueFrom": {"path": "/s"}}]})
NOTING = task(inputs=parameters({"note": "none"}))


def echo(variable, **fields):
    return task(main=container(args=["{{" + variable + "}}"]), **fields)


def dag(*tasks):
    return {"name": "main", "dag": {"tasks": list(tasks)}}


def calling(library="library", **fields):
    return workflow(steps({"name": "a", "templateRef": {"name": library, "template": "work"}}), **fields)


class TestVariables:
    @pytest.mark.parametrize(
        ("variable", "expected"),
        [
            *((name, []) for name in (" workflow.parameters.p ", "pod.name", "workflow.creationTimestamp.Y")),
            *((name, []) for name in (".Values.x", "=workflow.parameters.q ?? 1", "workflow.parameters.{{item}}")),
            *((name, UNRESOLVED) for name in ("workflow.nmae", "pod.ip", "inputs.parameters.p", "item.x")),
            *((name, UNRESOLVED) for name in ("workflow.failures", "workflow.labels.team", "steps.a.status")),
            *((name, UNFILLED) for name in ("item", "=workflow.parameters['q']", "=inputs.parameters.p")),
        ],
    )
    def test_in_a_container(self, variable, expected):
        assert rules_broken(workflow(echo(variable), arguments={"p": "1"})) == expected

    @pytest.mark.parametrize(
        ("variable", "expected"),
        [
            ("KIND.first.outputs.parameters.score", []),
            ("KIND.first.status", []),
            ("workflow.outputs.parameters.best", []),
            ("item.seed", []),
            ("KIND.first.outputs.parameters.loss", UNRESOLVED),
            ("KIND.first.ip", UNRESOLVED),
            ("workflow.outputs.parameters.worst", UNRESOLVED),
            ("item.fold", UNRESOLVED),
            ("pod.name", UNRESOLVED),
        ],
    )
    @pytest.mark.parametrize("kind", ["steps", "tasks"])
    def test_in_a_step(self, kind, variable, expected):
        second = step(arguments={"note": "{{" + variable.replace("KIND", kind) + "}}"}, withItems=[{"seed": 1}])
        main = steps(step("first"), second) if kind == "steps" else dag(step("first"), second | {"depends": "first"})
        assert rules_broken(workflow(main, SCORING, NOTING)) == expected

    def test_an_output_is_not_there_before_its_step(self):
        early = step(arguments={"note": "{{steps.first.outputs.result}}"})
        assert rules_broken(workflow(steps(early, step("first")), SCORING, NOTING)) == UNRESOLVED
        beside = step(arguments={"note": "{{tasks.first.outputs.result}}"})
        assert rules_broken(workflow(dag(step("first"), beside), SCORING, NOTING)) == INVALID
        own = SCORING | {"container": container(args=["{{workflow.outputs.parameters.best}}"])}
        assert rules_broken(workflow(steps(step("first")), own)) == UNRESOLVED

    def test_an_external_template_may_have_any_output(self):
        theirs = {"name": "a", "templateRef": {"name": "theirs", "template": "t"}}
        user = step(arguments={"note": "{{steps.a.outputs.parameters.x}} {{workflow.outputs.parameters.y}}"})
        assert findings(workflow(steps(theirs, user), NOTING), external={"templates": ["theirs"]}) == []

    def test_a_template_that_never_runs_is_validated_too(self):
        assert rules_broken(workflow(task("main"), echo("inputs.parameters.p"))) == UNRESOLVED

    def test_the_finding_is_on_the_line_of_the_script(self):
        head = as_yaml(workflow({"name": "work", "script": container(command=["cat"], source="SOURCE")}))
        text = head.replace("SOURCE", "|\n        one\n        {{workflow.nmae}}")
        [finding] = findings(text)
        assert "nmae" in text.splitlines()[finding.location.line - 1]
        assert finding.fix == "Did you mean 'name'?"


class TestLibraries:
    MOUNTING = task(main=container(volumeMounts=[{"name": "scratch", "mountPath": "/scratch"}]))

    @pytest.mark.parametrize(
        ("template", "brought", "error"),
        [
            (MOUNTING, {"volumes": [{"name": "scratch", "emptyDir": {}}]}, INVALID),
            (echo("workflow.parameters.day"), {"arguments": {"day": "1"}}, UNRESOLVED),
        ],
    )
    def test_a_caller_may_bring_what_it_lacks(self, template, brought, error):
        library, bare = stored(template, name="library"), stored(template, name="library", entrypoint=None)
        assert rules_broken(library) == rules_broken(library, calling()) == rules_broken(bare, calling()) == error
        assert rules_broken(library, calling(**brought)) == NEEDS_CALLER
        assert rules_broken(library, workflow(workflowTemplateRef={"name": "library"}, **brought)) == NEEDS_CALLER
        assert rules_broken(bare, calling(**brought)) == rules_broken(bare) == []

    def test_an_event_may_bring_a_parameter(self):
        submit = {"workflowTemplateRef": {"name": "it"}}
        spec = {"event": {"selector": "true"}, "submit": submit}
        binding = kube("WorkflowEventBinding", api_version="argoproj.io/v1alpha1", spec=spec)
        assert rules_broken(stored(echo("workflow.parameters.day")), binding) == NEEDS_CALLER


class TestParameters:
    def test_a_schedule_must_pass_what_its_template_requires(self):
        template = stored(task(), name="base", arguments={"day": None})
        nightly = {"kind": "CronWorkflow", "workflowTemplateRef": {"name": "base"}}
        [finding] = findings(template, workflow(**nightly))
        assert (finding.rule, finding.object, finding.subject) == ("missing-parameter", "CronWorkflow/it", "day")
        assert findings(template, workflow(**nightly, arguments={"day": ""})) == []

    @pytest.mark.parametrize(
        ("kind", "wanted", "given"),
        [("parameters", {}, {"value": "1"}), ("artifacts", {"path": "/a"}, {"raw": {"data": "1"}})],
    )
    def test_the_entrypoint_s_inputs_come_from_the_arguments(self, kind, wanted, given):
        body = workflow(task(inputs={kind: [{"name": "a", **wanted}]}))
        assert rules_broken(body) == ["missing-parameter"]
        body["spec"]["arguments"] = {kind: [{"name": "a", **given}]}
        assert findings(body) == []

    @pytest.mark.parametrize(("kind", "key"), [("raw", "data"), ("git", "repo"), ("http", "url")])
    def test_an_argument_s_location_is_complete(self, kind, key):
        body = workflow(task())
        body["spec"]["arguments"] = {"artifacts": [{"name": "a", kind: {}}]}
        [finding] = findings(body)
        assert finding.is_error and f"no `{key}`" in finding.message


@pytest.mark.parametrize(
    ("templates", "says"),
    [
        ([task(suspend={})], "both `container` and `suspend`"),
        ([task("my_step")], "cannot name this template"),
        ([steps(step(), step()), task()], "Two steps are named"),
        ([steps(step(), timeout="1m"), task()], "takes no `timeout`"),
        ([steps(step(withItems=[1], withParam="[1]")), task()], "both `withItems` and `withParam`"),
        ([steps(step(arguments={"note": None})), NOTING], "has no value"),
        ([steps(step("gone", when="1 == 2"))], "has no template 'gone'"),
        ([steps(step()), task(inputs={"artifacts": [{"name": "a", "path": "/a"}]})], "needs the artifact 'a'"),
        ([dag(step(), step(name="b", depends="work.Suceeded")), task()], "Did you mean 'Succeeded'?"),
        ([dag(step(), step(name="b", depends="work.AllFailed")), task()], "is for a loop"),
        ([steps(step() | {"arguments": {"artifacts": [{"name": "a"}]}}), task()], "comes from nowhere"),
        ([steps(step() | {"arguments": {"artifacts": [{"name": "a", "from": "a"}]}}), task()], "names no artifact"),
        (
            [steps(step() | {"arguments": {"artifacts": [{"name": "a", "from": "{{outputs.parameters.a}}"}]}}), task()],
            "names no artifact",
        ),
        (
            [task(outputs={"parameters": [{"name": "a", "value": "1", "globalName": "a.b"}]})],
            "cannot be a `globalName`",
        ),
        ([task(outputs={"artifacts": [{"name": "a", "path": "/a", "globalName": "a b"}]})], "cannot be a `globalName`"),
        ([task(outputs={"artifacts": [{"name": "a"}]})], "has no `path`"),
        ([task(outputs={"parameters": [{"name": "a", "valueFrom": {"parameter": "1"}}]})], "valueFrom.path"),
        ([task(automountServiceAccountToken=False)], "executor.serviceAccountName"),
    ],
)
def test_a_structure_that_argo_refuses(templates, says):
    [finding] = findings(workflow(*templates))
    assert finding.rule == "invalid-field" and says in str(finding)
