"""A step's account must be allowed to report its result, and to do what its resource template does."""

import re
from collections.abc import Iterator
from itertools import groupby

from foxcore.argo.library import AGENT_TEMPLATES, CONTROLLER
from foxcore.argo.run import Executor
from foxcore.objects.field import Field
from foxcore.objects.loading import CLUSTER_WIDE_KIND
from foxcore.objects.rbac import REPORT_RESULTS, RUN_AGENT
from foxcore.pods.workload import namespace_of
from foxcore.rules.argo.callers import called_by_others, unless_supplied, workflows_of
from foxcore.rules.argo.grants import Grants, Request
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.start.references import UNDECLARED_REFERENCE
from foxcore.rules.survey import Survey

MISSING_PERMISSION = Rule(
    "missing-permission",
    "error",
    finds="No Role lets a step's account report its result to Argo, or do what its resource template does. "
    "The step fails.",
    remedy="Bind the account to a Role that allows it. `argo-workflow-results` allows the results.",
)
UNCHECKED_PERMISSION = Rule(
    "unchecked-permission",
    "warning",
    finds="The same, for an account, a role or a request that the stack does not spell out.",
    remedy="Declare the Role and its binding, or ask `kubectl auth can-i` and waive the finding.",
)

_VERBS = {"replace": ["update"], "apply": ["get", "create"]}


def accounts_may_act(survey: Survey) -> Iterator[Finding]:
    judge, libraries = _Judge(survey), called_by_others(survey)
    for workflow in workflows_of(survey):
        for executor in workflow.notes.executors:
            is_its_own = executor.template["serviceAccountName"] or executor.template["executor"]
            for finding in judge.findings(executor):
                may_differ = (executor.is_fragment or workflow in libraries) and not is_its_own
                yield unless_supplied(finding) if may_differ and finding.is_error else finding


class _Judge:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.grants = Grants(survey)
        self.has_controller = any(release.product == CONTROLLER for release in survey.releases)
        self.created = {body for each in survey.workloads for body in each.notes.created}
        self.external = set(survey.platform.external.service_accounts)
        definitions = (Field.of(each) for each in survey.platform.objects if each.kind == "CustomResourceDefinition")
        self.definitions = {
            (each["spec"]["group"].text, each["spec"]["names"]["kind"].text): each for each in definitions
        }

    def findings(self, executor: Executor) -> Iterator[Finding]:
        namespace, template, account = executor.pod.namespace, executor.template, executor.account
        # Other rules report an account that is missing or open. Another's controller may have a default of its own.
        exists = self.survey.inventory.has("ServiceAccount", namespace, account.text or "default")
        if not exists or not (account or self.has_controller):
            return
        is_agent = any(template[kind] for kind in AGENT_TEMPLATES)
        needed = [
            Request(verb, each["apiGroups"][0], each["resources"][0], namespace)
            for each in (RUN_AGENT if is_agent else [REPORT_RESULTS])
            for verb in each["verbs"]
        ]
        at = template if is_agent or not account else account.cause
        # To list an account under `external` is to say that it is fit to run steps.
        if is_agent or not self._is_external(namespace, account.text or "default"):
            yield from self._refused(executor, needed, at, "Argo's agent" if is_agent else "Argo's executor")
        if is_agent or account.path[-2:-1] == ("executor",):
            yield from self._token(namespace, account.text or "default", at)
        if resource := template["resource"]:
            requests = self._requests(executor)
            if requests:
                yield from self._refused(executor, requests, resource, executor.pod.name)
            elif not self.grants.allow(namespace, account.text or "default", Request("*", "*", "*", namespace)):
                message = f"The rules cannot tell what {executor.pod.name} asks of the API server, or whether it may."
                fix = "Write the action, kind and namespace out in `manifest`, or waive the finding."
                yield UNCHECKED_PERMISSION.at(resource, template["name"].text, message, fix)

    def _token(self, namespace: str, account: str, at: Field) -> Iterator[Finding]:
        """The agent, and an executor with an account of its own, mount a Secret that Kubernetes does not make."""
        inventory = self.survey.inventory
        if (body := inventory.declared("ServiceAccount", namespace, account)) is None:
            return
        name = next((each["name"].text for each in body["secrets"]), f"{account}.service-account-token")
        if not inventory.has("Secret", namespace, name):
            message = f"The Secret {name}, where Argo looks for a token, is not declared. The pod cannot start."
            fix = "Declare it, of type kubernetes.io/service-account-token, or list it under `external.secrets`."
            yield UNDECLARED_REFERENCE.about(f"Secret/{name}", at.location, "", message, fix)

    def _refused(self, executor: Executor, requests: list[Request], at: Field, who: str) -> Iterator[Finding]:
        namespace, account = executor.pod.namespace, executor.account.text or "default"
        refused = [each for each in requests if not self.grants.allow(namespace, account, each)]
        if not refused:
            return
        first = refused[0]
        where = "" if first.namespace == namespace else f" in {first.namespace or 'the whole cluster'}"
        message = f"{who} must {_in_words(refused)}{where}. No Role here lets the account {account} do so."
        subject, fix = f"{account}: {first.resource}", f"Bind {account} to a Role that allows it."
        if doubt := self._doubt(executor, account, first):
            yield UNCHECKED_PERMISSION.at(at, subject, f"{message} {doubt}", fix)
        else:
            fix += " If others do that, list it under `external.serviceAccounts`."
            yield MISSING_PERMISSION.at(at, subject, f"{message} The step fails.", fix)

    def _is_external(self, namespace: str, account: str) -> bool:
        is_at_home = namespace == self.survey.namespace
        return f"{namespace}/{account}" in self.external or (is_at_home and account in self.external)

    def _doubt(self, executor: Executor, account: str, request: Request) -> str:
        namespace = executor.pod.namespace
        is_declared = self.survey.inventory.declared("ServiceAccount", namespace, account) is not None
        if self._is_external(namespace, account) or not (is_declared or executor.account):
            return "The account is not the stack's, so others may have given it one."
        if role := self.grants.open_role(namespace, account, request):
            return f"Its role {role} may, which the stack does not spell out."
        return "A patch may choose another account." if executor.pod.unknown_patch else ""

    def _requests(self, executor: Executor) -> list[Request]:
        """What kubectl asks for. Empty if that is not known."""
        body, action, resource = executor.manifest, executor.action, executor.template["resource"]
        redirected = any(re.match(r"-n|--namespace|--as|[^-]", flag.text) for flag in resource["flags"])
        if body is None or redirected or "{{" in action or not body["kind"].known_text:
            return []
        if body["apiVersion"].is_open or body["metadata"]["namespace"].is_open or body["kind"].text == "List":
            return []
        kind, group = body["kind"].text, body["apiVersion"].text.rpartition("/")[0]
        spec = self.definitions.get((group, kind), body.nothing())["spec"]
        is_cluster_wide = CLUSTER_WIDE_KIND.fullmatch(kind) or spec["scope"].text == "Cluster"
        namespace = "" if is_cluster_wide else namespace_of(body, executor.pod.namespace)
        name = body["metadata"]["name"].known_text or None
        verbs = _VERBS.get(action, [action])
        if action == "apply" and self._exists(kind, namespace, name or ""):
            verbs = ["get", "patch"]
        reads_back = resource["successCondition"] or resource["failureCondition"]
        if action != "delete" and (
            reads_back or any(each["valueFrom"] for each in executor.template["outputs"]["parameters"])
        ):
            verbs = [*verbs, "get"]
        plural = spec["names"]["plural"].text or _plural(kind.lower())
        return [Request(verb, group, plural, namespace, name) for verb in dict.fromkeys(verbs)]

    def _exists(self, kind: str, namespace: str, name: str) -> bool:
        """Before any run: the inventory also holds what the steps create."""
        inventory = self.survey.inventory
        return inventory.has(kind, namespace, name) and inventory.declared(kind, namespace, name) not in self.created


def _in_words(requests: list[Request]) -> str:
    by_target = groupby(requests, lambda each: f"{each.resource}.{each.group}".rstrip("."))
    return ", and ".join(f"{listing(each.verb for each in same)} {target}" for target, same in by_target)


def _plural(kind: str) -> str:
    if kind == "endpoints":
        return kind
    return re.sub(r"(?<=[^aeiou])y$", "ie", kind) + ("es" if kind.endswith(("s", "x", "ch", "sh")) else "s")
