"""The report. Any text that is not our own goes through `code`."""

import sys
from collections import defaultdict
from collections.abc import Iterator

from foxcore.objects.manifest import Json
from foxctl.report.change import Change, FieldChange
from foxctl.report.cost_section import cost_entries, cost_in_brief
from foxctl.report.review import Review
from foxctl.report.risks import Risk
from foxctl.report.text import Section, code, counted, fitted

MOST_FIELDS = 25
_VERBS = {
    "create": "create",
    "import": "adopt",
    "update": "update",
    "replace": "replace",
    "delete": "delete",
    "same": "keep",
}


def markdown(review: Review, most_bytes: int = sys.maxsize) -> str:
    if _is_uneventful(review):
        standing = f" {counted(len(review.findings), 'warning')} as before." if review.findings else ""
        return f"**No change** to {code(review.stack)}.{standing} {_basis(review)}\n"

    serious = [*review.refused, *review.destructive]
    cautions = defaultdict(list)
    for risk in review.risks:
        if risk.level == "caution":
            cautions[risk.change.urn].append(risk.text)
    at_risk = {risk.change.urn for risk in serious}
    others = sorted(
        (change for change in review.changes if change.urn not in at_risk),
        key=lambda change: (change.urn not in cautions, change.op != "update", change.name),
    )
    findings = sorted(review.findings, key=lambda each: (each["severity"] != "error", not review.is_new(each)))
    picture = (
        "<details><summary>Pools, workloads and volumes by zone</summary>\n\n"
        f"```mermaid\n{review.picture}\n```\n\n</details>"
    )

    def sections(with_fields: bool) -> list[Section]:
        return [
            Section(f"## {_verdict(review)}", [_summary(review)], rank=0),
            Section("### At risk", [_risk(risk, review, with_fields) for risk in serious], rank=1),
            Section("", list(_how_to_acknowledge(review)), rank=2),
            Section("### Errors", [f"- {code(error)}" for error in review.errors], rank=2),
            Section("### Changes", [_change(change, cautions.get(change.urn, [])) for change in others], rank=5),
            Section("### Findings", [_finding(finding, review) for finding in findings], rank=4),
            Section("### Pulumi's warnings", [f"- {code(warning)}" for warning in review.warnings], rank=6),
            Section("### Cost", list(cost_entries(review.base_cost, review.cost)), rank=3),
            Section("", [picture] if review.picture else [], rank=7),
        ]

    whole = fitted(sections(with_fields=True), sys.maxsize)
    return whole if len(whole.encode()) <= most_bytes else fitted(sections(with_fields=False), most_bytes)


def _is_uneventful(review: Review) -> bool:
    news = review.changes or review.caveats or any(map(review.is_new, review.findings))
    return review.passes and not news and (review.base_cost is None or review.base_cost == review.cost)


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
    return "Ready: nothing is destroyed" if review.changes else "Ready: no resource changes"


def _summary(review: Review) -> str:
    counts = ", ".join(f"{review.counts[op]} to {verb}" for op, verb in _VERBS.items() if review.counts[op])
    if review.error_findings and not counts:
        counts = "an error stops the program before it changes anything"
    elif review.errors:
        counts = (
            f"{counts or 'nothing found'}. The preview failed, so there may be more" if review.live else "not previewed"
        )
    cost = cost_in_brief(review.base_cost, review.cost)
    return f"Stack {code(review.stack)}: {counts or 'nothing to deploy'}. {cost}".strip() + f"\n\n{_basis(review)}"


def _basis(review: Review) -> str:
    commit = f"For commit {code(review.commit[:8])}. " if review.commit else ""
    if review.live:
        return f"*{commit}From `pulumi preview`, against the stack's state.*"
    compared = f"Compared offline with {code(review.base_commit[:8])}. " if review.base_commit else ""
    return " ".join([f"*{commit}{compared}This has not seen the live state.*", *review.caveats])


def _risk(risk: Risk, review: Review, with_fields: bool) -> str:
    change = risk.change
    status = "refused" if risk.level == "refused" else "acknowledged" if review.is_acknowledged(risk) else ""
    because = f", because of {', '.join(map(code, change.replaced_by))}" if change.replaced_by else ""
    title = f"- **{_VERBS[change.op].capitalize()}** {code(change.name)}{because}{status and f' (**{status}**)'}."
    return "\n".join([f"{title} {risk.text}", *(_fields(change) if with_fields else [])])


def _how_to_acknowledge(review: Review) -> Iterator[str]:
    if review.unacknowledged:
        names = ", ".join(risk.change.name for risk in review.unacknowledged)
        yield (
            "If that is meant, put this line at the top of the merge request's description and run a new pipeline, "
            f"or pass each name to `--acknowledge`:\n\n{code(f'Acknowledge: {names}')}"
        )
    if review.idle_acknowledgements and not review.errors and not review.error_findings:
        names = ", ".join(review.idle_acknowledgements)
        yield f"\nAcknowledged, but no destructive change has this name: {code(names)}"


def _change(change: Change, cautions: list[str]) -> str:
    title = f"- **{_VERBS[change.op].capitalize()}** {code(change.name)}"
    if change.old and change.new and change.new.protect and not change.old.protect:
        cautions = [*cautions, "It is now protected."]
    return "\n".join([f"{title}. {' '.join(cautions)}" if cautions else title, *_fields(change)])


def _fields(change: Change) -> Iterator[str]:
    for field in change.fields[:MOST_FIELDS]:
        yield f"  - {code(field.path)}{_values(field)}"
        yield from (f"    - {code(line)}" for line in field.lines)
    if len(change.fields) > MOST_FIELDS:
        yield f"  - and {counted(len(change.fields) - MOST_FIELDS, 'more field')}"


def _values(field: FieldChange) -> str:
    if field.old is not None and field.new is not None:
        return f": {code(field.old)} → {code(field.new)}"
    if field.new is not None:
        return f" {field.what}{' to' if field.what == 'changed' else ':'} {code(field.new)}"
    return f" {field.what}" + ("" if field.old is None else f", was {code(field.old)}")


def _finding(finding: Json, review: Review) -> str:
    severity = "Error" if finding["severity"] == "error" else "New warning" if review.is_new(finding) else "Warning"
    place = f"{finding['file']}:{finding['line']}"
    return (
        f"- **{severity}** {code(finding['rule'])} at {code(place)}\n"
        f"  - {code(finding['message'])}\n  - Fix: {code(finding['fix'])}"
    )
