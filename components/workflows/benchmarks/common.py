"""What the two benchmarks share."""

from pathlib import Path

from components.kube.manifest import Json
from components.site import Site
from components.workflows.steps import OUT
from components.workflows.store import upload

SCRIPTS = Path(__file__).with_name("scripts")
COUNT_PATTERN = "[1-9][0-9]{0,5}"


def results_key(template: str) -> str:
    return f"benchmarks/{template}/{{{{workflow.name}}}}"


def results(site: Site, bucket: str, template: str) -> Json:
    """Stores all that a step leaves in `OUT`."""
    return upload(site.store, "results", OUT.path, bucket, results_key(template))
