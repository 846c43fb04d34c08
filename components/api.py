"""The public API. docs/reference/api.md shows it in use."""

from components.argo.component import Argo, ArgoArgs
from components.argo.settings import ArgoSettings
from components.cluster.component import Cluster, ClusterArgs, Namespace, NamespaceArgs
from components.cluster.pool_settings import PoolSettings
from components.cluster.settings import ClusterSettings, NamespaceSettings
from components.concept import Concept
from components.declare import KubernetesComponent
from components.minio.component import Minio, MinioArgs
from components.minio.settings import BucketSettings, MinioSettings
from components.program import check_components, checked_stack, export_outputs
from components.runners.component import Runner, RunnerArgs
from components.runners.settings import RunnerSettings
from components.site import ObjectStore, Site, WorkflowEngine
from components.storage.component import Storage, StorageArgs
from components.storage.settings import VolumeSettings
from components.workflows.component import Workflows, WorkflowsArgs
from components.workflows.settings import BenchmarkSettings, WorkflowSettings
from foxcore.design import Claim
from foxcore.objects.manifest import Manifest, SecretRef, kube_object
from foxcore.parts.bundle import Bundle, Chart, ChartReader, HelmRelease, Part
from foxcore.placement.pool import Pool
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey
from foxcore.settings.base import BucketRef, PoolRef, VolumeRef
from foxcore.settings.checks import External, Waiver
from foxcore.settings.mistakes import Mistake
from foxcore.settings.zones import NodeTypeSettings

__all__ = [
    "Argo",
    "ArgoArgs",
    "ArgoSettings",
    "BenchmarkSettings",
    "BucketRef",
    "BucketSettings",
    "Bundle",
    "Chart",
    "ChartReader",
    "Claim",
    "Cluster",
    "ClusterArgs",
    "ClusterSettings",
    "Concept",
    "External",
    "Finding",
    "HelmRelease",
    "KubernetesComponent",
    "Manifest",
    "Minio",
    "MinioArgs",
    "MinioSettings",
    "Mistake",
    "Namespace",
    "NamespaceArgs",
    "NamespaceSettings",
    "NodeTypeSettings",
    "ObjectStore",
    "Part",
    "Pool",
    "PoolRef",
    "PoolSettings",
    "Rule",
    "Runner",
    "RunnerArgs",
    "RunnerSettings",
    "SecretRef",
    "Site",
    "Storage",
    "StorageArgs",
    "Survey",
    "VolumeRef",
    "VolumeSettings",
    "Waiver",
    "WorkflowEngine",
    "WorkflowSettings",
    "Workflows",
    "WorkflowsArgs",
    "check_components",
    "checked_stack",
    "export_outputs",
    "kube_object",
]
