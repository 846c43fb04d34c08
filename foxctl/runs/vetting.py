"""What can be said against a run with no cluster: its parameters, and the rules on the values given."""

import re
from dataclasses import replace

from components.errors import InputError, suggest
from components.kube.manifest import Manifest
from components.kube.release import Bundle
from components.platform import Platform
from components.rules.check import check_submission
from components.rules.finding import Finding
from foxctl.runs.request import TEMPLATE_KINDS, RunRequest


def templates_of(platform: Platform) -> dict[str, Manifest]:
    return {manifest.name: manifest for manifest in platform.manifests if manifest.kind in TEMPLATE_KINDS}


def with_template(platform: Platform, template: Manifest) -> Platform:
    others = (manifest for manifest in platform.workflows.manifests if manifest.identity != template.identity)
    return replace(platform, workflows=Bundle((*others, template)))


def unknown_template(name: str, platform: Platform) -> str:
    return f"No template is named {name!r}. {suggest(name, templates_of(platform))}"


def vet(request: RunRequest, platform: Platform) -> list[Finding]:
    """Raises for values that the template does not take."""
    try:
        request.refuse_bad_parameters()
    except (AttributeError, KeyError, TypeError, re.error) as error:
        place = request.template.origin.at()
        raise InputError(f"{place}: The parameters of {request.template} are malformed: {error}") from error
    findings = check_submission(platform, request.workflow())
    # A wrong pool is outside its enum too, but the finding says more.
    if not any(finding.is_error for finding in findings):
        request.refuse_values_outside_enums()
    return findings
