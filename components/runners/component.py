"""Declares a GitLab runner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pulumi

from components.concept import Args, Concept, declared_in, overridden
from components.declare import KubernetesComponent
from components.runners.settings import RunnerSettings, runner_token
from components.runners.spec import RunnersConcept
from components.site import ObjectStore, Site
from foxcore.design import Claim
from foxcore.documents.origin import Origin
from foxcore.placement.pool import Pool


@dataclass(frozen=True, kw_only=True)
class RunnerArgs(Args):
    name: str
    gitlab_url: str
    token: pulumi.Input[str]
    pool: Pool
    """Where jobs run."""
    manager_pool: Pool
    store: ObjectStore
    """Holds the jobs' cache. The runner runs in its namespace."""
    other_pools: Sequence[Pool] = ()
    volumes: Mapping[str, Claim] = field(default_factory=dict)
    """By the path at which every job mounts them."""
    settings: RunnerSettings | None = None
    pull_secrets: Sequence[str] = ()

    def describe(self, origin: Origin) -> tuple[Concept, Site]:
        pools, claims = [self.pool, self.manager_pool, *self.other_pools], self.volumes.values()
        site = Site.around(self.store.namespace, origin, pools, claims, self.store, pull_secrets=self.pull_secrets)
        arguments = {
            "enabled": True,
            "gitlabUrl": self.gitlab_url,
            "pool": self.pool.name,
            "managerPool": self.manager_pool.name,
            "otherPools": [pool.name for pool in self.other_pools],
            "volumes": {claim.name: {"path": path} for path, claim in self.volumes.items()},
        }
        written = {"runners": {self.name: overridden(self.settings, arguments)}}
        return RunnersConcept.validated(written, declared_in(site), origin), site

    @property
    def secrets(self) -> dict[str, pulumi.Input[str]]:
        return {runner_token(self.name): self.token}


class Runner(KubernetesComponent):
    """One GitLab runner: its token, its accounts and its Helm release."""

    token = "foxhunt:index:Runner"

    @property
    def release(self) -> str:
        return self.part.releases[0].name
