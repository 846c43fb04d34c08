"""Declares the storage classes and the claims."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from components.concept import Args, Concept, overridden
from components.declare import KubernetesComponent
from components.site import Site
from components.storage.settings import VolumeSettings
from components.storage.spec import StorageConcept, StoragePart, describe_claims
from foxcore.design import Claim
from foxcore.documents.origin import Origin
from foxcore.placement.pool import Pool
from foxcore.settings.zones import declared_zones


@dataclass(frozen=True, kw_only=True)
class StorageArgs(Args):
    namespace: str
    near: Pool
    """A volume that names no zone is made in this pool's."""
    volumes: Mapping[str, VolumeSettings]

    def describe(self, origin: Origin) -> tuple[Concept, Site]:
        written = {"volumes": {name: overridden(volume) for name, volume in self.volumes.items()}}
        concept = StorageConcept.validated(written, replace(declared_zones({}), zone=self.near.zone), origin)
        claims = describe_claims(concept.volumes, self.near.zone, self.namespace)
        return concept, Site.around(self.namespace, origin, [self.near], claims.values())


class Storage(KubernetesComponent):
    """The storage classes and every claim."""

    token = "foxhunt:index:Storage"
    part: StoragePart

    @property
    def claims(self) -> Mapping[str, Claim]:
        """By name, each with its zone."""
        return self.part.claims
