"""Declares the WorkflowTemplates."""

from dataclasses import dataclass

import pulumi

from components.concept import Args, Concept, declared_in, overridden
from components.declare import KubernetesComponent
from components.site import Site, WorkflowEngine
from components.workflows.settings import BenchmarkSettings, WorkflowSettings
from components.workflows.shared.settings import GIT_KEY
from components.workflows.spec import WorkflowsConcept, template_names
from foxcore.design import Claim
from foxcore.documents.origin import Origin
from foxcore.placement.pool import Pool


@dataclass(frozen=True, kw_only=True)
class WorkflowsArgs(Args):
    argo: WorkflowEngine
    git_url: str
    git_key: pulumi.Input[str] | None = None
    """The private key that reads the repository. Without it, others must create its Secret."""
    registry: str
    """HOST/NAMESPACE of the images that are built from images/."""
    utility_pool: Pool
    build_pool: Pool
    gpu_pool: Pool
    cache: Claim
    """Keeps cargo's work between builds."""
    data: Claim
    settings: WorkflowSettings | None = None
    benchmarks: BenchmarkSettings | None = None

    def describe(self, origin: Origin) -> tuple[Concept, Site]:
        site = Site.around(
            self.argo.store.namespace,
            origin,
            [self.utility_pool, self.build_pool, self.gpu_pool],
            [self.cache, self.data],
            self.argo.store,
            workflow_account=self.argo.account,
            keep_workflows_days=self.argo.keep_workflows_days,
            pull_secrets=self.argo.pull_secrets,
            registry=self.registry,
            secret_keys=self.secrets.keys(),
        )
        on_gpu = {"pool": self.gpu_pool.name}
        workflows = {
            **{key: on_gpu | {"cacheClaim": self.cache.name} for key in ("ensureBinary", "nsysTest", "trainMultiSeed")},
            "loadData": {"claims": [self.data.name]},
            "utilityPool": self.utility_pool.name,
            "git": {"url": self.git_url},
            "build": {"pool": self.build_pool.name},
            "data": {"claim": self.data.name},
        }
        written = {
            "workflows": overridden(self.settings, workflows),
            "benchmarks": overridden(self.benchmarks, {"nccl": on_gpu, "gds": on_gpu | {"claim": self.data.name}}),
        }
        return WorkflowsConcept.validated(written, declared_in(site), origin), site

    @property
    def secrets(self) -> dict[str, pulumi.Input[str]]:
        return {} if self.git_key is None else {GIT_KEY: self.git_key}


class Workflows(KubernetesComponent):
    """Every Argo template, the stack's and the team's, with what they need."""

    token = "foxhunt:index:Workflows"

    @property
    def templates(self) -> list[str]:
        return template_names(self.part.manifests)
