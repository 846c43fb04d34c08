"""Declares the network, the cluster, its pools, and the one Kubernetes provider that reaches it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pulumi
import pulumi_kubernetes as k8s
from pulumiverse_scaleway import kubernetes as kapsule
from pulumiverse_scaleway import network

from components.cluster.pool_settings import PoolSettings
from components.cluster.settings import ClusterSettings, NamespaceSettings
from components.cluster.spec import (
    ClusterConcept,
    ClusterSpec,
    NamespaceConcept,
    PoolSpec,
    describe_cluster,
    no_always_on_pool,
)
from components.concept import Args, Concept, overridden
from components.declare import KubernetesComponent, as_secret
from components.run import as_run_error, calling_line, this_run
from components.site import Site
from foxcore.documents.origin import Origin
from foxcore.errors import InputError, suggest
from foxcore.placement.pool import CSI_ZONE_LABEL, Pool
from foxcore.settings.base import Declared
from foxcore.settings.mistakes import SettingsError
from foxcore.settings.zones import NodeTypeSettings, declared_zones

# The stack has no setting for these. Ignoring them keeps an adopted resource as it is; most would replace it.
_NETWORK_FIELDS_LEFT_ALONE = ["vpcId", "ipv4Subnet", "ipv6Subnets", "enableDefaultRoutePropagation"]
_CLUSTER_FIELDS_LEFT_ALONE = [
    *("podCidr", "serviceCidr", "serviceDnsIp", "description"),
    *("admissionPlugins", "apiserverCertSans", "featureGates", "openIdConnectConfig"),
]
_POOL_FIELDS_LEFT_ALONE = [
    *("containerRuntime", "placementGroupId", "privateNetworkId", "userData"),
    *("securityGroupId", "startupTaints", "upgradePolicy"),
]
# Given no version, the provider ends each update of a pool with an upgrade, which drains it and which no preview shows,
# if the state has an older version than the cluster. Empty text should count as given, and not as a change.
_NO_UPGRADE = ""
# An upgrade waits for every node of every pool, and by default the provider gives that 15 minutes.
_CLUSTER_TIMEOUTS = pulumi.CustomTimeouts(update="2h")


@dataclass(frozen=True, kw_only=True)
class ClusterArgs:
    zone: str
    """The zone of every pool that names none."""
    pools: Mapping[str, PoolSettings]
    settings: ClusterSettings | None = None
    """Unless it has a name, the cluster is named PROJECT-STACK."""
    project_id: str | None = None
    node_types: Mapping[str, NodeTypeSettings] = field(default_factory=dict)

    def describe(self, origin: Origin) -> ClusterSpec:
        written = {
            "zone": self.zone,
            "projectId": self.project_id,
            "cluster": {"name": f"{pulumi.get_project()}-{pulumi.get_stack()}"} | overridden(self.settings),
            "pools": {name: overridden(pool) for name, pool in self.pools.items()},
            "nodeTypes": {name: overridden(facts) for name, facts in self.node_types.items()},
        }
        concept = ClusterConcept.validated(written, declared_zones(written), origin)
        if mistakes := [*no_always_on_pool(written), *concept.conflicts(Site.around("", origin, ()))]:
            raise SettingsError(mistakes, origin)
        return describe_cluster(concept)


class Cluster(pulumi.ComponentResource):
    def __init__(self, name: str, spec: ClusterArgs | ClusterSpec, opts: pulumi.ResourceOptions | None = None) -> None:
        if isinstance(spec, ClusterArgs):
            with as_run_error():
                spec, opts = spec.describe(calling_line()), this_run().once_checked(opts)
            this_run().pools |= {each.pool.name: each.pool for each in spec.pools}
            this_run().kubernetes_version = spec.settings.version
        super().__init__("foxhunt:index:Cluster", name, None, opts)
        self._spec = spec
        self.network = self._network()
        self.cluster = self._cluster()
        allow_list = [self._allow_list(spec.settings.allowed_ips)] if spec.settings.allowed_ips else []

        # Kapsule refuses an empty pool, and serves no API, until some pool has a node.
        # Nothing says that it takes two first pools at once, so those come in turn.
        always_on: list[kapsule.Pool] = []
        for pool in (each for each in spec.pools if each.pool.min_nodes):
            always_on.append(self._pool(pool, after=always_on[-1:]))
        on_demand = [self._pool(pool, after=always_on[:1]) for pool in spec.pools if not pool.pool.min_nodes]
        self.pools = [*always_on, *on_demand]

        self.kubeconfig = as_secret(self.cluster.kubeconfigs.apply(_only_kubeconfig))
        self.provider = k8s.Provider(
            "kubernetes",
            kubeconfig=self.kubeconfig,
            # Without this, a new address or certificate replaces the provider and everything under it.
            cluster_identifier=self.cluster.id,
            # Otherwise a rotated key deletes its Secret first, under the pods that mount it.
            enable_secret_mutable=True,
            enable_config_map_mutable=True,
            opts=pulumi.ResourceOptions(parent=self, depends_on=[*always_on, *allow_list]),
        )
        placements = {each.pool.name: each.pool.placement for each in spec.pools}
        self.register_outputs({"id": self.cluster.id, "kubeconfig": self.kubeconfig, "placements": placements})

    def pool(self, name: str) -> Pool:
        """What another component takes to run there. Its `placement` puts a pod of your own on it."""
        pools = {each.pool.name: each.pool for each in self._spec.pools}
        if name not in pools:
            with as_run_error():
                raise InputError(f"{calling_line().at()}: No pool is named {name!r}. {suggest(name, pools)}")
        return pools[name]

    def after(self, *earlier: pulumi.Resource) -> pulumi.ResourceOptions:
        """Options for a component that goes into this cluster, once its pools and `earlier` are there."""
        return pulumi.ResourceOptions(providers=[self.provider], depends_on=[self, *earlier])

    def _network(self) -> network.PrivateNetwork:
        settings = self._spec.settings.network
        return network.PrivateNetwork(
            "network",
            name=settings.name or self._spec.settings.name,
            region=self._spec.region,
            project_id=self._spec.project_id,
            tags=settings.tags or None,
            opts=self._options(settings.protect, settings.import_id, _NETWORK_FIELDS_LEFT_ALONE),
        )

    def _cluster(self) -> kapsule.Cluster:
        settings = self._spec.settings
        options = self._options(settings.protect, settings.import_id, _CLUSTER_FIELDS_LEFT_ALONE)
        return kapsule.Cluster(
            "cluster",
            name=settings.name,
            region=self._spec.region,
            project_id=self._spec.project_id,
            type=settings.type,
            version=settings.version,
            cni=settings.cni,
            private_network_id=self.network.id,
            # When true, deleting the cluster deletes every volume too, retained ones included.
            delete_additional_resources=False,
            upgrade_pools=not any(pool.settings.version for pool in self._spec.pools),
            auto_upgrade=kapsule.ClusterAutoUpgradeArgs(
                enable=settings.auto_upgrade,
                maintenance_window_day=settings.maintenance_day,
                maintenance_window_start_hour=settings.maintenance_hour,
            ),
            autoscaler_config=kapsule.ClusterAutoscalerConfigArgs(**settings.autoscaler.model_dump()),
            tags=settings.tags or None,
            opts=options.merge(pulumi.ResourceOptions(custom_timeouts=_CLUSTER_TIMEOUTS)),
        )

    def _allow_list(self, ranges: list[str]) -> kapsule.Acl:
        rules = [kapsule.AclAclRuleArgs(ip=addresses) for addresses in ranges]
        if self._spec.settings.allow_scaleway_ranges:
            rules.append(kapsule.AclAclRuleArgs(scaleway_ranges=True))
        return kapsule.Acl(
            "api-allow-list",
            cluster_id=self.cluster.id,
            region=self._spec.region,
            acl_rules=rules,
            opts=pulumi.ResourceOptions(parent=self),
        )

    def _pool(self, spec: PoolSpec, after: list[kapsule.Pool]) -> kapsule.Pool:
        pool, settings = spec.pool, spec.settings
        # Taking a label off a pool takes it off its nodes, and volumes need this one. A pool that has it keeps it.
        keeps_label = self._spec.settings.csi_zone_label and CSI_ZONE_LABEL not in spec.labels
        kept = [f'labels["{CSI_ZONE_LABEL}"]'] if keeps_label else []
        options = self._options(settings.protect, settings.import_id, [*_ignored_fields(spec), *kept])
        return kapsule.Pool(
            pool.name,
            # Pods select the pool by name, so it must not get Pulumi's random suffix.
            name=pool.name,
            cluster_id=self.cluster.id,
            region=self._spec.region,
            zone=pool.zone,
            node_type=pool.node_type.name,
            version=settings.exact_version or _NO_UPGRADE,
            wait_for_pool_ready=None if _is_awaited(spec) else False,
            size=pool.min_nodes,
            min_size=settings.min,
            max_size=settings.max,
            autoscaling=spec.autoscaling,
            autohealing=settings.autohealing,
            root_volume_type=settings.root_volume_type,
            root_volume_size_in_gb=pool.root_volume_gb,
            public_ip_disabled=None if settings.public_ip else True,
            kubelet_args=settings.kubelet_args or None,
            labels=dict(spec.labels) if spec.labels or keeps_label else None,
            taints=[kapsule.PoolTaintArgs(key=t.key, value=t.value, effect=t.effect) for t in pool.taints] or None,
            tags=settings.tags or None,
            opts=options.merge(pulumi.ResourceOptions(depends_on=after)),
        )

    def _options(self, protect: bool, import_id: str | None, ignored: list[str]) -> pulumi.ResourceOptions:
        return pulumi.ResourceOptions(parent=self, protect=protect, import_=import_id, ignore_changes=ignored)


@dataclass(frozen=True)
class NamespaceArgs(Args):
    name: str
    settings: NamespaceSettings | None = None

    def describe(self, origin: Origin) -> tuple[Concept, Site]:
        concept = NamespaceConcept.validated({"namespace": overridden(self.settings)}, Declared(), origin)
        return concept, Site.around(self.name, origin, ())


class Namespace(KubernetesComponent):
    """The namespace that everything else lives in."""

    token = "foxhunt:index:Namespace"

    @property
    def name(self) -> str:
        return self.part.manifests[0].name


def _is_awaited(spec: PoolSpec) -> bool:
    """The provider fails an update of a pool with a failed node. An adopted pool may have one, or one out of stock."""
    return bool(spec.pool.min_nodes) and not spec.settings.import_id


def _ignored_fields(spec: PoolSpec) -> list[str]:
    # Otherwise removing an importId would update the pool, and wait for it after all.
    ignored = [*_POOL_FIELDS_LEFT_ALONE, *(["waitForPoolReady"] if _is_awaited(spec) else [])]
    if not spec.pool.max_nodes:
        return [*ignored, "maxSize"]  # Scaleway pins it to the size, and the provider refuses a 0.
    # The autoscaler owns the size once the pool exists. An import does not read it, though, and it is a required input.
    return [*ignored, *(["size"] if spec.autoscaling and not spec.settings.import_id else [])]


def _only_kubeconfig(kubeconfigs: "Sequence[kapsule.outputs.ClusterKubeconfig] | None") -> str:
    # Given no kubeconfig, the provider would fall back to whichever cluster the operator last used.
    if not kubeconfigs or not kubeconfigs[0].config_file:
        raise pulumi.RunError("Scaleway returned no kubeconfig. The API key needs the KubernetesFullAccess permission.")
    return kubeconfigs[0].config_file
