"""Which pods a workflow makes. A selector of the pool `nowhere` shows whether the rules reached one."""

import json

import pytest

from foxcore.placement.pool import GPU, POOL_LABEL
from foxcore.pods.plan import crowds
from foxcore.rules.check import check_submission, secrets_needed
from foxcore.rules.landings import landings
from foxcore.rules.survey import Survey
from tests.support.workloads import (
    ELSEWHERE,
    FAR_POOL,
    GPU_TOLERATION,
    as_yaml,
    claim_volume,
    container,
    findings,
    granting,
    kube,
    mpi_job,
    on,
    parameters,
    patch_requesting,
    pod,
    pod_spec,
    requesting,
    rules_broken,
    small_platform,
    step,
    steps,
    stored,
    task,
    workflow,
)

LOST, NO_POOL = on("nowhere"), ["no-matching-pool"]
BY_INPUT = task(inputs=parameters({"pool": None}), **on("{{inputs.parameters.pool}}"))
BY_PARAMETER = task(**on("{{workflow.parameters.pool}}"))


def pods_at_once(document):
    [workload] = [each for each in Survey(small_platform(document)).workloads if each.name.endswith("/it")]
    return crowds(lambda _: True, surely=False)(workload.plans[0]).size


def pools_of(*documents):
    [found] = [each for each in landings(Survey(small_platform(*documents))) if each.workload.endswith("/it")]
    return sorted(use.pool for use in found.pools)


def resource(body, **fields):
    return {"name": "work", "resource": {"action": "create", "manifest": as_yaml(body)}, **fields}


class TestPlacement:
    def test_the_nearest_level_wins(self):
        assert pools_of(workflow(steps(step(), **LOST), task(**on("single")), **LOST)) == ["single"]
        assert pools_of(workflow(steps(step(), **on("single")), task(), **LOST)) == ["single"]
        assert pools_of(workflow(steps(step()), task(), **on("single"))) == ["single"]

    def test_only_the_directly_enclosing_template_lends_its_placement(self):
        outer, inner = steps(step("inner"), **LOST), steps(step(), name="inner")
        assert pools_of(workflow(outer, inner, task(), **on("single"))) == ["single"]

    def test_a_template_s_tolerations_replace_the_workflow_s(self):
        own = task(main=container(gpus=1), tolerations=[{"key": "other", "operator": "Exists"}])
        assert rules_broken(workflow(own, **on("gpu"))) == ["untolerated-taint"]

    def test_template_defaults_merge_into_the_template(self):
        defaults = {"nodeSelector": {"tier": "3"}, "container": requesting(cpu="1"), "script": {"image": "minio/mc"}}
        [finding] = findings(workflow(task(**on("small")), templateDefaults=defaults))
        assert "selects tier=3" in finding.message

    def test_a_patch_comes_last_and_can_undo_a_selector(self):
        patch = json.dumps({"nodeSelector": {POOL_LABEL: "single", "tier": None}})
        assert pools_of(workflow(task(nodeSelector={POOL_LABEL: "small", "tier": "9"}, podSpecPatch=patch))) == [
            "single"
        ]

    def test_a_patch_takes_quantities_from_parameters_and_keeps_its_lines(self):
        text = """\
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: it}
spec:
  entrypoint: work
  arguments: {parameters: [{name: cpu, value: "500"}]}
  podSpecPatch: |
    containers:
      - name: main
        resources:
          requests:
            cpu: {{workflow.parameters.cpu}}
  templates: [{name: work, container: {image: "tool:1", resources: {requests: {cpu: 1}}}}]
"""
        [finding] = findings(text)
        assert (finding.rule, finding.location.line) == ("does-not-fit", 12)

    def test_a_patch_from_an_output_is_a_warning_and_no_false_error(self):
        patched = task(main=container(gpus=1), podSpecPatch="{{workflow.outputs.parameters.patch}}")
        first = task(
            "first", outputs={"parameters": [{"name": "p", "globalName": "patch", "valueFrom": {"path": "/p"}}]}
        )
        assert rules_broken(workflow(steps(step("first"), step()), first, patched)) == ["runtime-value"]

    def test_a_broken_patch_is_an_error(self):
        assert rules_broken(workflow(task(podSpecPatch="{containers: ["))) == ["invalid-field"]

    def test_the_wait_container_counts(self):
        most = small_platform().pools["single"].allocatable.millicpus
        assert findings(pod(requesting(cpu=f"{most}m"), **on("single"))) == []
        assert rules_broken(workflow(task(main=requesting(cpu=f"{most}m"), **on("single")))) == ["does-not-fit"]

    def test_sidecars_and_container_sets_add_up(self):
        half = requesting(cpu="2")
        assert rules_broken(workflow(task(main=half, sidecars=[requesting("b", cpu="2")], **on("small")))) == [
            "does-not-fit"
        ]
        group = {"name": "work", "containerSet": {"containers": [half, requesting("b", cpu="2")]}, **on("small")}
        assert rules_broken(workflow(group)) == ["does-not-fit"]

    def test_a_volume_that_no_container_mounts_is_not_the_pod_s(self):
        assert findings(workflow(task(**on("far", ELSEWHERE)), volumes=[claim_volume("data")]), **FAR_POOL) == []


class TestReach:
    @pytest.mark.parametrize(
        "body",
        [
            {"script": container(command=["python"], source="pass")},
            {"containerSet": {"containers": [container()]}},
            {"resource": {"action": "get", "manifest": "kind: Pod"}},
            {"data": {"transformation": []}},
        ],
    )
    def test_every_kind_of_template_that_makes_a_pod(self, body):
        assert rules_broken(workflow({"name": "work", **body, **LOST}), granting()) == NO_POOL

    def test_an_http_template_runs_in_an_agent_placed_by_the_workflow_and_a_suspend_nowhere(self):
        request = {"name": "work", "http": {"url": "https://example.org"}}
        token = {"external": {"secrets": ["argo-workflow.service-account-token"]}}
        assert rules_broken(workflow(request, **LOST), granting(), **token) == NO_POOL
        assert findings(workflow(request | LOST), granting(), **token) == []
        assert findings(workflow({"name": "work", "suspend": {}}, **LOST)) == []

    @pytest.mark.parametrize(
        ("main", "fields"),
        [
            (task("main"), {"onExit": "work"}),
            (task("main"), {"hooks": {"running": {"template": "work", "expression": "true"}}}),
            (steps(step("fine", onExit="work")), {}),
            (steps(step("fine", hooks={"exit": {"template": "work"}})), {}),
            ({"name": "main", "dag": {"tasks": [step("fine"), step(depends="fine.Failed")]}}, {}),
            (steps({"name": "a", "inline": {"container": container(), **LOST}}), {}),
            (steps(step("fine"), step(when="{{steps.fine.outputs.result}} == heads")), {}),
            (steps(step(), step("main", when="{{steps.work.outputs.result}} == again")), {}),
        ],
    )
    def test_handlers_hooks_inline_steps_and_recursion(self, main, fields):
        assert rules_broken(workflow(main, task(**LOST), task("fine"), **fields)) == NO_POOL

    def test_a_template_that_nothing_calls_runs_only_if_it_is_stored(self):
        assert findings(workflow(task("main"), task(**LOST))) == []
        assert rules_broken(stored(task("main"), task(**LOST))) == NO_POOL

    def test_a_called_template_takes_the_caller_s_workflow_and_its_own_neighbours(self):
        library = stored(task("unused"), steps(step(), name="outer"), task(), name="library", **on("small"))
        caller = workflow(steps({"name": "a", "templateRef": {"name": "library", "template": "outer"}}), **on("single"))
        assert pools_of(library, caller) == ["single"]

    def test_a_workflow_s_argument_overrides_its_template_s(self):
        template = stored(BY_PARAMETER, name="base", arguments={"pool": ["small", "single"]})
        nightly = workflow(kind="CronWorkflow", workflowTemplateRef={"name": "base"}, arguments={"pool": "nowhere"})
        [finding] = findings(template, nightly)
        assert (finding.rule, finding.object) == ("no-matching-pool", "CronWorkflow/it")

    def test_references_that_lead_nowhere(self):
        [finding] = findings(workflow(steps(step("wrok")), task()))
        assert (finding.object, finding.fix) == ("Workflow/it", "Did you mean 'work'?")
        elsewhere = workflow(workflowTemplateRef={"name": "theirs"})
        assert rules_broken(elsewhere) == ["undeclared-reference"]
        assert findings(elsewhere, external={"templates": ["theirs"]}) == []

    def test_an_mpi_job_in_a_resource_template_must_fit_its_pool(self):
        worker = pod_spec(container(gpus="{{workflow.parameters.gpus}}"), **on("gpu"))
        template = resource(
            as_yaml(mpi_job("N", worker)).replace("replicas: N", "replicas: {{workflow.parameters.nodes}}")
        )
        outcomes = [
            rules_broken(stored(template, arguments={"nodes": n, "gpus": g}), granting()) for n, g in ("21", "31", "22")
        ]
        assert outcomes == [[], ["too-many-pods"], ["does-not-fit"]]

    def test_a_secret_that_an_earlier_step_creates_exists(self):
        user = task("user", main=container(envFrom=[{"secretRef": {"name": "made"}}]))
        assert findings(workflow(steps(step(), step("user")), resource(kube("Secret", "made")), user), granting()) == []


class TestParameters:
    def test_each_enum_value_is_tried_and_blamed_where_it_is_written(self):
        template = stored(BY_PARAMETER, arguments={"pool": ["small", "single", "nowhere"]})
        [finding] = findings(template)
        assert as_yaml(template).splitlines()[finding.location.line - 1].strip() == "- nowhere"

    def test_enums_are_tried_in_combination(self):
        sized = BY_PARAMETER | patch_requesting(cpu="{{workflow.parameters.cpu}}")
        [finding] = findings(stored(sized, arguments={"pool": ["single", "small"], "cpu": ["1", "8"]}))
        assert finding.rule == "does-not-fit" and "That is with cpu=8 and pool=small." in finding.message

    def test_an_input_s_default_and_enum(self):
        template = task(inputs=parameters({"pool": ["small", "single"]}), **on("{{inputs.parameters.pool}}"))
        assert pools_of(stored(template)) == ["single", "small"]

    def test_arguments_pass_through_templates(self):
        middle = steps(
            step(arguments={"pool": "{{inputs.parameters.p}}"}), name="middle", inputs=parameters({"p": None})
        )
        main = steps(step("middle", arguments={"p": "{{workflow.parameters.half}}gle"}))
        assert pools_of(workflow(main, middle, BY_INPUT, arguments={"half": "sin"})) == ["single"]

    def test_a_value_from_a_declared_config_map(self):
        source = {"name": "pool", "valueFrom": {"configMapKeyRef": {"name": "places", "key": "pool"}}}
        reader = workflow(BY_PARAMETER)
        reader["spec"]["arguments"] = {"parameters": [source]}
        assert pools_of(reader, kube("ConfigMap", "places", data={"pool": "single"})) == ["single"]

    def test_one_wrong_default_in_many_templates_is_one_finding(self):
        users = [BY_PARAMETER | {"name": name} for name in "abc"]
        assert rules_broken(stored(steps(*map(step, "abc")), *users, arguments={"pool": "nowhere"})) == NO_POOL

    @pytest.mark.parametrize(
        ("loop", "pool"),
        [
            ({"withItems": ["small", "nowhere"]}, "{{item}}"),
            ({"withItems": [{"pool": "small"}, {"pool": "nowhere"}]}, "{{item.pool}}"),
            ({"withParam": '["small", "nowhere"]'}, "{{ item }}"),
            ({"withSequence": {"start": "3", "end": "2"}}, "{{=asInt(item) == 2 ? 'nowhere' : 'small'}}"),
        ],
    )
    def test_loop_items_are_followed(self, loop, pool):
        [finding] = findings(workflow(steps(step(arguments={"pool": pool}, **loop)), BY_INPUT))
        assert "'nowhere'" in finding.message

    @pytest.mark.parametrize(
        ("fields", "named"),
        [
            ({"arguments": {"pool": "{{steps.pick.outputs.result}}"}}, "steps.pick.outputs.result"),
            (
                {"arguments": {"pool": "{{item.pool}}"}, "withParam": "{{steps.pick.outputs.result}}"},
                "steps.pick.outputs.result",
            ),
            ({"arguments": {"pool": "{{=sprig.lower('SMALL')}}"}}, "=sprig.lower('SMALL')"),
            ({"arguments": {"pool": "p-{{item}}"}, "withSequence": {"count": str(10**12)}}, "item"),
        ],
    )
    def test_a_value_known_only_at_run_time_is_named(self, fields, named):
        [finding] = findings(workflow(steps(step("pick"), step(**fields)), BY_INPUT, task("pick")))
        assert (finding.rule, finding.subject) == ("runtime-value", named) and named in finding.message

    def test_a_condition_prunes_with_the_value_that_decides_it(self):
        gpu_step = step(when="{{workflow.parameters.pool}} == gpu")
        work = BY_PARAMETER | {"container": container(gpus=1), "tolerations": [GPU_TOLERATION]}
        assert findings(stored(steps(gpu_step), work, arguments={"pool": ["small", "gpu"]})) == []
        assert findings(stored(steps(gpu_step), work, arguments={"pool": "small"})) == []

    def test_a_step_that_a_default_switches_off_is_still_checked_in_a_stored_template(self):
        templates = steps(step(when="{{workflow.parameters.profile}} == true")), task(**LOST)
        assert findings(workflow(*templates, arguments={"profile": "false"})) == []
        assert rules_broken(stored(*templates, arguments={"profile": "false"})) == NO_POOL

    def test_a_submission_is_checked_with_its_own_values(self):
        login = container(env=[{"name": "A", "valueFrom": {"secretKeyRef": {"name": "login", "key": "user"}}}])
        template = stored(BY_PARAMETER | {"container": login}, name="base", arguments={"pool": ["small", "nowhere"]})
        platform = small_platform(template, external={"secrets": ["login"]})

        def submitted(**values):
            return workflow(workflowTemplateRef={"name": "base"}, arguments=values)

        assert check_submission(platform, submitted()) == []
        assert [each.rule for each in check_submission(platform, submitted(pool="tainted"))] == ["untolerated-taint"]
        assert secrets_needed(platform, submitted()) == {"login": {"user"}}


class TestSize:
    def test_huge_loops_are_counted_and_not_unrolled(self):
        outer = steps(step("inner", withSequence={"count": str(10**12)}), parallelism=3)
        inner = steps(step(withItems=list(range(200))), name="inner")
        assert pods_at_once(workflow(outer, inner, task(main=container(gpus=1), **on("gpu")))) == 600

    def test_templates_that_double_at_each_level_are_read_once(self):
        chain = [steps([step(f"t{n + 1}", "a"), step(f"t{n + 1}", "b")], name=f"t{n}") for n in range(25)]
        assert pods_at_once(workflow(*chain, task("t25"))) == 2**25

    def test_a_parameter_that_doubles_at_each_level_is_cut_off(self):
        twice = {"pool": "{{inputs.parameters.pool}}" * 2}
        chain = [steps(step(f"t{n + 1}", arguments=twice), name=f"t{n}", inputs=BY_INPUT["inputs"]) for n in range(40)]
        assert rules_broken(workflow(*chain, BY_INPUT | {"name": "t40"}, arguments={"pool": "x" * 4096})) == [
            "runtime-value"
        ]

    def test_enums_that_nothing_reads_are_not_multiplied(self):
        assert findings(stored(task(), arguments={f"p{n}": ["a", "b", "c"] for n in range(40)})) == []

    def test_too_many_combinations_are_said_and_not_passed(self):
        condition = " || ".join(f"{{{{workflow.parameters.p{n}}}}} == a" for n in range(30))
        template = stored(steps(step(when=condition)), task(), arguments={f"p{n}": ["a", "b"] for n in range(30)})
        assert rules_broken(template) == ["unchecked-workload"]


def test_gpus_on_a_sidecar_are_the_pod_s():
    assert findings(workflow(task(sidecars=[container("worker", resources={"limits": {GPU: 1}})], **on("gpu")))) == []
