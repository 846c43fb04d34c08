"""What the account of a workflow, its executor and its agent must be allowed to do."""

import pytest

from foxcore.objects.rbac import REPORT_RESULTS, RUN_AGENT, rule
from tests.support.workloads import (
    as_yaml,
    findings,
    granting,
    kube,
    rules_broken,
    task,
    workflow,
)

FORBIDDEN, UNCHECKED = ["missing-permission"], ["unchecked-permission"]
RBAC = "rbac.authorization.k8s.io"


def binding(role, kind="ClusterRole", group=None):
    subjects = [{"kind": "Group", "name": group} if group else {"kind": "ServiceAccount", "name": "mine"}]
    reference = {"apiGroup": RBAC, "kind": kind, "name": role}
    return kube("RoleBinding", "mine", f"{RBAC}/v1", roleRef=reference, subjects=subjects)


def acting(action, body=None, **fields):
    manifest = as_yaml(body or kube("ConfigMap", "made"))
    return workflow({"name": "act", "resource": {"action": action, "manifest": manifest, **fields}})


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
def test_an_account_reports_results(granted, expected):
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
def test_a_resource_template_needs_each_of_its_verbs(run, verbs):
    assert findings(run, granting(rule("", ["configmaps"], verbs))) == []
    for verb in verbs:
        [finding] = findings(run, granting(rule("", ["configmaps"], ["list", *(set(verbs) - {verb})])))
        assert finding.rule == "missing-permission" and f"must {verb} configmaps." in finding.message


def test_a_role_reaches_no_further_than_its_namespace():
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
def test_a_cluster_role_of_the_stack_s_is_read(fields, expected):
    role, run = kube("ClusterRole", "wide", f"{RBAC}/v1", **fields), workflow(task(), serviceAccountName="mine")
    assert rules_broken(kube("ServiceAccount", "mine"), role, binding("wide"), run) == expected


@pytest.mark.parametrize(("scope", "expected"), [("Namespaced", []), ("Cluster", FORBIDDEN)])
def test_a_custom_resource_has_its_definition_s_plural_and_scope(scope, expected):
    schema = {"openAPIV3Schema": {"type": "object"}}
    spec = {"group": "a.org", "scope": scope, "names": {"kind": "Mouse", "plural": "mice"}}
    spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    definition = kube("CustomResourceDefinition", "mice.a.org", "apiextensions.k8s.io/v1", spec=spec)
    run = acting("create", kube("Mouse", api_version="a.org/v1"))
    assert rules_broken(definition, run, granting(rule("a.org", ["mice"], ["create"]))) == expected


def test_a_kind_that_ends_in_y_has_its_plural():
    run = acting("delete", kube("NetworkPolicy", api_version="networking.k8s.io/v1", spec={"podSelector": {}}))
    assert findings(run, granting(rule("networking.k8s.io", ["networkpolicies"], ["delete"]))) == []


def test_an_executor_with_an_account_of_its_own_needs_a_token():
    run = workflow(task(), executor={"serviceAccountName": "argo-workflow"})
    assert rules_broken(run) == ["undeclared-reference"]


def test_an_external_account_is_never_an_error():
    run = acting("create")
    run["spec"]["serviceAccountName"] = "theirs"
    assert rules_broken(run, external={"serviceAccounts": ["theirs"]}) == UNCHECKED


def test_the_agent_needs_a_role_and_a_token():
    run = workflow({"name": "ask", "http": {"url": "https://example.org"}})
    token = {"external": {"secrets": ["argo-workflow.service-account-token"]}}
    assert rules_broken(run, **token) == FORBIDDEN
    assert rules_broken(run, granting(*RUN_AGENT)) == ["undeclared-reference"]
    assert findings(run, granting(*RUN_AGENT), **token) == []


@pytest.mark.parametrize(("create", "expected"), [(True, []), (False, FORBIDDEN)])
def test_argo_s_chart_may_bind_the_account(create, expected):
    values = {"workflow": {"serviceAccount": {"create": True, "name": "mine"}, "rbac": {"create": create}}}
    run = workflow(task(), serviceAccountName="mine")
    assert rules_broken(run, argo={"pool": "small", "values": values}) == expected
