"""`load-data`: fills a claim from the data bucket."""

from pathlib import Path

from components.site import Site
from components.workflows.settings import WorkflowSettings
from components.workflows.shared.data import DATA_PATH
from components.workflows.shared.parameters import Parameter, parameter_env
from components.workflows.shared.settings import PATH_PATTERN
from components.workflows.shared.steps import Container, claim_mount, pod_step
from components.workflows.shared.store import client_env
from components.workflows.shared.template import workflow_template
from foxcore.objects.manifest import Manifest

SCRIPTS = Path(__file__).with_name("scripts")


def load_data(settings: WorkflowSettings, site: Site) -> Manifest:
    own, bucket = settings.load_data, settings.buckets.data
    claim = Parameter("claim", own.claims[0], f"The volume to fill: {', '.join(own.claims)}.", choices=own.claims)
    prefix = Parameter(
        "prefix",
        "",
        f"The directory of {bucket} to copy, to the same path in the volume; empty for the whole bucket.",
        pattern=f"({PATH_PATTERN}/?)?",
    )
    env = {**parameter_env(claim, prefix), "CLAIMS": " ".join(own.claims), "BUCKET": bucket, "DATA_DIR": DATA_PATH}
    main = Container(
        site.store.image,
        SCRIPTS / "load-data.sh",
        {**env, **client_env(site.store)},
        [claim_mount("data", DATA_PATH, claim.ref)],
        {"requests": {"cpu": "500m", "memory": "512Mi"}},
    )
    return workflow_template(
        "load-data",
        "Copies training data from its bucket to a volume.",
        site,
        site.stack_file.of("workflows", "loadData"),
        [claim, prefix],
        [pod_step("load-data", site.pools[settings.utility_pool].placement, main, minutes=own.timeout_minutes)],
        deadline_hours=own.deadline_hours,
    )
