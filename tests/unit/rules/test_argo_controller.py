"""What Argo's controller asks of a workflow before and while it makes the pods."""

import pytest

from foxcore.errors import InputError
from foxcore.objects.rbac import REPORT_RESULTS, RUN_AGENT, rule
from tests.support.workloads import (
    as_yaml,
    container,
    findings,
    granting,
    kube,
    parameters,
    rules_broken,
    small_platform,
    step,
    steps,
    stored,
    task,
    workflow,
)

UNRESOLVED, UNFILLED, INVALID = ["unresolved-variable"], ["unfilled-variable"], ["invalid-field"]
FORBIDDEN, UNCHECKED, NEEDS_CALLER = ["missing-permission"], ["unchecked-permission"], ["needs-caller"]
RBAC = "rbac.authorization.k8s.io"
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


def binding(role, kind="ClusterRole", group=None):
    subjects = [{"kind": "Group", "name": group} if group else {"kind": "ServiceAccount", "name": "mine"}]
    reference = {"apiGroup": RBAC, "kind": kind, "name": role}
    return kube("RoleBinding", "mine", f"{RBAC}/v1", roleRef=reference, subjects=subjects)


def acting(action, body=None, **fields):
    manifest = as_yaml(body or kube("ConfigMap", "made"))
    return workflow({"name": "act", "resource": {"action": action, "manifest": manifest, **fields}})


class TestPermissions:
    @pytest.mark.parametrize(
        ("granted", "expected"),
        [
            (binding("argo-workflow-results", "Role"), []),
            (binding("argo-workflow-results", "Role", "system:serviceaccounts:foxhunt"), []),
            (binding("argo-workflow-results", "Role", "system:serviceaccounts:other"), FORBIDDEN),
            (binding("cluster-admin"), []),
            (binding("argo-workflow-results", "Role", "system:authenticated"), []),
            (granting(REPORT_RESULTS, account="mine"), []),
            (granting(REPORT_RESULTS | {"verbs": ["create"]}, account="mine"), FORBIDDEN),
            (binding("argo-workflow-result", "Role"), FORBIDDEN),
            (binding("argo-workflow-results"), FORBIDDEN),
            (binding("of-some-chart"), UNCHECKED),
        ],
    )
    def test_an_account_reports_results(self, granted, expected):
        run = workflow(task(), serviceAccountName="mine")
        assert rules_broken(kube("ServiceAccount", "mine"), granted, run) == expected

    @pytest.mark.parametrize(
        ("run", "verbs"),
        [
            (acting("create"), ["create"]),
            (acting("create", successCondition="data.done == yes"), ["create", "get"]),
            (acting("create", failureCondition="data.done == no"), ["create", "get"]),
            (acting("apply"), ["get", "create"]),
            (acting("patch"), ["patch"]),
            (acting("replace"), ["update"]),
        ],
    )
    def test_a_resource_template_needs_each_of_its_verbs(self, run, verbs):
        assert findings(run, granting(rule("", ["configmaps"], verbs))) == []
        for verb in verbs:
            [finding] = findings(run, granting(rule("", ["configmaps"], ["list", *(set(verbs) - {verb})])))
            assert finding.rule == "missing-permission" and f"must {verb} configmaps." in finding.message

    def test_a_role_reaches_no_further_than_its_namespace(self):
        far = kube("ConfigMap") | {"metadata": {"name": "it", "namespace": "default"}}
        for body in (far, kube("Namespace")):
            assert rules_broken(acting("get", body), granting()) == FORBIDDEN

    @pytest.mark.parametrize(
        ("fields", "expected"),
        [
            ({"rules": [REPORT_RESULTS]}, []),
            ({"rules": []}, FORBIDDEN),
            ({"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"a": "b"}}]}}, UNCHECKED),
        ],
    )
    def test_a_cluster_role_of_the_stack_s_is_read(self, fields, expected):
        role, run = kube("ClusterRole", "wide", f"{RBAC}/v1", **fields), workflow(task(), serviceAccountName="mine")
        assert rules_broken(kube("ServiceAccount", "mine"), role, binding("wide"), run) == expected

    @pytest.mark.parametrize(("scope", "expected"), [("Namespaced", []), ("Cluster", FORBIDDEN)])
    def test_a_custom_resource_has_its_definition_s_plural_and_scope(self, scope, expected):
        schema = {"openAPIV3Schema": {"type": "object"}}
        spec = {"group": "a.org", "scope": scope, "names": {"kind": "Mouse", "plural": "mice"}}
        spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        definition = kube("CustomResourceDefinition", "mice.a.org", "apiextensions.k8s.io/v1", spec=spec)
        run = acting("create", kube("Mouse", api_version="a.org/v1"))
        assert rules_broken(definition, run, granting(rule("a.org", ["mice"], ["create"]))) == expected

    def test_a_kind_that_ends_in_y_has_its_plural(self):
        run = acting("delete", kube("NetworkPolicy", api_version="networking.k8s.io/v1", spec={"podSelector": {}}))
        assert findings(run, granting(rule("networking.k8s.io", ["networkpolicies"], ["delete"]))) == []

    def test_an_executor_with_an_account_of_its_own_needs_a_token(self):
        run = workflow(task(), executor={"serviceAccountName": "argo-workflow"})
        assert rules_broken(run) == ["undeclared-reference"]

    def test_an_external_account_is_never_an_error(self):
        run = acting("create")
        run["spec"]["serviceAccountName"] = "theirs"
        assert rules_broken(run, external={"serviceAccounts": ["theirs"]}) == UNCHECKED

    def test_the_agent_needs_a_role_and_a_token(self):
        run = workflow({"name": "ask", "http": {"url": "https://example.org"}})
        token = {"external": {"secrets": ["argo-workflow.service-account-token"]}}
        assert rules_broken(run, **token) == FORBIDDEN
        assert rules_broken(run, granting(*RUN_AGENT)) == ["undeclared-reference"]
        assert findings(run, granting(*RUN_AGENT), **token) == []

    @pytest.mark.parametrize(("create", "expected"), [(True, []), (False, FORBIDDEN)])
    def test_argo_s_chart_may_bind_the_account(self, create, expected):
        values = {"workflow": {"serviceAccount": {"create": True, "name": "mine"}, "rbac": {"create": create}}}
        run = workflow(task(), serviceAccountName="mine")
        assert rules_broken(run, argo={"pool": "small", "values": values}) == expected


def repositories(secret="minio-credentials", name="artifact-repositories", default=None, text=None):
    store = {"s3": {"bucket": "b", "endpoint": "s3.example.org", "accessKeySecret": {"name": secret, "key": "k"}}}
    body = kube("ConfigMap", name, data={"models": text or as_yaml(store)})
    if default:
        body["metadata"]["annotations"] = {"workflows.argoproj.io/default-artifact-repository": default}
    return body


class TestRepositories:
    SAVING = task(outputs={"artifacts": [{"name": "a", "path": "/a"}]})

    @pytest.mark.parametrize(
        ("config_map", "reference", "expected"),
        [
            (repositories(), {"key": "models"}, []),
            (repositories(default="models"), {}, []),
            (repositories(), {}, [("invalid-field", "Workflow/it")]),
            (repositories(text="s3: ["), {"key": "models"}, [("invalid-field", "ConfigMap/artifact-repositories")]),
            (repositories(), {"key": "modls"}, [("missing-key", "ConfigMap/artifact-repositories")]),
            (repositories(name="b"), {"key": "models"}, [("undeclared-reference", "ConfigMap/artifact-repositories")]),
            (repositories("gone"), {"key": "models"}, [("undeclared-reference", "Secret/gone")]),
            (repositories("gone", default="models"), None, [("undeclared-reference", "Secret/gone")]),
            (repositories("gone"), None, []),
        ],
    )
    def test_it_and_its_secrets_must_exist(self, config_map, reference, expected):
        found = findings(config_map, workflow(self.SAVING, artifactRepositoryRef=reference))
        assert [(finding.rule, finding.object) for finding in found] == expected

    def test_a_controller_with_no_repository_cannot_keep_an_artifact(self):
        argo = {"pool": "small", "values": {"workflow": {"serviceAccount": {"create": True}}}}
        run = workflow(self.SAVING, serviceAccountName="argo-workflow")
        assert rules_broken(run, argo=argo) == INVALID
        assert findings(run, repositories(default="models"), argo=argo) == []
        assert findings(run, argo=argo, external={"configMaps": ["artifact-repositories"]}) == []

    def test_a_pod_that_keeps_nothing_there_mounts_no_secret(self):
        assert findings(repositories("gone", default="models"), workflow(task())) == []


class TestSchedules:
    def scheduled(self, schedule, **fields):
        body = workflow(task(), kind="CronWorkflow")
        body["spec"] |= {"schedules": [schedule], **fields}
        return body

    def test_names_are_refused_with_their_digits(self):
        [finding] = findings(self.scheduled("0 3 * jan MON-FRI"))
        assert (finding.rule, finding.fix) == ("invalid-field", "Write '0 3 * 1 1-5'.")

    @pytest.mark.parametrize(
        ("schedule", "fields", "expected"),
        [
            ("*/5 * ? * 0-6", {"timezone": "Europe/Paris"}, []),
            ("@every 90m", {}, []),
            ("0 25 * * *", {}, INVALID),
            ("0 0 3 * * *", {}, INVALID),
            ("CRON_TZ=UTC 0 3 * * *", {}, INVALID),
            ("@daily", {"timezone": "Europe/Pariss"}, INVALID),
            ("@daily", {"schedules": []}, INVALID),
        ],
    )
    def test_it_must_be_one(self, schedule, fields, expected):
        assert rules_broken(self.scheduled(schedule, **fields)) == expected

    def test_the_minimal_crds_take_names(self):
        argo = {"pool": "small", "values": {"crds": {"full": False}}}
        assert "invalid-field" not in rules_broken(self.scheduled("0 3 * * MON"), argo=argo)

    def test_the_benchmark_s_setting_takes_no_names(self):
        with pytest.raises(InputError, match=r"Write '30 8 \* \* 1-5'"):
            small_platform(benchmarks={"nccl": {"schedule": "30 8 * * MON-FRI"}})
