"""The offline preview, for people and as JSON."""

from components.kube.manifest import Json
from foxctl.preview.offline import Preview


def preview_json(preview: Preview) -> Json:
    return {
        "findings": [finding.to_json() for finding in preview.findings],
        "resources": [resource.to_json() for resource in preview.resources],
    }


def print_preview(preview: Preview, stack: str) -> None:
    for resource in preview.resources:
        print(resource.urn)
    for finding in preview.findings:
        print(finding)
