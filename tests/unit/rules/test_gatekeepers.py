"""The rules do not run the team's webhooks and policies, and say so."""

import pytest

from tests.support.workloads import findings, kube

API = "admissionregistration.k8s.io/v1"


def rules_for(group):
    return [{"apiGroups": [group], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["*"]}]


def webhook(group):
    hook = {"name": "check.example.org", "admissionReviewVersions": ["v1"], "sideEffects": "None"}
    hook |= {"clientConfig": {"url": "https://check.example.org"}, "rules": rules_for(group)}
    return kube("MutatingWebhookConfiguration", api_version=API, webhooks=[hook])


def policy(group):
    spec = {"matchConstraints": {"resourceRules": rules_for(group)}, "validations": [{"expression": "false"}]}
    return kube("ValidatingAdmissionPolicy", api_version=API, spec=spec)


@pytest.mark.parametrize("gatekeeper", [webhook, policy])
@pytest.mark.parametrize(("group", "sees_pods"), [("", True), ("*", True), ("batch", True), ("example.org", False)])
def test_one_that_sees_workloads_is_a_warning(gatekeeper, group, sees_pods):
    assert [each.rule for each in findings(gatekeeper(group))] == ["unproved-admission"] * sees_pods


def test_so_is_an_engines_policy():
    found = findings(kube("ClusterPolicy", api_version="kyverno.io/v1"), external={"apiGroups": ["kyverno.io"]})

    assert [(each.rule, each.severity) for each in found] == [("unproved-admission", "warning")]
