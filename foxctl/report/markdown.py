"""The report: a first screen, and the detail folded beneath. Any text that is not our own goes through `code`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from foxcore.objects.manifest import Json
from foxcore.rules.finding import listing
from foxctl.report.cost_section import cost_changes, cost_entries, cost_in_brief
from foxctl.report.review import Review
from foxctl.report.risks import Risk
from foxctl.report.summary import MOST_LINES, VERBS, change_line, edit_line, what_changes
from foxctl.report.text import Section, fitted
from foxctl.words import code, counted

MOST_FIELDS = 25
_MOST_NAMES = 10
_TO_HEED = ("risk", "restart")


def markdown(review: Review, most_bytes: int = sys.maxsize) -> str:
    costs = list(cost_changes(review.base_cost, review.cost))
    news = review.changes or review.edits or review.caveats or costs or any(map(review.is_new, review.findings))
    if review.passes and not news:
        standing = f" {counted(len(review.findings), 'warning')} as before." if review.findings else ""
        return f"**No change** to {code(review.stack)}.{standing} {_basis(review)}\n"

    findings: dict[bool, list[str]] = {True: [], False: []}
    for each in sorted(review.findings, key=lambda each: each["severity"] != "error"):
        is_old = each["severity"] != "error" and review.base_findings is not None and not review.is_new(each)
        findings[is_old].append(_finding(each, review))
    at_risk, restarts = ([risk for risk in review.risks if risk.topic == topic] for topic in _TO_HEED)
    weakened = [f"- {code(edit.setting.path)}: {edit.risk}" for edit in review.edits if edit.risk]
    diffs = [
        change_line(change, review, MOST_FIELDS, with_lines=True)
        for change in sorted(review.changes, key=lambda change: (change.op != "update", change.name))
    ]
    picture = [f"```mermaid\n{review.picture}\n```"] if review.picture else []
    sections = [
        Section(f"## {_verdict(review)}", [_summary(review), *(f"\n{caveat}" for caveat in review.caveats)], rank=0),
        Section("### Errors", [f"- {code(error)}" for error in review.errors], rank=2),
        Section("### Changes", list(what_changes(review)), rank=3),
        Section("### At risk", [*weakened, *_risks(at_risk, review)], rank=1),
        Section("", list(_how_to_acknowledge(review)), rank=2),
        Section("### Restarts", list(_risks(restarts, review)), rank=3),
        Section("### Cost", costs, rank=3),
        Section("### Findings", findings[False], rank=4),
        Section("### Pulumi's warnings", [f"- {code(warning)}" for warning in review.warnings], rank=6),
        Section("", [_basis(review)], rank=0),
        Section("More settings", [edit_line(edit, review) for edit in review.edits[MOST_LINES:]], 5, folded=True),
        Section("Resource diffs", diffs, rank=6, folded=True),
        Section(f"{counted(len(findings[True]), 'warning')} as before", findings[True], rank=6, folded=True),
        Section("The month's totals", list(cost_entries(review.base_cost, review.cost)), rank=5, folded=True),
        Section("Pools, workloads and volumes by zone", picture, rank=7, folded=True),
    ]
    return fitted(sections, most_bytes)


def _verdict(review: Review) -> str:
    if review.error_findings:
        return f"Blocked: the checks found {counted(len(review.error_findings), 'error')}"
    if review.refused:
        return f"Blocked: {counted(len(review.refused), 'change')} would be refused"
    if review.errors:
        return "Blocked: the preview failed"
    if review.unacknowledged:
        return f"Blocked: {counted(len(review.unacknowledged), 'destructive change')} to acknowledge"
    if review.destructive:
        return f"Ready, with {counted(len(review.destructive), 'destructive change')} acknowledged"
    heed = Counter(
        f"{'possible ' * risk.change.is_uncertain}{risk.topic}" for risk in review.risks if risk.topic in _TO_HEED
    )
    heed += Counter(["risk" for edit in review.edits if edit.risk])
    heed += Counter(["new warning" for finding in review.findings if review.is_new(finding)])
    but = f", but note {listing(counted(count, noun) for noun, count in sorted(heed.items()))}" if heed else ""
    return f"Ready: {'nothing is destroyed' if review.changes else 'no resource changes'}{but}"


def _summary(review: Review) -> str:
    verbs = Counter("run again" if change.runs_again else VERBS[change.op] for change in review.changes)
    counts = ", ".join(f"{verbs[verb]} to {verb}" for verb in (*VERBS.values(), "run again") if verbs[verb])
    if review.error_findings and not counts:
        counts = "an error stops the program before it changes anything"
    elif review.errors:
        counts = (
            f"{counts or 'nothing found'}. The preview failed, so there may be more" if review.live else "not previewed"
        )
    elif any(change.is_uncertain for change in review.changes):
        counts = f"at most {counts}"
    cost = cost_in_brief(review.base_cost, review.cost)
    return f"Stack {code(review.stack)}: {counts or 'nothing to deploy'}. {cost}".strip()


def _basis(review: Review) -> str:
    commit = f"For commit {code(review.commit[:8])}. " if review.commit else ""
    if review.live:
        return f"*{commit}From `pulumi preview`, against the stack's state.*"
    compared = f"Compared offline with {code(review.base_commit[:8])}. " if review.base_commit else ""
    return f"*{commit}{compared}This has not seen the live state.*"


def _risks(risks: Iterable[Risk], review: Review) -> Iterator[str]:
    """Resources with the same fate share a line."""
    alike: dict[tuple[str, str], list[str]] = {}
    for risk in risks:
        change, verb, rest = risk.change, "", ":"
        if risk.level != "caution":
            status = "refused" if risk.level == "refused" else "acknowledged" if review.is_acknowledged(risk) else ""
            because = f", because of {', '.join(map(code, change.replaced_by))}" if change.replaced_by else ""
            verb = "" if change.runs_again else f"**{VERBS[change.op].capitalize()}** "
            rest = f"{because * bool(verb)}{status and f' (**{status}**)'}{'.' if verb else ':'}"
        doubt = ", if the secret's value is new" if change.is_uncertain else ""
        alike.setdefault((verb, f"{doubt}{rest} {risk.text}"), []).append(code(change.name))
    return (f"- {verb}{listing(names, most=_MOST_NAMES)}{rest}" for (verb, rest), names in alike.items())


def _how_to_acknowledge(review: Review) -> Iterator[str]:
    if review.unacknowledged:
        names = ", ".join(dict.fromkeys(risk.change.name for risk in review.unacknowledged))
        yield (
            "If that is meant, put this line at the top of the merge request's description and run a new pipeline, "
            f"or pass each name to `--acknowledge`:\n\n{code(f'Acknowledge: {names}')}"
        )
    if review.idle_acknowledgements and not review.errors and not review.error_findings:
        names = ", ".join(review.idle_acknowledgements)
        yield f"\nAcknowledged, but no destructive change has this name: {code(names)}"


def _finding(finding: Json, review: Review) -> str:
    severity = "Error" if finding["severity"] == "error" else "New warning" if review.is_new(finding) else "Warning"
    place = f"{finding['file']}:{finding['line']}"
    return (
        f"- **{severity}** {code(finding['rule'])} at {code(place)}\n"
        f"  - {code(finding['message'])}\n  - Fix: {code(finding['fix'])}"
    )
