"""What a concept gives the platform, and what a component's own arguments give a program with no stack file."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import ValidationError

from components.site import Site
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Json, Manifest
from foxcore.parts.bundle import Part
from foxcore.settings.base import Declared, Model
from foxcore.settings.mistakes import Mistake, SettingsError, explain
from foxcore.settings.resource import merged

if TYPE_CHECKING:
    import pulumi


class Concept(Model):
    """One thing that the platform has. Its fields are the settings that it reads, and its methods are pure.

    The fields of a concept in `components/` are top-level keys of the stack file. Those of a project's own concept are
    the keys of its entry under `components`.
    """

    component: ClassVar[str]
    """The `type` of its parts."""

    def parts(self, site: Site) -> Iterable[Part]:
        raise NotImplementedError

    def conflicts(self, site: Site) -> Iterable[Mistake]:
        """Settings that are valid one by one, and cannot work together."""
        return ()

    def prepared(self, team_object: Manifest, site: Site) -> Manifest:
        """An object of manifests/, with whatever this concept adds to it."""
        return team_object

    def exports(self, site: Site) -> Json:
        """Outputs of the stack."""
        return {}

    @classmethod
    def secret_keys(cls, stack: Json) -> Iterable[str]:
        """The secrets that it can use. They are set aside first, so `stack` has not been validated."""
        return ()

    def lacking_secrets(self, secrets: Mapping[str, str]) -> dict[str, str]:
        """Each secret that is missing or cannot work, with what to set it to."""
        return {}

    @classmethod
    def validated(cls, settings: Json, declared: Declared, origin: Origin) -> Self:
        try:
            return cls.model_validate(settings, context=declared, by_name=False)
        except ValidationError as error:
            raise SettingsError(explain(error, cls, ()), origin) from None


class Args(ABC):
    """Builds one component alone. An argument wins over the same key in its `settings`."""

    @abstractmethod
    def describe(self, origin: Origin) -> tuple[Concept, Site]:
        """`origin` is the line of the program that builds the component."""

    @property
    def secrets(self) -> "Mapping[str, pulumi.Input[str]]":
        return {}


def overridden(settings: Model | None, changes: Json | None = None) -> Json:
    """As a stack file would have them."""
    return merged(settings.model_dump(by_alias=True, exclude_unset=True) if settings else {}, changes or {})


def declared_in(site: Site) -> Declared:
    return Declared({"pool": site.pools, "volume": site.claims, "bucket": site.store.buckets}, namespace=site.namespace)
