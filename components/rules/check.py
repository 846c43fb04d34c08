"""Runs the rules: on what the stack ships, on one workflow about to be submitted, or on what escaped the stack."""

from collections.abc import Callable, Iterable

from components.kube.argo.library import ARGO_KINDS
from components.kube.field import Field
from components.kube.manifest import Json, Manifest
from components.kube.origin import Location, Origin
from components.kube.workload import kind_of, read_workload
from components.platform import Platform
from components.rules import capacity, containers, references, runners, scheduling, sharing, spelling, text
from components.rules import catalog as rules
from components.rules.finding import Finding
from components.rules.survey import Survey
from components.rules.waivers import apply_waivers, unused_waivers

_Check = Callable[[Survey], Iterable[Finding]]
POD_CHECKS: tuple[_Check, ...] = (
    scheduling.pods_have_a_node,
    capacity.pools_hold_their_pods,
    sharing.claims_are_shared_safely,
    references.references_resolve,
    references.claims_have_a_zone,
    containers.images_can_be_pulled,
    containers.resources_are_valid,
    containers.workloads_are_understood,
)
STACK_CHECKS: tuple[_Check, ...] = (
    *POD_CHECKS,
    capacity.pools_keep_to_the_quota,
    runners.runner_keys_take_effect,
    runners.jobs_stay_in_bounds,
    spelling.keys_are_well_formed,
    spelling.pods_are_not_hidden,
    text.parameters_stay_text,
    text.passwords_stay_out,
)


def check(platform: Platform, survey: Survey | None = None) -> list[Finding]:
    """The findings that no waiver accepts, errors first. Pass the platform's survey if it has been made already."""
    found = _run(STACK_CHECKS, survey or Survey(platform))
    waivers = platform.settings.waivers
    return _sorted([*apply_waivers(found, waivers), *unused_waivers(found, waivers, platform.stack_file)])


def check_submission(platform: Platform, workflow: Json) -> list[Finding]:
    """The findings for one Workflow, whose parameters have the values that it will run with."""
    found = _run(POD_CHECKS, _survey_of(platform, workflow))
    return _sorted(apply_waivers(found, platform.settings.waivers))


def secrets_needed(platform: Platform, workflow: Json) -> dict[str, set[str]]:
    """The Secrets that the Workflow's pods need in its namespace, each with the keys that they require."""
    needed: dict[str, set[str]] = {}
    for _, reference in references.references_of(_survey_of(platform, workflow)):
        if reference.kind == "Secret":
            needed.setdefault(reference.name.text, set()).update([reference.key] if reference.key else [])
    return needed


def escaped_workloads(platform: Platform, registered: Iterable[tuple[str, Json, Location]]) -> list[Finding]:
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
            found.append(rules.UNCHECKED_WORKLOAD.about(f"{kind}/{name}", location, "", message, fix))
    return apply_waivers(found, platform.settings.waivers)


def _survey_of(platform: Platform, workflow: Json) -> Survey:
    return Survey(platform, only=[Manifest(workflow, Origin("the submitted workflow"))])


def _run(checks: Iterable[_Check], survey: Survey) -> list[Finding]:
    """A cause that many pods share, such as a workflow's selector, is reported once."""
    once: dict[object, Finding] = {}
    for finding in (finding for rule in checks for finding in rule(survey)):
        once.setdefault((finding.rule, finding.location, finding.object, finding.subject), finding)
    return list(once.values())


def _sorted(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (not finding.is_error, finding.location))
