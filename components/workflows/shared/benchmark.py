"""What the two benchmarks share."""

from components.site import Site
from components.workflows.shared.steps import OUT
from components.workflows.shared.store import upload
from foxcore.objects.manifest import Json

COUNT_PATTERN = "[1-9][0-9]{0,5}"


def results_key(template: str) -> str:
    return f"benchmarks/{template}/{{{{workflow.name}}}}"


def results(site: Site, bucket: str, template: str) -> Json:
    """Stores all that a step leaves in `OUT`."""
    return upload(site.store, "results", OUT.path, bucket, results_key(template))
