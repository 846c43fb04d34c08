"""The whole platform as plain data. This is the only place where the concepts meet."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from components.argo.spec import ACCOUNT, describe_argo
from components.cluster.spec import ClusterSpec, cluster_notes, describe_cluster, describe_namespace
from components.kube.imports import Imports
from components.kube.manifest import Manifest, SecretRef, kube_object
from components.kube.names import require_own_names
from components.kube.origin import Origin
from components.kube.release import Bundle, HelmRelease
from components.minio.spec import describe_minio, object_store
from components.placement.pairing import pair_zones
from components.placement.pool import Pool
from components.registry.spec import RegistrySpec, describe_pull_secret
from components.runners.spec import describe_runner
from components.settings.secrets import GIT_KEY
from components.settings.stack import Settings
from components.site import NAMESPACE, Site
from components.storage.spec import describe_claims, describe_storage, guarded
from components.team.spec import TeamObjects, is_argo, is_prerequisite, is_storage
from components.workflows.benchmarks.spec import benchmark_notes, describe_benchmarks
from components.workflows.spec import describe_workflows, lock_team_templates, workflow_notes


@dataclass(frozen=True)
class Platform:
    settings: Settings
    site: Site
    cluster: ClusterSpec
    namespace: Bundle
    registry: RegistrySpec | None
    team_prerequisites: Bundle
    storage: Bundle
    minio: Bundle
    runners: Mapping[str, Bundle]
    argo: Bundle
    workflows: Bundle
    team_workloads: Bundle
    team_values: tuple[HelmRelease, ...]
    """Runner values files among the team's manifests. They are checked, and never deployed."""

    @property
    def stack_file(self) -> Origin:
        return self.site.stack_file

    @property
    def pools(self) -> Mapping[str, Pool]:
        return self.site.pools

    @cached_property
    def manifests(self) -> tuple[Manifest, ...]:
        return tuple(manifest for bundle in self._bundles for manifest in bundle.manifests)

    @cached_property
    def releases(self) -> tuple[HelmRelease, ...]:
        return tuple(release for bundle in self._bundles for release in bundle.releases)

    @property
    def notes(self) -> list[str]:
        """What a reader of the preview should know, and no rule objects to."""
        workflows, benchmarks = self.settings.workflows, self.settings.benchmarks
        return [
            *cluster_notes(self.cluster),
            *workflow_notes(workflows, self.site),
            *benchmark_notes(benchmarks, workflows, self.site),
        ]

    @property
    def _bundles(self) -> list[Bundle]:
        return [
            self.namespace,
            *([self.registry.pull_secret] if self.registry else []),
            self.team_prerequisites,
            self.storage,
            self.minio,
            *self.runners.values(),
            self.argo,
            self.workflows,
            self.team_workloads,
        ]


def describe(settings: Settings, team: Bundle, stack_file: Origin, secret_keys: Collection[str] = ()) -> Platform:
    """`secret_keys` names the secrets that the stack holds; their values are not needed."""
    cluster = describe_cluster(settings)
    site = _site(settings, cluster, stack_file)
    theirs = TeamObjects(_prepared(team.manifests, settings, site))
    imports = Imports(settings.imports, stack_file, NAMESPACE)

    def own(bundle: Bundle) -> Bundle:
        return imports.marked(theirs.replacing(bundle))

    zones = {pool.zone for pool in site.pools.values()} | {claim.zone for claim in site.claims.values()}
    cluster_templates = any(manifest.kind == "ClusterWorkflowTemplate" for manifest in team.manifests)
    git_key = [_git_key(settings, site)] if GIT_KEY in secret_keys else []

    namespace = own(describe_namespace(settings.namespace, stack_file.of("namespace")))
    pull_secret = own(describe_pull_secret(settings.registry, stack_file.of("registry")))
    storage = own(describe_storage(settings.volumes, site.claims, zones, stack_file))
    minio = own(describe_minio(settings.minio, site))
    runners = {
        name: own(describe_runner(name, runner, site)) for name, runner in settings.runners.items() if runner.enabled
    }
    argo = own(describe_argo(settings.argo, site, cluster_templates=cluster_templates))
    benchmarks = describe_benchmarks(settings.benchmarks, settings.workflows, site)
    workflows = own(Bundle((*git_key, *describe_workflows(settings.workflows, site), *benchmarks)))

    platform = Platform(
        settings=settings,
        site=site,
        cluster=cluster,
        namespace=namespace,
        registry=RegistrySpec(settings.registry, site.registry, cluster.region, settings.project_id, pull_secret)
        if settings.registry.enabled
        else None,
        storage=storage + imports.marked(theirs.take(is_storage)),
        minio=minio,
        runners=runners,
        argo=argo,
        workflows=workflows + imports.marked(theirs.take(is_argo)),
        team_prerequisites=imports.marked(theirs.take(is_prerequisite)),
        team_workloads=imports.marked(theirs.take(lambda _: True)),
        team_values=team.releases,
    )
    imports.require_all_found(platform.manifests)
    require_own_names(platform.manifests, platform.releases)
    return platform


def _site(settings: Settings, cluster: ClusterSpec, stack_file: Origin) -> Site:
    own_pull_secret = [settings.registry.pull_secret] if settings.registry.enabled else []
    return Site(
        namespace=NAMESPACE,
        pools={spec.pool.name: spec.pool for spec in cluster.pools},
        claims=describe_claims(settings.volumes, settings.zone),
        store=object_store(settings.minio),
        workflow_account=ACCOUNT,
        keep_workflows_days=settings.argo.keep_workflows_days,
        pull_secrets=tuple(dict.fromkeys([*settings.pull_secrets, *own_pull_secret])),
        gpu_quota=settings.gpu_quota,
        stack_file=stack_file,
        registry=f"rg.{cluster.region}.scw.cloud/{settings.registry.name}",
        prometheus={
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": settings.prometheus.namespace}},
            "podSelector": {"matchLabels": settings.prometheus.labels},
        },
    )


def _prepared(team: Iterable[Manifest], settings: Settings, site: Site) -> list[Manifest]:
    prepared = [
        guarded(manifest) if manifest.kind == "PersistentVolumeClaim" else pair_zones(manifest, site.pools)
        for manifest in team
    ]
    return lock_team_templates(settings.workflows, site, prepared)


def _git_key(settings: Settings, site: Site) -> Manifest:
    name, data = settings.workflows.git.key_secret, {"ssh-privatekey": SecretRef(GIT_KEY)}
    body = kube_object("v1", "Secret", name, site.namespace, type="Opaque", stringData=data)
    return Manifest(body, site.stack_file.of(GIT_KEY))
