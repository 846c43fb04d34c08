"""A Helm chart, or a manifest at an address, in the stack file."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from components.charts.recipes import RECIPES
from foxcore.errors import suggest
from foxcore.objects.manifest import Json
from foxcore.settings.base import Model, Name, PoolRef, Switchable, matching
from foxcore.settings.resource import SECRET_KEY, ChartSettings, ChartVersion, KubernetesId, ReleaseName, Url

FROM_SECRET = "fromSecret"


def secrets_named_in(values: Any) -> Iterator[str]:
    if isinstance(values, dict) and isinstance(values.get(FROM_SECRET), str):
        yield values[FROM_SECRET]
    elif isinstance(values, dict | list):
        for inner in values.values() if isinstance(values, dict) else values:
            yield from secrets_named_in(inner)


def with_secrets(values: Any, stand_for: Callable[[str], Any]) -> Any:
    """Each `{fromSecret: KEY}` is replaced by what stands for that key."""
    if isinstance(values, list):
        return [with_secrets(inner, stand_for) for inner in values]
    if not isinstance(values, dict):
        return values
    if FROM_SECRET not in values:
        return {key: with_secrets(inner, stand_for) for key, inner in values.items()}
    if len(values) > 1 or not isinstance(values[FROM_SECRET], str) or not re.fullmatch(SECRET_KEY, values[FROM_SECRET]):
        raise ValueError(f"`{FROM_SECRET}` stands alone, with the key of a secret: {{{FROM_SECRET}: redisPassword}}")
    return stand_for(values[FROM_SECRET])


def _names_secrets_well(values: Json) -> Json:
    with_secrets(values, str)
    return values


def _names_a_recipe(name: str) -> str:
    if name not in RECIPES:
        raise ValueError(f"No recipe is named {name!r}. {suggest(name, RECIPES)}")
    return name


class ChartSource(ChartSettings):
    repository: Url | None = None
    """The Helm repository."""
    version: ChartVersion | None = None
    """The chart's exact version."""
    path: str | None = None
    """In place of a repository: a chart's folder or archive in the project, or an oci:// address."""

    @model_validator(mode="after")
    def _names_one_chart(self) -> Self:
        if self.path and (self.repository or self.name):
            raise ValueError("Give a `path`, or a `repository` and a `name`, and not both.")
        if not self.path and not (self.repository and self.name):
            raise ValueError("Give a `repository`, a `name` and a `version`, or a `path`.")
        if not self.version and not self.is_local:
            raise ValueError("Give the chart's `version`, so that the same stack file always means the same chart.")
        return self

    @property
    def is_local(self) -> bool:
        return bool(self.path) and not str(self.path).startswith("oci://")


class ManifestSource(Model):
    url: Url
    """Where the file is published."""
    sha256: Annotated[str, matching(r"[0-9a-f]{64}", "a SHA-256 checksum of 64 hex digits")]
    """Its checksum."""


class InstallSettings(Switchable):
    recipe: Annotated[str, AfterValidator(_names_a_recipe)] | None = None
    """One that docs/change/charts.md lists. It fills in the source, namespace, pool and values that are left out."""
    chart: ChartSource | None = None
    """The Helm chart."""
    manifest: ManifestSource | None = None
    """In place of a chart: one file of Kubernetes objects."""
    namespace: Name | None = None
    """Where it goes, if not in the stack's namespace. For a chart, the stack creates it unless it exists."""
    values: Annotated[dict[str, Any], AfterValidator(_names_secrets_well)] = Field(default_factory=dict)
    """The chart's values. `{fromSecret: KEY}` stands for a secret of the stack."""
    pool: PoolRef | None = None
    """Where the pods of a recipe or a manifest run. Another chart's are placed through its values."""
    release: ReleaseName | None = None
    """The name of the Helm release, if not the entry's."""
    wait: bool = True
    """Whether `up` waits until the release's pods are ready."""
    protect: bool | None = None
    """Refuse to delete it. True for a release that has a claim, and for a manifest's claims, namespaces and CRDs."""
    import_id: KubernetesId | None = None
    """NAMESPACE/RELEASE of an existing release to adopt."""

    @model_validator(mode="before")
    @classmethod
    def _filled_in_by_its_recipe(cls, raw: Any) -> Any:
        name = raw.get("recipe") if isinstance(raw, dict) else None
        return RECIPES[name].under(raw) if isinstance(name, str) and name in RECIPES else raw

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if (self.chart is None) == (self.manifest is None):
            raise ValueError("Give either a `chart` or a `manifest`, or name a `recipe`.")
        if self.manifest and (self.values or self.release or self.import_id):
            raise ValueError("`values`, `release` and `importId` are for a chart. List a manifest's under `imports`.")
        if self.chart and self.pool and not self.recipe:
            raise ValueError("Charts place their pods in different ways. Set its nodeSelector under `values`.")
        return self
