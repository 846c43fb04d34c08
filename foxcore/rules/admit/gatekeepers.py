"""Webhooks and policy engines can refuse or change any pod, and the rules do not run them."""

from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.rules.admit.refusal import UNPROVED_ADMISSION
from foxcore.rules.finding import Finding
from foxcore.rules.survey import Survey

_GROUPS_OF_WORKLOADS = {"", "*", "apps", "batch", "argoproj.io", "kubeflow.org"}
_OF_POLICY_ENGINES = ("kyverno.io", "policies.kyverno.io", "constraints.gatekeeper.sh", "mutations.gatekeeper.sh")


def nothing_else_decides(survey: Survey) -> Iterator[Finding]:
    """Only the team's own. A chart's webhook comes with its server, and is written for that chart's objects."""
    for manifest in (each for each in survey.platform.manifests if each.author == "team"):
        group, body = manifest.api_version.rpartition("/")[0], Field.of(manifest)
        if group in _OF_POLICY_ENGINES or (group == "admissionregistration.k8s.io" and _sees_workloads(body)):
            message = f"{manifest} may refuse or change pods and what they need, and the rules do not run it."
            fix = "Try the stack against it with `foxctl render | kubectl apply --dry-run=server -f -`. Add a waiver."
            yield UNPROVED_ADMISSION.at(body, "", message, fix)


def _sees_workloads(body: Field) -> bool:
    rules = [rule for hook in body["webhooks"] for rule in hook["rules"]]
    rules += body["spec"]["matchConstraints"]["resourceRules"]
    return any(group.text in _GROUPS_OF_WORKLOADS for rule in rules for group in rule["apiGroups"])
