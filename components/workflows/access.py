"""The Role that is enough for `foxctl run`, `fetch` and `compare`."""

from components.site import Site
from components.workflows.settings import WorkflowSettings
from foxcore.objects.manifest import Manifest
from foxcore.objects.rbac import granted_role, rule

ROLE = "foxctl-user"


def engineer_access(settings: WorkflowSettings, site: Site) -> list[Manifest]:
    # `run` makes sure that the external ones exist, and Kubernetes has no way to ask that without `get`.
    external = [*site.pull_secrets, *([settings.git.key_secret] if settings.clones else [])]
    service = site.store.endpoint.partition(":")[0].partition(".")[0]
    rules = [
        rule("argoproj.io", ["workflows"], ["create", "get", "list", "watch", "patch"]),
        rule("argoproj.io", ["workflowtemplates"], ["get", "list"]),
        rule("", ["pods", "events", "persistentvolumeclaims"], ["get", "list", "watch"]),
        rule("", ["pods/log"], ["get"]),
        rule("", ["pods/portforward"], ["create", "get"]),
        rule("", ["services"], ["get"], [service]),
        rule("", ["secrets"], ["get"], sorted({site.store.reader_key.secret, *external})),
    ]
    bodies = granted_role(ROLE, site.namespace, rules, groups=settings.engineers.groups, users=settings.engineers.users)
    return [Manifest(body, site.stack_file.of("workflows", "engineers")) for body in bodies]
