"""What can be said against a run with no cluster: its parameters, and the rules on the values given."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import typer

from components.platform import Platform
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Manifest
from foxcore.rules.check import check_submission
from foxctl.console import EXIT_NO, progress
from foxctl.runs.request import TEMPLATE_KINDS, RunRequest


def templates_of(platform: Platform) -> dict[str, Manifest]:
    return {manifest.name: manifest for manifest in platform.manifests if manifest.kind in TEMPLATE_KINDS}


def with_template(platform: Platform, template: Manifest) -> Platform:
    old = platform.workflows
    new = replace(old, manifests=(*(each for each in old.manifests if each.identity != template.identity), template))
    return replace(platform, parts=tuple(new if part is old else part for part in platform.parts))


def unknown_template(name: str, platform: Platform) -> str:
    return f"No template is named {name!r}. {suggest(name, templates_of(platform))}"


@contextmanager
def well_formed(template: Manifest) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, re.error) as error:
        raise InputError(f"{template.origin.at()}: The parameters of {template} are malformed: {error}") from error


def vetted(template: Manifest, values: Mapping[str, str], platform: Platform) -> RunRequest:
    """Prints the findings, and ends the command if one is an error."""
    request = RunRequest(template, values, platform.default_namespace)
    with well_formed(template):
        request.refuse_bad_parameters()
        request = request.with_env_files_parsed()
    findings = check_submission(with_template(platform, template), request.workflow())
    for finding in findings:
        progress(str(finding))
    if any(finding.is_error for finding in findings):
        progress(f"{template.name} cannot run with these values, and was not submitted.")
        raise typer.Exit(EXIT_NO)
    # Last, because a wrong pool is outside its enum too, and the finding says more.
    request.refuse_values_outside_enums()
    return request
