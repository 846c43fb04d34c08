"""`ensure-binary`: the steps that build a commit, and nothing after them."""

from components.site import Site
from components.workflows.ensure_binary.reusable import reusable_steps
from components.workflows.settings import WorkflowSettings
from components.workflows.shared.build import COMMIT_REF, FEATURES, Build
from components.workflows.shared.gpu_pools import GpuPools
from components.workflows.shared.steps import in_order
from components.workflows.shared.template import workflow_template
from foxcore.objects.manifest import Manifest


def ensure_binary(settings: WorkflowSettings, site: Site) -> Manifest:
    own, origin = settings.ensure_binary, site.stack_file.of("workflows", "ensureBinary")
    pools = GpuPools.like(own.pool, site, origin)
    build = Build(settings, site, pools, own.cache_claim, [COMMIT_REF, pools.parameter, FEATURES])
    return workflow_template(
        "ensure-binary",
        "Builds the training binary of a commit, unless it is kept already.",
        site,
        origin,
        build.parameters,
        [in_order("ensure-binary", *build.calls()), *build.templates, *reusable_steps(build)],
        deadline_hours=own.deadline_hours,
    )
