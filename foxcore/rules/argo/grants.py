"""What the stack's Roles and bindings let a service account do."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from foxcore.argo.library import CONTROLLER
from foxcore.errors import nearest
from foxcore.objects.field import Field
from foxcore.objects.rbac import REPORT_RESULTS, RUN_AGENT, rule
from foxcore.parts.bundle import HelmRelease
from foxcore.parts.chart_pods import values_of
from foxcore.pods.workload import namespace_of
from foxcore.rules.survey import Survey

_KINDS = ("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding")
_EVERYWHERE = ""
_WORKLOADS = [
    rule("", ["pods", "services", "configmaps", "secrets", "persistentvolumeclaims", "serviceaccounts"], ["*"]),
    rule("apps", ["deployments", "statefulsets", "daemonsets", "replicasets"], ["*"]),
    rule("batch", ["jobs", "cronjobs"], ["*"]),
]
_BUILT_IN = {"cluster-admin": [rule("*", ["*"], ["*"])], "admin": _WORKLOADS, "edit": _WORKLOADS}
"""The least that they allow. Any chart may add to `admin`, `edit` and `view`."""


class Request(NamedTuple):
    verb: str
    group: str
    resource: str
    namespace: str
    """Empty for an object that belongs to the whole cluster."""
    name: str | None = None
    """None if it is not known."""


class _Grant(NamedTuple):
    namespace: str
    rules: Field
    open_role: str = ""
    """The role's name, if it may allow more than `rules`."""


class Grants:
    def __init__(self, survey: Survey) -> None:
        bodies = [(Field.of(each), survey.namespace) for each in survey.platform.objects if each.kind in _KINDS]
        bodies += [(body, each.namespace) for each in survey.workloads for body in each.notes.created]
        by_kind: defaultdict[str, list[tuple[str, Field]]] = defaultdict(list)
        for body, namespace in bodies:
            kind = body["kind"].text
            by_kind[kind].append((_EVERYWHERE if kind.startswith("Cluster") else namespace_of(body, namespace), body))
        roles = (*by_kind["Role"], *by_kind["ClusterRole"])
        self._roles = {(home, role["metadata"]["name"].text): role for home, role in roles}
        self._held: defaultdict[str, list[_Grant]] = defaultdict(list)
        for home, binding in (*by_kind["RoleBinding"], *by_kind["ClusterRoleBinding"]):
            grant = self._granted(binding["roleRef"], home)
            for subject in binding["subjects"]:
                is_account = subject["kind"].text == "ServiceAccount"
                name = subject["name"].text
                self._held[_user(subject["namespace"].text or home, name) if is_account else name].append(grant)
        for release in survey.releases:
            for user, grant in _granted_by_chart(release) if release.product == CONTROLLER else ():
                self._held[user].append(grant)

    def allow(self, namespace: str, account: str, request: Request) -> bool:
        return any(allows(each, request) for grant in self._of(namespace, account, request) for each in grant.rules)

    def open_role(self, namespace: str, account: str, request: Request) -> str:
        """A role of the account that the stack does not spell out, and that may allow the request."""
        return next((grant.open_role for grant in self._of(namespace, account, request) if grant.open_role), "")

    def _of(self, namespace: str, account: str, request: Request) -> Iterator[_Grant]:
        groups = ("system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{namespace}")
        for holder in (_user(namespace, account), *groups):
            yield from (each for each in self._held[holder] if each.namespace in (_EVERYWHERE, request.namespace))

    def _granted(self, reference: Field, namespace: str) -> _Grant:
        name = reference["name"].text
        home = namespace if reference["kind"].text == "Role" else _EVERYWHERE
        if role := self._roles.get((home, name)):
            return _Grant(namespace, role["rules"], name if role["aggregationRule"] else "")
        if home == _EVERYWHERE:
            is_wrong_kind = (namespace, name) in self._roles
            return _Grant(namespace, reference.holding(_BUILT_IN.get(name)), "" if is_wrong_kind else name)
        neighbours = [other for at, other in self._roles if at == home and abs(len(other) - len(name)) < 3]
        return _Grant(namespace, reference.nothing(), "" if nearest(name, neighbours) else name)


def _user(namespace: str, account: str) -> str:
    return f"system:serviceaccount:{namespace}:{account}"


def _granted_by_chart(release: HelmRelease) -> Iterator[tuple[str, _Grant]]:
    """Unless it is told not to, Argo's chart lets the workflows' accounts report results."""
    values = values_of(release)
    rbac = values["workflow"]["rbac"]
    if rbac["create"].value is False:
        return
    rules = rbac.holding([REPORT_RESULTS, *(RUN_AGENT if rbac["agentPermissions"] else ()), *rbac["rules"]])
    account = values["workflow"]["serviceAccount"]["name"].text or "argo-workflow"
    listed = values["controller"]["workflowNamespaces"]
    for namespace in {release.namespace, *([each.text for each in listed] if listed.is_set else ["default"])}:
        others = [(each["namespace"].text or namespace, each["name"].text) for each in rbac["serviceAccounts"]]
        yield from ((_user(*each), _Grant(namespace, rules)) for each in ((namespace, account), *others))


def allows(granted: Field, request: Request) -> bool:
    def lists(key: str, *wanted: str) -> bool:
        return any(each.text in (*wanted, "*") or each.is_open for each in granted[key])

    part = request.resource.partition("/")[2]
    if not (lists("verbs", request.verb) and lists("apiGroups", request.group)):
        return False
    if not lists("resources", request.resource, *([f"*/{part}"] if part else [])):
        return False
    names = [each.text for each in granted["resourceNames"]]
    # The API server authorizes a create before it reads the object's name.
    return not names or (request.verb != "create" and (request.name is None or request.name in names))
