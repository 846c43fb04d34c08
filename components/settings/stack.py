"""The whole stack file."""

from pydantic import Field

from components.catalog.node_types import NodeType, catalog
from components.settings.argo import ArgoSettings
from components.settings.base import Count, Model, Name, ObjectName, section
from components.settings.benchmarks import BenchmarkSettings
from components.settings.checks import External, Waiver
from components.settings.cluster import ClusterSettings, NamespaceSettings, RegistrySettings
from components.settings.minio import MinioSettings
from components.settings.pools import PoolSettings
from components.settings.prices import PriceSettings
from components.settings.resource import Labels, ObjectReference, Uuid
from components.settings.runners import RunnerName, RunnerSettings
from components.settings.volumes import VolumeSettings
from components.settings.workflows import WorkflowSettings
from components.settings.zones import NodeTypeName, NodeTypes, Zone


class PrometheusSettings(Model):
    namespace: Name = "foxhunt"
    """Where the team's Prometheus runs."""
    labels: Labels = Field(default={"app.kubernetes.io/name": "prometheus"})
    """The labels of its pods."""


class Settings(Model):
    zone: Zone
    """The zone of every pool and volume that names none. It also fixes the region."""
    project_id: Uuid | None = None
    """The Scaleway project, if not the API key's default one."""
    cluster: ClusterSettings = section()
    """The Kapsule cluster."""
    namespace: NamespaceSettings = section()
    """The `foxhunt` namespace. Deleting it would delete every claim."""
    pools: dict[Name, PoolSettings]
    """Node pools by name. At least one must always have a node."""
    volumes: dict[ObjectName, VolumeSettings] = Field(default_factory=dict)
    """Block volumes, by the name of their claim."""
    minio: MinioSettings = section()
    """The object store."""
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
    pull_secrets: list[ObjectName] = Field(default_factory=list)
    """Secrets with which the stack's pods pull their images."""
    prometheus: PrometheusSettings = section()
    """The Prometheus that network policies admit to MinIO and to CI jobs."""
    external: External = section()
    """What others create, and the stack's pods may rely on."""
    waivers: list[Waiver] = Field(default_factory=list)
    """Findings that are accepted, each with a reason."""
    gpu_quota: dict[NodeTypeName, Count] = Field(default_factory=dict)
    """How many nodes of each GPU type the account may run. Scaleway's default is one L40S-1-48G."""
    imports: list[ObjectReference] = Field(default_factory=list)
    """Existing Kubernetes objects to adopt, as KIND/NAME, or KIND/NAMESPACE/NAME outside `foxhunt`."""
    node_types: NodeTypes = Field(default_factory=dict)
    """Additions and corrections to the catalog of node types."""
    prices: PriceSettings = section()
    """Corrections to the catalog's other prices."""

    def node_type(self, name: str) -> NodeType:
        correction = self.node_types.get(name)
        return correction.node_type(name) if correction else catalog().node_types[name]
