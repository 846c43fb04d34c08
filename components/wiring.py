"""Joins the concepts to the stack file, and names the line that is missing when one is not joined."""

from importlib import import_module
from pathlib import Path
from typing import TypeGuard, TypeVar, cast

from components.argo.spec import ACCOUNT
from components.cluster.spec import ClusterConcept, describe_cluster
from components.concept import Concept
from components.minio.spec import object_store
from components.site import Site
from components.stack import CONCEPTS, Settings
from components.storage.spec import class_name, describe_claims
from components.watching import prometheus_of, watched_in
from foxcore.documents.origin import Origin
from foxcore.errors import InputError

_FOLDER = Path(__file__).parent
SomeConcept = TypeVar("SomeConcept", bound=Concept)


def require_wired() -> None:
    """Each folder with a spec.py must be in CONCEPTS, and each setting that a concept reads must be in Settings."""
    listed = {concept.__module__ for concept in CONCEPTS}
    problems = [
        f"Add this line to CONCEPTS in components/stack.py, or nothing checks or deploys it:\n    {name},"
        for spec in sorted(_FOLDER.glob("*/spec.py"))
        if (module := f"{__package__}.{spec.parent.name}.spec") not in listed
        for name, value in vars(import_module(module)).items()
        if _is_concept(value) and value.__module__ == module
    ]
    problems += [
        f"{concept.__name__} reads the setting {field.alias}. Add this line to Settings in components/stack.py:\n"
        f"    {name}: {concept.__annotations__[name].__name__} = section()"
        for concept in CONCEPTS
        for name, field in concept.model_fields.items()
        if name not in Settings.model_fields
    ]
    if problems:
        raise InputError("\n".join(problems))


def concepts_of(settings: Settings) -> list[Concept]:
    """The stack's own, and then the project's."""
    own = (own_concept(path).model_validate(written) for path, written in settings.components.items())
    return [*(section_of(settings, concept) for concept in CONCEPTS), *own]


def section_of(settings: Settings, concept: type[SomeConcept]) -> SomeConcept:
    return cast(SomeConcept, concept.model_construct(**{key: getattr(settings, key) for key in concept.model_fields}))


def own_concept(path: str) -> type[Concept]:
    """The class that a key of the `components` setting names. Raises ValueError if it names none."""
    module, _, name = path.rpartition(".")
    try:
        found = getattr(import_module(module), name)
    except Exception as error:  # The project's own code may raise anything.
        raise ValueError(f"It cannot be imported: {type(error).__name__}: {error}") from error
    if not _is_concept(found):
        raise ValueError(f"{name} must be a subclass of components.concept.Concept.")
    return found


def _is_concept(value: object) -> TypeGuard[type[Concept]]:
    return isinstance(value, type) and issubclass(value, Concept)


def site_of(settings: Settings, stack_file: Origin) -> Site:
    """The only place where one concept's settings reach another."""
    cluster = describe_cluster(section_of(settings, ClusterConcept))
    namespace = settings.namespace.name
    own_pull_secret = [settings.registry.pull_secret] if settings.registry.enabled else []
    return Site(
        namespace=namespace,
        zone=settings.zone,
        kubernetes_version=settings.cluster.version,
        recipes={each.recipe for each in settings.charts.values() if each.enabled and each.recipe},
        other_namespaces=_namespaces_of_charts(settings, stack_file),
        pools={spec.pool.name: spec.pool for spec in cluster.pools},
        claims=describe_claims(settings.volumes, settings.zone, namespace),
        store=object_store(settings.minio, namespace, backed_up=settings.backup.enabled),
        workflow_account=ACCOUNT,
        keep_workflows_days=settings.argo.keep_workflows_days,
        pull_secrets=tuple(dict.fromkeys([*settings.pull_secrets, *own_pull_secret])),
        gpu_quota=settings.gpu_quota | settings.node_quota,
        stack_file=stack_file,
        registry=f"rg.{cluster.region}.scw.cloud/{settings.registry.name}",
        prometheus=prometheus_of(settings),
        monitoring=watched_in(settings),
        storage_classes={spec.pool.zone: class_name(spec.pool.zone, namespace) for spec in cluster.pools},
    )


def _namespaces_of_charts(settings: Settings, stack_file: Origin) -> dict[str, Origin]:
    existing = {
        None,
        settings.namespace.name,
        "default",
        "kube-system",
        *(each.name for each in settings.external.namespaces),
    }
    return {
        str(each.namespace): stack_file.of("charts", name, "namespace")
        for name, each in settings.charts.items()
        if each.enabled and each.chart and each.namespace not in existing
    }
