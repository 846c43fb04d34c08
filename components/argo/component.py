"""Declares Argo Workflows."""

from collections.abc import Sequence
from dataclasses import dataclass

from components.argo.settings import ArgoSettings
from components.argo.spec import ArgoConcept, ArgoPart
from components.concept import Args, Concept, declared_in, overridden
from components.declare import KubernetesComponent
from components.site import ObjectStore, Site, WorkflowEngine
from foxcore.documents.origin import Origin
from foxcore.placement.pool import Pool


@dataclass(frozen=True, kw_only=True)
class ArgoArgs(Args):
    pool: Pool
    store: ObjectStore
    """Holds the logs and artifacts. Argo runs in its namespace."""
    settings: ArgoSettings | None = None
    pull_secrets: Sequence[str] = ()

    def describe(self, origin: Origin) -> tuple[Concept, Site]:
        site = Site.around(self.store.namespace, origin, [self.pool], (), self.store, pull_secrets=self.pull_secrets)
        written = {"argo": overridden(self.settings, {"pool": self.pool.name})}
        return ArgoConcept.validated(written, declared_in(site), origin), site


class Argo(KubernetesComponent):
    """Argo's Helm release and the account that workflows run as."""

    token = "foxhunt:index:Argo"
    part: ArgoPart

    @property
    def engine(self) -> WorkflowEngine:
        """What `Workflows` takes: the account, and the store."""
        return self.part.engine
