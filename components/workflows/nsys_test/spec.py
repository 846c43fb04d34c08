"""`nsys-test`: one test of a commit, under Nsight Systems."""

from pathlib import Path

from components.site import Site
from components.workflows.settings import WorkflowSettings
from components.workflows.shared.build import COMMIT_REF, RESOLVED, Build, resolved
from components.workflows.shared.gpu_pools import GpuPools, capability
from components.workflows.shared.gpu_run import GpuRun
from components.workflows.shared.parameters import Parameter, input_ref, parameter_env
from components.workflows.shared.steps import call, in_order, pod_step
from components.workflows.shared.stopping import storing_when_stopped
from components.workflows.shared.template import workflow_template
from foxcore.objects.manifest import Manifest

SCRIPTS = Path(__file__).with_name("scripts")

# They change what is recorded. Those that move the report, end the test or run a command are left out.
_NSYS_OPTIONS = [
    "backtrace",
    "cpuctxsw",
    "cuda-graph-trace",
    "cuda-memory-usage",
    "cuda-um-cpu-page-faults",
    "cuda-um-gpu-page-faults",
    "cudabacktrace",
    "delay",
    "gpu-metrics-devices",
    "gpu-metrics-frequency",
    "gpu-metrics-set",
    "gpuctxsw",
    "osrt-threshold",
    "sample",
    "sampling-period",
    "trace",
]
NSYS_EXTRA_ARGS = Parameter(
    "nsys-extra-args",
    "--trace=cuda,nvtx,osrt",
    f"Options for nsys, each as --name=value, from: {', '.join(_NSYS_OPTIONS)}. CUDA and NVTX are always traced. "
    "The pod is unprivileged, so the gpu-metrics options work only if the node's driver lets every user profile.",
    pattern=f" *(--({'|'.join(_NSYS_OPTIONS)})=[A-Za-z0-9_,:.-]+ *)*",
)


def nsys_test(settings: WorkflowSettings, site: Site) -> Manifest:
    own, origin = settings.nsys_test, site.stack_file.of("workflows", "nsysTest")
    run = GpuRun(settings, own, site)
    pools = GpuPools.like(own.pool, site, origin, run.requests)
    compute_cap = Parameter(
        "cuda-compute-cap",
        capability(pools.default),
        "Follows from gpu-pool, so leave it as it is. A value that contradicts the pool is refused.",
        choices=sorted({capability(pool) for pool in pools.choices}),
    )
    test_name = Parameter(
        "test-name",
        own.test,
        "One test, by its full name or by the last parts of it, such as performance::one_epoch.",
        pattern="[A-Za-z0-9_]+(::[A-Za-z0-9_]+)*",
    )
    parameters = [COMMIT_REF, pools.parameter, compute_cap, test_name, NSYS_EXTRA_ARGS]
    build = Build(settings, site, pools, own.cache_claim, parameters, with_tests=True)
    stem = f"profiles/smoke/{input_ref('short-commit')}/profile-{{{{workflow.name}}}}"
    profile = pod_step(
        "profile",
        pools.placement,
        run.container(SCRIPTS / "nsys-test.sh", parameter_env(pools.parameter, test_name, NSYS_EXTRA_ARGS)),
        minutes=run.minutes,
        inputs=RESOLVED,
        downloads=run.downloads,
        uploads=run.profile_uploads(settings.buckets.results, stem),
    )
    steps = in_order("nsys-run", *build.calls(call("check-data")), call("profile", resolved(*RESOLVED)))
    return workflow_template(
        "nsys-test",
        "Profiles one test of a commit with Nsight Systems.",
        site,
        origin,
        parameters,
        [steps, *build.templates, run.data.check, storing_when_stopped(profile)],
        deadline_hours=own.deadline_hours,
    )
