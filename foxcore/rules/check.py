"""Runs the rules: on what the stack ships, or on one workflow about to be submitted."""

from collections.abc import Iterable
from dataclasses import replace

from foxcore.design import Design
from foxcore.documents.origin import Location, Origin
from foxcore.objects.manifest import Json, Manifest
from foxcore.objects.secret_words import hidden
from foxcore.parts.bundle import Check
from foxcore.rules.accept.checks import ACCEPT_CHECKS
from foxcore.rules.admit.checks import ADMIT_CHECKS, POLICY_CHECKS
from foxcore.rules.argo.checks import ARGO_CHECKS
from foxcore.rules.finding import Finding
from foxcore.rules.place.awake import costly_pools_can_empty
from foxcore.rules.place.capacity import pools_keep_to_the_quota
from foxcore.rules.place.checks import PLACE_CHECKS
from foxcore.rules.reach.checks import REACH_POD_CHECKS, REACH_STACK_CHECKS
from foxcore.rules.start.checks import START_CHECKS
from foxcore.rules.start.references import references_of
from foxcore.rules.survey import Survey
from foxcore.rules.text import parameters_stay_text, passwords_stay_out
from foxcore.rules.unknowns import charts_are_read, workloads_are_understood
from foxcore.rules.waivers import apply_waivers, unused_waivers

POD_CHECKS: tuple[Check, ...] = (
    *ADMIT_CHECKS,
    *PLACE_CHECKS,
    *START_CHECKS,
    *ARGO_CHECKS,
    *REACH_POD_CHECKS,
    workloads_are_understood,
)
"""Those that hold for one submitted workflow too."""
STACK_CHECKS: tuple[Check, ...] = (
    *POD_CHECKS,
    *ACCEPT_CHECKS,
    *REACH_STACK_CHECKS,
    *POLICY_CHECKS,
    pools_keep_to_the_quota,
    costly_pools_can_empty,
    charts_are_read,
    parameters_stay_text,
    passwords_stay_out,
)


def check(platform: Design, survey: Survey | None = None) -> list[Finding]:
    """The findings that no waiver accepts, errors first. Pass the platform's survey if it has been made already."""
    return unwaived(all_findings(survey or Survey(platform)), platform)


def all_findings(survey: Survey) -> list[Finding]:
    return _run(STACK_CHECKS, survey)


def unwaived(found: list[Finding], platform: Design) -> list[Finding]:
    waivers = platform.waivers
    left = [*apply_waivers(found, waivers), *unused_waivers(found, waivers, platform.stack_file)]
    return _sorted(replace(each, severity="error") if platform.strict else each for each in left)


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


def _survey_of(platform: Design, workflow: Json) -> Survey:
    return Survey(platform, only=[Manifest(workflow, Origin("the submitted workflow"))])


def _run(checks: Iterable[Check], survey: Survey) -> list[Finding]:
    """A cause that many pods share, such as a workflow's selector, is reported once, as an error if it is one."""
    once: dict[tuple[str, Location, str, str], Finding] = {}
    of_parts = [rule for part in survey.platform.parts for rule in part.checks]
    for finding in (finding for rule in (*checks, *of_parts) for finding in rule(survey)):
        once.setdefault((finding.rule, finding.location, finding.object, finding.subject), finding)
    explains = {at: explain for part in survey.platform.parts for at, explain in part.explains.items()}
    once |= {cause: explains[each.location](each) for cause, each in once.items() if each.location in explains}
    errors = {cause[1:] for cause, finding in once.items() if finding.is_error and finding.subject}
    found = [finding for cause, finding in once.items() if finding.is_error or cause[1:] not in errors]
    secrets = {secret for finding in found for secret in finding.secrets}
    return [_without(secrets, finding) for finding in found] if secrets else found


def _without(secrets: set[str], finding: Finding) -> Finding:
    subject, message, fix = hidden([finding.subject, finding.message, finding.fix], secrets)
    return replace(finding, subject=subject, message=message, fix=fix)


def _sorted(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (not finding.is_error, finding.location))
