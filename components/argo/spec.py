"""Argo Workflows: its Helm release, with logs and artifacts in MinIO, and the account that steps run as."""

from collections.abc import Iterator
from dataclasses import dataclass

from components.argo.pods import ArgoChart
from components.argo.settings import ArgoSettings
from components.concept import Concept
from components.site import LOG_BUCKET, Site, WorkflowEngine, scraped_at
from foxcore.argo.library import CONTROLLER
from foxcore.objects.manifest import Json, Manifest, kube_object, without_empty
from foxcore.objects.rbac import REPORT_RESULTS, granted_role
from foxcore.parts.bundle import Bundle, Chart, HelmRelease, Part
from foxcore.settings.mistakes import Mistake

CHART = Chart("argo-workflows", "https://argoproj.github.io/argo-helm", "1.0.18")
"""Made for Argo 4.0.6, the first 4.0 release without CVE-2026-54526."""
VERSION = "v4.0.10"
"""The first in which Stop ends a step that waits for a lock, and a terminated run cannot succeed. Same CRDs."""
ACCOUNT = "argo-workflow"
_METRICS_PORT = 9090


@dataclass(frozen=True, kw_only=True)
class ArgoPart(Part):
    engine: WorkflowEngine


class ArgoConcept(Concept):
    component = "Argo"

    argo: ArgoSettings

    def parts(self, site: Site) -> Iterator[Part]:
        cluster_templates = any(manifest.kind == "ClusterWorkflowTemplate" for manifest in site.team)
        bundle = describe_argo(self.argo, site, cluster_templates=cluster_templates)
        yield ArgoPart(
            bundle.manifests,
            bundle.releases,
            name="argo",
            type=self.component,
            after=("minio",),
            outputs={"release": bundle.releases[0].name, "serviceAccount": ACCOUNT} if bundle.releases else {},
            engine=WorkflowEngine(site.store, ACCOUNT, self.argo.keep_workflows_days, tuple(site.pull_secrets)),
        )

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        if self.argo.enabled and self.argo.values is None:
            yield from site.store.denials("workflows", {LOG_BUCKET: ("write", "their logs")})


def describe_argo(settings: ArgoSettings, site: Site, *, cluster_templates: bool) -> Bundle:
    """Argo keeps to its namespace, unless it must read ClusterWorkflowTemplates."""
    if not settings.enabled:
        return Bundle()
    origin = site.stack_file.of("argo")
    release = HelmRelease(
        name=settings.release or "argo-workflows",
        namespace=site.namespace,
        product=CONTROLLER,
        chart=settings.chart.over(CHART),
        values=settings.final_values(_values(settings, site, cluster_templates)),
        origin=origin,
        lifecycle=settings.lifecycle,
        reader=ArgoChart(),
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
    # Left to itself, the controller serves its metrics over HTTPS, with a certificate that nothing trusts.
    scraped = {
        "metricsConfig": {"enabled": True, "secure": False, "port": _METRICS_PORT},
        "podAnnotations": scraped_at(_METRICS_PORT),
    }
    # Another chart version brings its own CRDs, and so keeps its own Argo.
    tag = VERSION if settings.chart.over(CHART).version == CHART.version else None
    return {
        "singleNamespace": not cluster_templates,
        "createAggregateRoles": False,
        "images": without_empty({"tag": tag, "pullPolicy": "IfNotPresent", "pullSecrets": site.image_pull_secrets}),
        # The full CRDs validate templates. The chart applies them from a Job, which needs a node too.
        "crds": {"full": True, "keep": True, "upgradeJob": placement},
        "workflow": {"serviceAccount": {"create": False}, "rbac": {"create": False}},
        "controller": {
            **service("1Gi"),
            "workflowNamespaces": [site.namespace],
            "workflowDefaults": {"spec": defaults},
            "failedPodRestart": {"enabled": True},
            **(scraped if site.monitoring else {}),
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
