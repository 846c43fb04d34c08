"""Gathers what doctor can read, and says what it could not."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from components.loader import load_platform, read_team_files
from foxcore.errors import InputError, suggest
from foxcore.project import Project
from foxctl.doctor import interruption, rebinding
from foxctl.doctor.backend import backend_mistakes
from foxctl.doctor.case import Case
from foxctl.doctor.draft import Draft
from foxctl.doctor.finding import Finding
from foxctl.live.connection import Connection, open_connection
from foxctl.live.inventory import Inventory
from foxctl.live.scaleway import NO_KEYS
from foxctl.live.state import StackState, read_state
from foxctl.stack_data import read_settings
from foxctl.target import Target, also_takes_sandbox


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    failure: InputError | None = None
    """Why the cluster could not be examined. The backend and the state may still have findings."""
    notes: tuple[str, ...] = ()
    """Which data has no second copy. That is the team's choice, and no finding."""


@also_takes_sandbox
def gather_report(
    project: Project, examine: Callable[[Case], list[Finding]], target: Target, *, leave: Collection[str] = ()
) -> Report:
    platform, report = load_platform(project), Report()
    report.notes = platform.part("backup").notes
    draft = new_draft(project)
    state = _state(project, report, target)
    try:
        with target.connect() as connection:
            cluster = Inventory(connection)
            account = target.account(connection, cluster)
            case = Case(project, platform, draft, cluster, account, state, leave)
            _require_known(leave, case)
            report.findings += examine(case)
    except InputError as error:
        if state:  # An `up` can be interrupted before there is a cluster.
            report.findings += [*interruption.locks(state, draft), *interruption.pending_operations(state, draft)]
        report.failure = error
    else:
        if account is None:
            report.left_out.append(f"empty pools, pools' own settings, snapshots and copying volumes, as {NO_KEYS}.")
    return _with_preamble(report, target)


def gather_lost_claims(project: Project, target: Target) -> Report:
    """For drift: after a refresh Pulumi takes a claim that was made again for the one that it knew."""
    platform, report = load_platform(project), Report()
    state = _state(project, Report(), target)
    try:
        with _connect_to_stack(project, target) as connection:
            cluster = Inventory(connection)
            case = Case(project, platform, new_draft(project), cluster, target.account(connection, cluster), state)
            report.findings += rebinding.lost_claims(case)
    except InputError as error:
        report.failure = error
    return _with_preamble(report, target)


@contextmanager
def _connect_to_stack(project: Project, target: Target) -> Iterator[Connection]:
    """The cluster that Pulumi acts on. A pipeline has no other kubeconfig."""
    output = target.pulumi(project, "stack", "output", "kubeconfig", "--show-secrets")
    if output.exit_code:
        raise InputError("`pulumi stack output kubeconfig` failed.")
    with TemporaryDirectory() as private:
        (file := Path(private, "kubeconfig")).write_text(output.stdout)
        with open_connection([file]) as connection:
            yield connection


def _with_preamble(report: Report, target: Target) -> Report:
    if any(each.commands for each in report.findings):
        first = target.preamble()
        report.findings = [
            replace(each, commands=each.commands and [*first, *each.commands]) for each in report.findings
        ]
    return report


def new_draft(project: Project) -> Draft:
    return Draft(project, read_settings(project.stack_file), read_team_files(project, ()))


def _state(project: Project, report: Report, target: Target) -> StackState | None:
    url, environment = target.backend(project)
    report.findings += backend_mistakes(url, environment) if url else ()
    if url is None:
        reason = "no backend is set. Set PULUMI_BACKEND_URL, or run `pulumi login`"
    elif any(finding.severity == "error" for finding in report.findings):
        reason = "the backend is not set up right"
    elif (state := read_state(url, project, environment)) is not None:
        return state
    else:
        reason = "doctor reads only file:// and s3:// backends"
    report.left_out.append(f"the lock, pending operations and orphans, as {reason}.")
    return None


def _require_known(leave: Collection[str], case: Case) -> None:
    claims = case.cluster.claims
    known = {
        *case.pools,
        *claims,
        *(each.name for each in claims.values()),
        *(node.pool or "" for node in case.cluster.nodes),
    }
    for name in leave:
        if name not in known:
            raise InputError(f"--leave: No pool or claim is named {name!r}. {suggest(name, known)}")
