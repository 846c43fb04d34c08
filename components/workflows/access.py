"""The Role that is enough for `foxctl run`, `fetch` and `compare`."""

from collections.abc import Sequence

from components.kube.manifest import Json, Manifest, kube_object, without_empty
from components.settings.workflows import WorkflowSettings
from components.site import Site

ROLE = "foxctl-user"
_RBAC = "rbac.authorization.k8s.io"


def engineer_access(settings: WorkflowSettings, site: Site) -> list[Manifest]:
    # `run` makes sure that the external ones exist, and Kubernetes has no way to ask that without `get`.
    external = [*site.pull_secrets, *([settings.git.key_secret] if settings.clones else [])]
    service = site.store.endpoint.partition(":")[0].partition(".")[0]
    rules = [
        _rule("argoproj.io", ["workflows"], ["create", "get", "list", "watch", "patch"]),
        _rule("argoproj.io", ["workflowtemplates"], ["get", "list"]),
        _rule("", ["pods", "events", "persistentvolumeclaims"], ["get", "list", "watch"]),
        _rule("", ["pods/log"], ["get"]),
        _rule("", ["pods/portforward"], ["create", "get"]),
        _rule("", ["services"], ["get"], [service]),
        _rule("", ["secrets"], ["get"], sorted({site.store.reader_key.secret, *external})),
    ]
    bodies = [kube_object(f"{_RBAC}/v1", "Role", ROLE, site.namespace, rules=rules)]
    subjects = [
        {"apiGroup": _RBAC, "kind": kind, "name": name}
        for kind, names in (("Group", settings.engineers.groups), ("User", settings.engineers.users))
        for name in names
    ]
    if subjects:
        role = {"apiGroup": _RBAC, "kind": "Role", "name": ROLE}
        bodies.append(kube_object(f"{_RBAC}/v1", "RoleBinding", ROLE, site.namespace, roleRef=role, subjects=subjects))
    return [Manifest(body, site.stack_file.of("workflows", "engineers")) for body in bodies]


def _rule(group: str, resources: list[str], verbs: list[str], names: Sequence[str] = ()) -> Json:
    return without_empty({"apiGroups": [group], "resources": resources, "resourceNames": list(names), "verbs": verbs})
