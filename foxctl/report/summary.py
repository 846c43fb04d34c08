"""The report's list of what changes: settings first, then the resources that no setting accounts for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from foxcore.rules.finding import listing
from foxctl.report.change import Change, FieldChange
from foxctl.report.cost_section import cost_of_item
from foxctl.report.edits import Edit
from foxctl.report.review import Review
from foxctl.words import code, counted

MOST_LINES = 12
"""Of settings, and of resources. The rest are only named."""
_MOST_NAMED = 30
_MOST_WITH_FIELDS = 4
_FIELDS_IN_BRIEF = 3
VERBS = {
    "create": "create",
    "import": "adopt",
    "update": "update",
    "replace": "replace",
    "delete": "delete",
    "same": "keep",
}


def what_changes(review: Review) -> Iterator[str]:
    serious = {risk.change.urn for risk in (*review.refused, *review.destructive)}
    explained = [change for change in review.changes if change.urn in review.explained and change.urn not in serious]
    others = sorted(
        (
            each
            for each in review.changes
            if each.urn not in review.explained and (each.fields or each.urn not in serious)
        ),
        key=lambda change: (change.urn not in review.files, change.op != "create", change.name),
    )
    yield from (edit_line(edit, review) for edit in review.edits[:MOST_LINES])
    yield from _named("Also", [edit.setting.path for edit in review.edits[MOST_LINES:]], _MOST_NAMED)
    yield from _named("The program's code:", review.changed_code if others else [], 4)
    for position, change in enumerate(others[:MOST_LINES]):
        has_room = position < _MOST_WITH_FIELDS
        yield change_line(
            change if has_room else replace(change, fields=()), review, _FIELDS_IN_BRIEF, with_lines=False
        )
    yield from _named("Also", [change.name for change in others[MOST_LINES:]], _MOST_NAMED)
    yield from (f"- {code(risk.change.name)}: {risk.text}" for risk in review.risks if risk.topic == "note")
    if names := [code(change.name) for change in sorted(explained, key=lambda each: each.op != "create")]:
        yield f"\nThat reaches {listing(names, most=4)}."


def _named(start: str, names: Sequence[str], most: int) -> Iterator[str]:
    if names:
        yield f"- {start} {listing(map(code, names), most=most)}"


def edit_line(edit: Edit, review: Review) -> str:
    setting = edit.setting
    if edit.noun == "secret" and setting.what == "changed":
        return f"- The secret {code(edit.name)} has a new value, or is only encrypted anew."
    if edit.noun:
        title = f"**{'New' if setting.what == 'added' else 'Removed'} {edit.noun}** {code(edit.name)}"
    else:
        title = f"{code(setting.path)}{_values(setting)}"
    if edit.content:
        title += ": " + ", ".join(code(f"{each.path}: {each.new or '…'}") for each in edit.content)
    cost = cost_of_item(f"{edit.noun} {edit.name}", review.base_cost, review.cost)
    remarks = " ".join(filter(None, [cost, edit.meaning and f"*{edit.meaning}*"]))
    lines = (f"  - {code(line)}" for line in setting.lines)
    return "\n".join([f"- {title}. {remarks}" if remarks else f"- {title}", *lines])


def change_line(change: Change, review: Review, most_fields: int, *, with_lines: bool) -> str:
    title = f"- **{VERBS[change.op].capitalize()}** {code(change.name)}"
    if file := review.files.get(change.urn):
        title += f" in {code(file)}"
    remarks = [review.details[change.urn]] if change.urn in review.details else []
    if change.old and change.new and change.new.protect and not change.old.protect:
        remarks.append("It is now protected.")
    lines = [f"{title}. {' '.join(remarks)}" if remarks else title]
    for field in change.fields[:most_fields]:
        lines.append(f"  - {code(field.path)}{_values(field)}")
        lines += [f"    - {code(line)}" for line in field.lines if with_lines]
    if len(change.fields) > most_fields:
        lines.append(f"  - and {counted(len(change.fields) - most_fields, 'more field')}")
    return "\n".join(lines)


def _values(field: FieldChange) -> str:
    if field.old is not None and field.new is not None:
        return f": {code(field.old)} → {code(field.new)}"
    if field.new is not None:
        return f" {field.what}{' to' if field.what == 'changed' else ':'} {code(field.new)}"
    return f" {field.what}" + ("" if field.old is None else f", was {code(field.old)}")
