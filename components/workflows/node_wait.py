"""The CronJob that fails the steps which get no node."""

from components.site import Site
from components.workflows.settings import WorkflowSettings
from components.workflows.shared.script import SCRIPTS
from components.workflows.shared.steps import Container
from foxcore.objects.manifest import Manifest, kube_object, without_empty
from foxcore.objects.rbac import granted_role, rule

NAME = "node-wait"

_MINUTES_BETWEEN_LOOKS = 5


def node_wait(settings: WorkflowSettings, site: Site) -> list[Manifest]:
    if not settings.node_wait_minutes:
        return []
    env = {
        "ACCOUNT_DIR": "/var/run/secrets/kubernetes.io/serviceaccount",
        "LIMIT_SECONDS": str(settings.node_wait_minutes * 60),
        "NAMESPACE": site.namespace,
    }
    resources = {"requests": {"cpu": "20m", "memory": "64Mi"}}
    confined = {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]}}
    main = Container(settings.images.python, SCRIPTS / "give_up.py", env, resources=resources)
    pod = {
        **site.pools[settings.utility_pool].placement,
        "serviceAccountName": NAME,
        "imagePullSecrets": site.image_pull_secrets,
        "restartPolicy": "Never",
        "securityContext": {"runAsNonRoot": True, "runAsUser": 65534, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [{"name": "main", **main.body, "securityContext": confined}],
    }
    labels = {"app.kubernetes.io/part-of": "foxhunt", "app.kubernetes.io/component": NAME}
    job = {
        "backoffLimit": 0,
        "activeDeadlineSeconds": _MINUTES_BETWEEN_LOOKS * 60,
        "template": {"metadata": {"labels": labels}, "spec": without_empty(pod)},
    }
    spec = {
        "schedule": f"*/{_MINUTES_BETWEEN_LOOKS} * * * *",
        "concurrencyPolicy": "Forbid",
        "successfulJobsHistoryLimit": 0,
        "failedJobsHistoryLimit": 1,
        "jobTemplate": {"spec": job},
    }
    rules = [
        rule("", ["pods"], ["list"]),
        rule("", ["pods/status"], ["patch"]),
        rule("argoproj.io", ["workflows"], ["patch"]),
    ]
    bodies = [
        kube_object("v1", "ServiceAccount", NAME, site.namespace),
        *granted_role(NAME, site.namespace, rules, accounts=[NAME]),
        kube_object("batch/v1", "CronJob", NAME, site.namespace, spec=spec),
    ]
    return [Manifest(body, site.stack_file.of("workflows", "nodeWaitMinutes")) for body in bodies]
