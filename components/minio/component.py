"""Declares MinIO."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pulumi

from components.concept import Args, Concept, declared_in, overridden
from components.declare import KubernetesComponent
from components.minio.keys import ROOT_KEY
from components.minio.settings import MINIO_PASSWORD, STANDARD_BUCKETS, MinioSettings
from components.minio.spec import MinioConcept, MinioPart, object_store
from components.site import ObjectStore, Site, StoreKey
from foxcore.design import Claim
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import map_at
from foxcore.placement.pool import Pool


@dataclass(frozen=True, kw_only=True)
class MinioArgs(Args):
    pool: Pool
    claim: Claim
    """Holds the objects. MinIO runs in its namespace."""
    root_password: pulumi.Input[str]
    settings: MinioSettings | None = None
    pull_secrets: Sequence[str] = ()

    def describe(self, origin: Origin) -> tuple[Concept, Site]:
        written = overridden(self.settings, {"pool": self.pool.name, "volume": self.claim.name})
        site = Site.around(self.claim.namespace, origin, [self.pool], [self.claim], pull_secrets=self.pull_secrets)
        buckets = (*STANDARD_BUCKETS, *map_at(written, "buckets"))
        declared = declared_in(replace(site, store=replace(site.store, buckets=buckets)))
        concept = MinioConcept.validated({"minio": written}, declared, origin)
        return concept, replace(site, store=object_store(concept.minio, site.namespace))

    @property
    def secrets(self) -> dict[str, pulumi.Input[str]]:
        return {MINIO_PASSWORD: self.root_password}


class Minio(KubernetesComponent):
    """The object store, its keys and its buckets."""

    token = "foxhunt:index:Minio"
    part: MinioPart

    @property
    def store(self) -> ObjectStore:
        """What another component takes to reach it: its address, its buckets, and the Secret of each scoped key."""
        return self.part.store

    @property
    def endpoint(self) -> str:
        return self.store.url

    @property
    def root_key(self) -> StoreKey:
        return ROOT_KEY
