"""The whole platform as plain data: the parts of every concept, with the team's objects among them."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from components.backup.spec import BackupPart
from components.charts.spec import ChartsConcept
from components.cluster.spec import ClusterConcept, ClusterSpec, describe_cluster
from components.concept import Concept
from components.registry.spec import RegistrySpec
from components.released import TakesBundles
from components.runners.spec import RunnersConcept
from components.siblings import with_siblings
from components.site import Site
from components.stack import Settings
from components.team.spec import TeamObjects
from components.wiring import concepts_of, section_of, site_of
from foxcore.design import Billing, ImageRegistry, PricedDesign
from foxcore.documents.origin import Origin
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json
from foxcore.parts.bundle import Bundle, Part
from foxcore.parts.imports import Imports, require_own_names
from foxcore.project import Project


@dataclass(frozen=True, kw_only=True)
class Platform(PricedDesign, metaclass=TakesBundles):
    settings: Settings
    site: Site
    cluster: ClusterSpec
    exports: Json
    """The outputs of the stack that are known before it is deployed."""

    def part(self, name: str) -> Part:
        if name not in self._by_name:
            raise InputError(
                f"The platform has no part named {name!r}. {suggest(name, self._by_name)} "
                "A new concept needs its line in CONCEPTS in components/stack.py. "
                "A project's own goes under `components` in the stack file."
            )
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Part]:
        return {part.name: part for part in self.parts}

    @property
    def untouchable_files(self) -> set[str]:
        """An adopted MinIO's: a new selector would restart it, and its image may be gone from the registry."""
        return {each.origin.file for each in self.minio.manifests if self.settings.minio.adopted}

    @property
    def namespace(self) -> Part:
        return self.part("namespace")

    @property
    def team_prerequisites(self) -> Part:
        return self.part("team-prerequisites")

    @property
    def storage(self) -> Part:
        return self.part("storage")

    @property
    def minio(self) -> Part:
        return self.part("minio")

    @property
    def backup(self) -> BackupPart | None:
        part = self.part("backup")
        return part if isinstance(part, BackupPart) and part.settings.enabled else None

    @property
    def argo(self) -> Part:
        return self.part("argo")

    @property
    def monitoring(self) -> Part | None:
        return self.part("monitoring") if self.site.monitoring else None

    @property
    def workflows(self) -> Part:
        return self.part("workflows")

    @property
    def team_workloads(self) -> Part:
        return self.part("team-workloads")

    @property
    def runners(self) -> dict[str, Part]:
        runners = (part for part in self.parts if part.type == RunnersConcept.component)
        return {part.name.removeprefix("runner-"): part for part in runners}

    @property
    def registry(self) -> RegistrySpec | None:
        settings, region = self.settings.registry, self.cluster.region
        if not settings.enabled:
            return None
        return RegistrySpec(settings, self.site.registry, region, self.settings.project_id, self.part("registry"))


def describe(
    settings: Settings,
    team: Bundle,
    stack_file: Origin,
    secret_keys: Collection[str] = (),
    project: Project | None = None,
) -> Platform:
    """`secret_keys` names the secrets that the stack holds; their values are not needed. `project` has the locks."""
    site = replace(site_of(settings, stack_file), secret_keys=secret_keys, team=team.manifests, project=project)
    concepts = concepts_of(settings)
    imports = Imports(settings.imports, stack_file, site.namespace)
    parts = tuple(map(imports.marked, _parts(concepts, site)))
    if project:
        parts = tuple(with_siblings(part, settings, project) if part.name == "cluster" else part for part in parts)
    cluster = settings.cluster
    platform = Platform(
        parts=parts,
        pools=site.pools,
        claims=site.claims,
        default_namespace=site.namespace,
        stack_file=stack_file,
        kubernetes_version=cluster.version,
        external=settings.external,
        waivers=settings.waivers,
        strict=settings.strict,
        gpu_quota=settings.gpu_quota,
        node_quota=settings.node_quota,
        cluster_tags=cluster.tags,
        scale_down=cluster.autoscaler.scale_down,
        image_registry=ImageRegistry(site.registry, settings.registry.enabled, site.pull_secrets),
        team_values=team.releases,
        billing=Billing(
            settings.zone, cluster.type, settings.prices, settings.node_types, cluster.autoscaler.idle_seconds
        ),
        settings=settings,
        site=site,
        cluster=describe_cluster(section_of(settings, ClusterConcept)),
        exports={name: value for concept in concepts for name, value in concept.exports(site).items()},
    )
    imports.require_all_found(platform.manifests)
    # Helm passes over a definition that exists.
    require_own_names((each for each in platform.objects if each.kind != "CustomResourceDefinition"), platform.releases)
    _require_one_name_each(parts)
    return platform


def _parts(concepts: list[Concept], site: Site) -> list[Part]:
    """A team object first replaces ours of its kind and name. Only then do the parts take the rest."""
    prepared = list(site.team)
    for concept in concepts:
        prepared = [concept.prepared(manifest, site) for manifest in prepared]
    team = TeamObjects(prepared)
    charts = {id(each): list(each.parts(site)) for each in concepts if isinstance(each, ChartsConcept)}
    site = replace(site, installed=[each for parts in charts.values() for part in parts for each in part.objects])
    parts = [team.replacing(part) for concept in concepts for part in charts.get(id(concept)) or concept.parts(site)]
    homes = sorted({concept.component for concept in concepts} - {ClusterConcept.component})
    return [team.joining(part, homes) for part in parts]


def _require_one_name_each(parts: Iterable[Part]) -> None:
    if twice := [name for name, count in Counter(part.name for part in parts).items() if count > 1]:
        raise InputError(f"Two parts are named {twice[0]!r}. Give the project's own another name.")
