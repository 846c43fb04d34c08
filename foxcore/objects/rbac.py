"""A Role, and its binding to those who hold it."""

from collections.abc import Sequence

from foxcore.objects.manifest import Json, kube_object, without_empty

_GROUP = "rbac.authorization.k8s.io"


def rule(group: str, resources: list[str], verbs: list[str], names: Sequence[str] = ()) -> Json:
    return without_empty({"apiGroups": [group], "resources": resources, "resourceNames": list(names), "verbs": verbs})


def granted_role(
    name: str,
    namespace: str,
    rules: list[Json],
    *,
    accounts: Sequence[str] = (),
    groups: Sequence[str] = (),
    users: Sequence[str] = (),
) -> list[Json]:
    """With nobody to hold it, there is no binding."""
    subjects = [
        *({"kind": "ServiceAccount", "name": account, "namespace": namespace} for account in accounts),
        *({"apiGroup": _GROUP, "kind": "Group", "name": group} for group in groups),
        *({"apiGroup": _GROUP, "kind": "User", "name": user} for user in users),
    ]
    role = kube_object(f"{_GROUP}/v1", "Role", name, namespace, rules=rules)
    if not subjects:
        return [role]
    reference = {"apiGroup": _GROUP, "kind": "Role", "name": name}
    return [role, kube_object(f"{_GROUP}/v1", "RoleBinding", name, namespace, roleRef=reference, subjects=subjects)]


REPORT_RESULTS = rule("argoproj.io", ["workflowtaskresults"], ["create", "patch"])
"""What the account of any Argo step needs."""
RUN_AGENT = [
    rule("argoproj.io", ["workflowtasksets"], ["list", "watch"]),
    rule("argoproj.io", ["workflowtasksets/status"], ["patch"]),
]
"""What the account of an `http` or a `plugin` step needs."""
