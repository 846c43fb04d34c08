"""Argo Workflows: its Helm release, with logs and artifacts in MinIO, and the account that steps run as."""

from components.kube.manifest import Json, Manifest, kube_object, without_empty
from components.kube.rbac import REPORT_RESULTS, granted_role
from components.kube.release import Bundle, Chart, HelmRelease
from components.settings.argo import ArgoSettings
from components.settings.minio import LOG_BUCKET
from components.site import Site

CHART = Chart("argo-workflows", "https://argoproj.github.io/argo-helm", "1.0.18")
"""Installs Argo 4.0.6, the first 4.0 release without CVE-2026-54526."""
ACCOUNT = "argo-workflow"


def describe_argo(settings: ArgoSettings, site: Site, *, cluster_templates: bool) -> Bundle:
    """Argo keeps to its namespace, unless it must read ClusterWorkflowTemplates."""
    if not settings.enabled:
        return Bundle()
    origin = site.stack_file.of("argo")
    release = HelmRelease(
        name=settings.release or "argo-workflows",
        namespace=site.namespace,
        product="argo-workflows",
        chart=settings.chart.over(CHART),
        values=settings.final_values(_values(settings, site, cluster_templates)),
        origin=origin,
        lifecycle=settings.lifecycle,
    )
    bodies = _account(site) if settings.values is None else []
    return Bundle(tuple(Manifest(body, origin) for body in bodies), (release,))


def _account(site: Site) -> list[Json]:
    account = kube_object("v1", "ServiceAccount", ACCOUNT, site.namespace, imagePullSecrets=site.image_pull_secrets)
    role = granted_role(f"{ACCOUNT}-results", site.namespace, [REPORT_RESULTS], accounts=[ACCOUNT])
    return [without_empty(account), *role]


def _values(settings: ArgoSettings, site: Site, cluster_templates: bool) -> Json:
    placement = site.pools[settings.pool].placement
    key = site.store.workflows_key

    def service(memory: str) -> Json:
        return {
            **placement,
            "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": memory}},
            "clusterWorkflowTemplates": {"enabled": cluster_templates},
        }

    defaults = {
        "serviceAccountName": ACCOUNT,
        "ttlStrategy": {"secondsAfterCompletion": settings.keep_workflows_days * 86400},
    }
    return {
        "singleNamespace": not cluster_templates,
        "createAggregateRoles": False,
        "images": without_empty({"pullPolicy": "IfNotPresent", "pullSecrets": site.image_pull_secrets}),
        # The full CRDs validate templates. The chart applies them from a Job, which needs a node too.
        "crds": {"full": True, "keep": True, "upgradeJob": placement},
        "workflow": {"serviceAccount": {"create": False}, "rbac": {"create": False}},
        "controller": {
            **service("1Gi"),
            "workflowNamespaces": [site.namespace],
            "workflowDefaults": {"spec": defaults},
            "failedPodRestart": {"enabled": True},
        },
        "server": {**service("512Mi"), "authModes": ["client"]},
        # No memory limit: this container uploads the artifacts.
        "executor": {"resources": {"requests": {"cpu": "100m", "memory": "128Mi"}}},
        "artifactRepository": {
            "archiveLogs": True,
            "s3": {
                "endpoint": site.store.endpoint,
                "insecure": True,
                "bucket": LOG_BUCKET,
                "keyFormat": "{{workflow.name}}/{{pod.name}}",
                "accessKeySecret": key.access_key_ref,
                "secretKeySecret": key.secret_key_ref,
            },
        },
    }
