"""The WorkflowTemplates that the stack ships, and the Role for those who run them."""

from collections.abc import Iterable, Iterator, Sequence

from components.concept import Concept
from components.site import Access, Site
from components.workflows.access import engineer_access
from components.workflows.ensure_binary.spec import ensure_binary
from components.workflows.gds.spec import describe_gds
from components.workflows.load_data.spec import load_data
from components.workflows.nccl.operators import KUEUE, MPI_OPERATOR
from components.workflows.nccl.spec import describe_nccl
from components.workflows.node_wait import node_wait
from components.workflows.nsys_test.spec import nsys_test
from components.workflows.settings import BenchmarkSettings, WorkflowSettings
from components.workflows.shared.locks import with_claim_locks
from components.workflows.shared.settings import GIT_KEY
from components.workflows.train_multi_seed.spec import fan_out, train_multi_seed
from foxcore.objects.manifest import Json, Lifecycle, Manifest, SecretRef, kube_object
from foxcore.objects.stages import is_argo
from foxcore.parts.bundle import Part
from foxcore.rules.finding import listing
from foxcore.settings.mistakes import Mistake


class WorkflowsConcept(Concept):
    component = "Workflows"

    workflows: WorkflowSettings
    benchmarks: BenchmarkSettings

    def parts(self, site: Site) -> Iterator[Part]:
        workflows, benchmarks = self.workflows, self.benchmarks
        manifests = (
            *([_git_key(workflows, site)] if GIT_KEY in site.secret_keys else []),
            *describe_workflows(workflows, site),
            *describe_benchmarks(benchmarks, workflows, site),
        )
        yield Part(
            manifests,
            name="workflows",
            type=self.component,
            after=("argo",),
            notes=(*workflow_notes(workflows, site), *benchmark_notes(benchmarks, workflows, site)),
            outputs={"templates": template_names(manifests)},
            takes=is_argo,
        )

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        if self.workflows.clones:
            yield from _architectures(self.workflows, site)
        yield from site.store.denials("workflows", _bucket_uses(self.workflows, self.benchmarks))

    def prepared(self, team_object: Manifest, site: Site) -> Manifest:
        return lock_team_templates(self.workflows, site, [team_object])[0]

    @classmethod
    def secret_keys(cls, stack: Json) -> list[str]:
        return [GIT_KEY]


def template_names(manifests: Iterable[Manifest]) -> list[str]:
    return [manifest.name for manifest in manifests if manifest.kind == "WorkflowTemplate"]


def describe_workflows(settings: WorkflowSettings, site: Site) -> list[Manifest]:
    if not settings.enabled:
        return []
    templates = [
        (settings.ensure_binary, ensure_binary),
        (settings.nsys_test, nsys_test),
        (settings.train_multi_seed, train_multi_seed),
        (settings.load_data, load_data),
    ]
    enabled = [describe(settings, site) for own, describe in templates if own.enabled]
    return [*enabled, *engineer_access(settings, site), *node_wait(settings, site)]


def lock_team_templates(settings: WorkflowSettings, site: Site, team: Sequence[Manifest]) -> list[Manifest]:
    """The team's manifests, with our locks if the settings ask for that."""
    if not settings.lock_team_templates:
        return list(team)
    return [with_claim_locks(manifest, site.claims) for manifest in team]


def workflow_notes(settings: WorkflowSettings, site: Site) -> list[str]:
    """What a preview should say of the workflows, beyond where their pods land."""
    notes = []
    if settings.enabled and settings.train_multi_seed.enabled:
        limit = fan_out(settings, site)
        notes.append(f"train-multi-seed runs {limit.at_once} at a time: {limit.reason}.")
    if settings.clones and not settings.git.known_hosts:
        notes.append(
            "workflows.git.knownHosts is empty, so builds clone over SSH only if "
            f"the Secret {settings.git.key_secret} has a known_hosts key."
        )
    return notes


def describe_benchmarks(settings: BenchmarkSettings, workflows: WorkflowSettings, site: Site) -> list[Manifest]:
    """They are workflows, so they go when workflows are switched off."""
    if not workflows.enabled:
        return []
    benchmarks = [(settings.nccl, describe_nccl), (settings.gds, describe_gds)]
    return [each for own, describe in benchmarks if own.enabled for each in describe(settings, workflows, site)]


def benchmark_notes(settings: BenchmarkSettings, workflows: WorkflowSettings, site: Site) -> list[str]:
    """What a run needs that no check of the stack can see."""
    nccl = settings.nccl
    if not (workflows.enabled and nccl.enabled and nccl.nodes > 1):
        return []
    operators = [MPI_OPERATOR, KUEUE] if nccl.kueue.enabled else [MPI_OPERATOR]
    needs = [f"{each.name} ({each.setting})" for each in operators if not each.is_in(site)]
    node_type = site.pools[nccl.pool].node_type.name
    return [f"nccl-test needs {listing([*needs, f'a Scaleway quota of {nccl.nodes} {node_type} nodes'])}."]


def _git_key(settings: WorkflowSettings, site: Site) -> Manifest:
    data = {"ssh-privatekey": SecretRef(GIT_KEY)}
    body = kube_object("v1", "Secret", settings.git.key_secret, site.namespace, type="Opaque", stringData=data)
    return Manifest(body, site.stack_file.of(GIT_KEY), Lifecycle(is_listed_by_default=True))


def _architectures(workflows: WorkflowSettings, site: Site) -> Iterator[Mistake]:
    def arch(pool: str) -> str:
        return site.pools[pool].node_type.arch

    builds = workflows.build.pool
    templates = (workflows.ensure_binary, workflows.nsys_test, workflows.train_multi_seed)
    if runs := next((each.pool for each in templates if each.enabled and arch(each.pool) != arch(builds)), None):
        yield Mistake(
            ("workflows", "build", "pool"),
            f"The pool {builds} is {arch(builds)}, so what it compiles cannot run on {runs}, which is {arch(runs)}.",
        )


def _bucket_uses(workflows: WorkflowSettings, benchmarks: BenchmarkSettings) -> dict[str, tuple[Access, str]]:
    """The access that the workflows' key needs to each bucket, and what for. Writes come last, and so win."""
    buckets = workflows.buckets
    profiles, trains = workflows.nsys_test.enabled, workflows.train_multi_seed.enabled
    stages_data = (profiles or trains) and workflows.data.source == "bucket"
    uses: list[tuple[bool, str, Access, str]] = [
        (stages_data or workflows.load_data.enabled, buckets.data, "read", "workflows.buckets.data"),
        (workflows.clones, buckets.binaries, "write", "workflows.buckets.binaries"),
        (profiles or trains, buckets.results, "write", "workflows.buckets.results"),
        (trains, buckets.models, "write", "workflows.buckets.models"),
        (trains, buckets.profiles, "write", "workflows.buckets.profiles"),
        (benchmarks.nccl.enabled, benchmarks.nccl.bucket, "write", "benchmarks.nccl.bucket"),
        (benchmarks.gds.enabled, benchmarks.gds.bucket, "write", "benchmarks.gds.bucket"),
    ]
    return {bucket: (access, purpose) for used, bucket, access, purpose in uses if used and workflows.enabled}
