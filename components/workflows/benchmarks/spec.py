"""The benchmarks that the stack ships. They are workflows, so they go when workflows are switched off."""

from components.kube.manifest import Manifest
from components.settings.benchmarks import BenchmarkSettings
from components.settings.workflows import WorkflowSettings
from components.site import Site
from components.workflows.benchmarks.gds import describe_gds
from components.workflows.benchmarks.nccl import describe_nccl


def describe_benchmarks(settings: BenchmarkSettings, workflows: WorkflowSettings, site: Site) -> list[Manifest]:
    if not workflows.enabled:
        return []
    benchmarks = [(settings.nccl, describe_nccl), (settings.gds, describe_gds)]
    return [each for own, describe in benchmarks if own.enabled for each in describe(settings, workflows, site)]


def benchmark_notes(settings: BenchmarkSettings, workflows: WorkflowSettings, site: Site) -> list[str]:
    """What a run needs that no check of the stack can see."""
    nccl = settings.nccl
    if not (workflows.enabled and nccl.enabled and nccl.nodes > 1):
        return []
    operators = "the MPI operator, Kueue" if nccl.kueue.enabled else "the MPI operator"
    node_type = site.pools[nccl.pool].node_type.name
    return [f"nccl-test needs {operators} and a Scaleway quota of {nccl.nodes} {node_type} nodes."]
