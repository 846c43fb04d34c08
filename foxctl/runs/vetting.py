"""What can be said against a run with no cluster: its parameters, and the rules on the values given."""

from collections.abc import Iterator
from dataclasses import replace

from components.errors import InputError, suggest
from components.kube.manifest import Json, Manifest
from components.kube.release import Bundle
from components.platform import Platform
from components.rules.check import check
from components.rules.finding import Finding
from foxctl.runs.request import TEMPLATE_KINDS, RunRequest


def templates_of(platform: Platform) -> dict[str, Manifest]:
    return {manifest.name: manifest for manifest in platform.manifests if manifest.kind in TEMPLATE_KINDS}


def unknown_template(name: str, platform: Platform, also: str = "") -> InputError:
    return InputError(f"No template is named {name!r}. {suggest(name, templates_of(platform))}{also}")


def vet(request: RunRequest, platform: Platform) -> list[Finding]:
    """Raises for values that the template does not take. The findings are those that concern this run."""
    try:
        request.refuse_bad_parameters()
        findings = _findings(request, platform)
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(
            f"{request.template.origin.at()}: {request.template} is malformed. Run: foxctl check"
        ) from error
    # A wrong pool is outside its enum too, but the finding says more.
    if not any(finding.is_error for finding in findings):
        request.refuse_values_outside_enums()
    return findings


def _findings(request: RunRequest, platform: Platform) -> list[Finding]:
    others = tuple(each for each in platform.workflows.manifests if each.identity != request.template.identity)
    with_the_run = check(replace(platform, workflows=Bundle((*others, request.pinned()))))
    involved = {str(template) for template in templates_used(request, platform)}
    return [finding for finding in with_the_run if finding.object in involved]


def templates_used(request: RunRequest, platform: Platform) -> list[Manifest]:
    """The template, and those that it refers to."""
    known, used = templates_of(platform), [request.template]
    for template in used:
        for key, reference in mappings_in(template.body):
            if key == "templateRef" and (other := known.get(reference.get("name", ""))) and other not in used:
                used.append(other)
    return used


def mappings_in(value: object, key: str = "") -> Iterator[tuple[str, Json]]:
    """Every mapping at any depth, with the key that holds it or its list."""
    if isinstance(value, dict):
        yield key, value
        for inner_key, inner in value.items():
            yield from mappings_in(inner, inner_key)
    elif isinstance(value, list):
        for item in value:
            yield from mappings_in(item, key)
