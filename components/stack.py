"""The whole stack file, and the list of the concepts that read it."""

from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from components.argo.settings import ArgoSettings
from components.argo.spec import ArgoConcept
from components.backup.settings import OffSiteBackupSettings
from components.backup.spec import BackupConcept
from components.charts.settings import InstallSettings
from components.charts.spec import ChartsConcept
from components.cluster.pool_settings import PoolSettings
from components.cluster.settings import ClusterSettings, NamespaceSettings
from components.cluster.spec import ClusterConcept, NamespaceConcept
from components.concept import Concept
from components.minio.settings import MinioSettings
from components.minio.spec import MinioConcept
from components.monitoring.settings import MonitoringSettings
from components.monitoring.spec import MonitoringConcept
from components.registry.settings import RegistrySettings
from components.registry.spec import RegistryConcept
from components.runners.settings import RunnerName, RunnerSettings
from components.runners.spec import RunnersConcept
from components.secrets.settings import SecretSettings
from components.secrets.spec import SecretsConcept
from components.site import PROMETHEUS_LABELS
from components.storage.settings import VolumeSettings
from components.storage.spec import StorageConcept
from components.team.spec import TeamPrerequisites, TeamWorkloads
from components.workflows.settings import BenchmarkSettings, WorkflowSettings
from components.workflows.spec import WorkflowsConcept
from foxcore.catalog.node_types import NodeType
from foxcore.project import MANIFESTS
from foxcore.settings.base import FILLS_NAMESPACE, Count, Model, Name, ObjectName, matching, section
from foxcore.settings.checks import External, Waiver
from foxcore.settings.prices import PriceSettings
from foxcore.settings.resource import Labels, ObjectReference, ReleaseName, Uuid
from foxcore.settings.zones import NodeTypeName, NodeTypes, Zone, node_type_of

CONCEPTS: tuple[type[Concept], ...] = (
    ClusterConcept,
    NamespaceConcept,
    RegistryConcept,
    TeamPrerequisites,
    SecretsConcept,
    StorageConcept,
    MinioConcept,
    BackupConcept,
    RunnersConcept,
    ArgoConcept,
    MonitoringConcept,
    ChartsConcept,
    WorkflowsConcept,
    TeamWorkloads,
)
"""In the order in which they are rendered and take the team's objects."""

Folder = Annotated[str, matching(r"(?!\.?/*$)[^/\0][^\0]*", "a folder's path from the project")]
ClassPath = Annotated[str, matching(r"\w+(\.\w+)+", "a class with its module, such as extras.cache.Cache")]


class PrometheusSettings(Model):
    namespace: Annotated[Name, FILLS_NAMESPACE] = "{namespace}"
    """Where the team's Prometheus runs; by default, in the stack's namespace."""
    labels: Labels = Field(default=PROMETHEUS_LABELS)
    """The labels of its pods."""


class Settings(Model):
    zone: Zone
    """The zone of every pool and volume that names none. It also fixes the region."""
    project_id: Uuid | None = None
    """The Scaleway project, if not the API key's default one."""
    cluster: ClusterSettings = section()
    """The Kapsule cluster."""
    namespace: NamespaceSettings = section()
    """The stack's namespace. Deleting it would delete every claim."""
    pools: dict[Name, PoolSettings]
    """Node pools by name. At least one must always have a node."""
    volumes: dict[ObjectName, VolumeSettings] = Field(default_factory=dict)
    """Block volumes, by the name of their claim."""
    minio: MinioSettings = section()
    """The object store."""
    backup: OffSiteBackupSettings = section()
    """An encrypted copy of the buckets and claims, outside the cluster."""
    runners: dict[RunnerName, RunnerSettings] = Field(default_factory=dict)
    """GitLab runners by name. Each one that is enabled needs the secret NAMERunnerToken."""
    argo: ArgoSettings = section()
    """Argo Workflows, and the account that workflows run as."""
    workflows: WorkflowSettings = section()
    """The stack's WorkflowTemplates."""
    benchmarks: BenchmarkSettings = section()
    """The WorkflowTemplates that measure the cluster. Each is off unless enabled, and needs `workflows` on."""
    registry: RegistrySettings = section()
    """A private Scaleway registry. Nodes cannot resolve the name of one inside the cluster."""
    charts: dict[ReleaseName, InstallSettings] = Field(default_factory=dict)
    """Helm charts and published manifests, by name. After a change, run `foxctl charts lock`."""
    secrets: dict[ObjectName, SecretSettings] = Field(default_factory=dict)
    """The team's own Secrets, by name. Their values are set with `pulumi config set --secret`."""
    manifests: list[Folder] = Field(default=[MANIFESTS])
    """The folders of the team's YAML, each with its sub-folders. An object replaces its namesake in an earlier one."""
    pull_secrets: list[ObjectName] = Field(default_factory=list)
    """Secrets with which the stack's pods pull their images."""
    monitoring: MonitoringSettings = section()
    """Alerts, for the team's Prometheus or for the one that the `prometheus` recipe installs."""
    prometheus: PrometheusSettings = section()
    """The Prometheus that network policies admit to MinIO and to CI jobs, if the stack installs none."""
    external: External = section()
    """What others create, and the stack's pods may rely on."""
    waivers: list[Waiver] = Field(default_factory=list)
    """Findings that are accepted, each with a reason."""
    strict: bool = False
    """Makes each warning an error, so that it stops `pulumi up` until it is fixed or waived."""
    node_quota: dict[NodeTypeName, Count] = Field(default_factory=dict)
    """How many nodes of each type, with or without GPUs, the stack may run. `foxctl preflight` reads the quota."""
    gpu_quota: dict[NodeTypeName, Count] = Field(default_factory=dict)
    """The older name of nodeQuota."""
    imports: list[ObjectReference] = Field(default_factory=list)
    """Existing Kubernetes objects to adopt, as KIND/NAME, or KIND/NAMESPACE/NAME outside the stack's namespace."""
    node_types: NodeTypes = Field(default_factory=dict)
    """Additions and corrections to the catalog of node types."""
    prices: PriceSettings = section()
    """Corrections to the catalog's other prices."""
    components: dict[ClassPath, dict[str, Any] | None] = Field(default_factory=dict)
    """The project's own concepts, each by its class, such as `extras.cache.Cache`, with its settings."""

    @field_validator("gpu_quota")
    @classmethod
    def _agrees_with_node_quota(cls, quota: dict[str, int], info: ValidationInfo) -> dict[str, int]:
        for name, nodes in info.data.get("node_quota", {}).items():
            if quota.get(name, nodes) != nodes:
                raise ValueError(f"{name} is {quota[name]} here, and {nodes} under nodeQuota. Keep one of the two.")
        return quota

    def node_type(self, name: str) -> NodeType:
        return node_type_of(name, self.node_types)
