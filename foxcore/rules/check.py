"""Runs the rules: on what the stack ships, on one workflow about to be submitted, or on what escaped the stack."""

from collections.abc import Iterable

from foxcore.argo.library import ARGO_KINDS
from foxcore.design import Design
from foxcore.documents.origin import Location, Origin
from foxcore.objects.field import Field
from foxcore.objects.manifest import Json, Manifest
from foxcore.parts.bundle import Check
from foxcore.pods.workload import kind_of, read_workload
from foxcore.rules.accept.checks import ACCEPT_CHECKS
from foxcore.rules.argo.checks import ARGO_CHECKS
from foxcore.rules.finding import Finding
from foxcore.rules.place.capacity import pools_keep_to_the_quota
from foxcore.rules.place.checks import PLACE_CHECKS
from foxcore.rules.start.checks import START_CHECKS
from foxcore.rules.start.references import references_of
from foxcore.rules.survey import Survey
from foxcore.rules.text import parameters_stay_text, passwords_stay_out
from foxcore.rules.unknowns import UNCHECKED_WORKLOAD, charts_are_read, workloads_are_understood
from foxcore.rules.waivers import apply_waivers, unused_waivers

POD_CHECKS: tuple[Check, ...] = (*PLACE_CHECKS, *START_CHECKS, *ARGO_CHECKS, workloads_are_understood)
"""Those that hold for one submitted workflow too."""
STACK_CHECKS: tuple[Check, ...] = (
    *POD_CHECKS,
    *ACCEPT_CHECKS,
    pools_keep_to_the_quota,
    charts_are_read,
    parameters_stay_text,
    passwords_stay_out,
)


def check(platform: Design, survey: Survey | None = None) -> list[Finding]:
    """The findings that no waiver accepts, errors first. Pass the platform's survey if it has been made already."""
    found = _run(STACK_CHECKS, survey or Survey(platform))
    waivers = platform.waivers
    return _sorted([*apply_waivers(found, waivers), *unused_waivers(found, waivers, platform.stack_file)])


def check_submission(platform: Design, workflow: Json) -> list[Finding]:
    """The findings for one Workflow, whose parameters have the values that it will run with."""
    found = _run(POD_CHECKS, _survey_of(platform, workflow))
    return _sorted(apply_waivers(found, platform.waivers))


def secrets_needed(platform: Design, workflow: Json) -> dict[str, set[str]]:
    """The Secrets that the Workflow's pods need in its namespace, each with the keys that they require."""
    needed: dict[str, set[str]] = {}
    for _, reference in references_of(_survey_of(platform, workflow)):
        if reference.kind == "Secret":
            needed.setdefault(reference.name.text, set()).update([reference.key] if reference.key else [])
    return needed


def escaped_workloads(platform: Design, registered: Iterable[tuple[str, Json, Location]]) -> list[Finding]:
    """Warns of the workloads among the program's resources, each given as (name, body, where), that `check` never saw.

    A Helm release's body is `{"kind": "Release", "metadata": {"name": ...}}`.
    """
    checked = {(manifest.kind, manifest.body["metadata"].get("name")) for manifest in platform.manifests}
    checked |= {("Release", release.name) for release in platform.releases}
    found = []
    for name, plain, location in registered:
        body = Field.unplaced(plain)
        kind = body["kind"].text
        makes_pods = kind_of(body) in (*ARGO_KINDS, "Release", "Chart") or read_workload(body, "") is not None
        if makes_pods and (kind, body["metadata"]["name"].value) not in checked:
            message = f"The program declares {kind}/{name} itself, so the rules have not checked its pods."
            fix = "Write it as YAML in manifests/, where it is checked and deployed with the rest."
            found.append(UNCHECKED_WORKLOAD.about(f"{kind}/{name}", location, "", message, fix))
    return apply_waivers(found, platform.waivers)


def _survey_of(platform: Design, workflow: Json) -> Survey:
    return Survey(platform, only=[Manifest(workflow, Origin("the submitted workflow"))])


def _run(checks: Iterable[Check], survey: Survey) -> list[Finding]:
    """A cause that many pods share, such as a workflow's selector, is reported once, as an error if it is one."""
    once: dict[tuple[str, Location, str, str], Finding] = {}
    of_parts = [rule for part in survey.platform.parts for rule in part.checks]
    for finding in (finding for rule in (*checks, *of_parts) for finding in rule(survey)):
        once.setdefault((finding.rule, finding.location, finding.object, finding.subject), finding)
    errors = {cause[1:] for cause, finding in once.items() if finding.is_error and finding.subject}
    return [finding for cause, finding in once.items() if finding.is_error or cause[1:] not in errors]


def _sorted(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (not finding.is_error, finding.location))
