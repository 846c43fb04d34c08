"""The items of `withItems`, `withParam` and `withSequence`, and the order of a template's steps."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from foxcore.argo.scope import Scope
from foxcore.errors import suggest
from foxcore.objects.field import Field
from foxcore.pods.workload import Fault, Notes

MAX_SEQUENCE = 256
"""A longer `withSequence` is never unrolled: its item counts as known only at run time."""

_ON_FAILURE = re.compile(r"!|\.(Failed|Errored|Skipped|Omitted|AllFailed)\b")


@dataclass(frozen=True)
class Loop:
    count: int | None
    items: tuple[Field, ...] = ()
    """Empty if they are not known."""
    source: Field | None = None
    """The value, known only at run time, that they come from."""
    fault: Fault | None = None
    """Why Argo cannot read the loop. It minds that only if the step is to run."""


def loop_of(step: Field, scope: Scope) -> Loop | None:
    if items := tuple(step["withItems"]):
        return Loop(len(items), items)
    if step["withParam"]:
        listed = scope.fill(step["withParam"])
        with suppress(ValueError, RecursionError):
            if isinstance(values := json.loads(listed.text), list):
                return Loop(len(values), tuple(map(listed.cause.holding, values)))
        if listed.is_open or listed.text.strip() in ("", "null"):
            return Loop(None, source=listed if listed.is_open else None)
        message = "`withParam` is no JSON list, so the step fails."
        return Loop(None, fault=Fault(listed.cause, message, 'Write one such as ["a", "b"].'))
    if step["withSequence"]:
        return _sequence(scope.fill(step["withSequence"]))
    return None


def _sequence(sequence: Field) -> Loop:
    for bound in (sequence["start"], sequence["end"], sequence["count"]):
        if bound.known_text and bound.integer is None:
            message = f"The sequence's `{bound.key}` is no whole number, so the step fails."
            return Loop(None, fault=Fault(bound.cause, message, "Write one."))
    start = sequence["start"].integer if sequence["start"].is_set else 0
    end, count = sequence["end"].integer, sequence["count"].integer
    if start is not None and end is not None:
        count = abs(end - start) + 1
    if start is None or count is None or count > MAX_SEQUENCE:
        return Loop(count)
    direction = -1 if end is not None and end < start else 1
    pattern = sequence["format"].text or "%d"
    if not re.fullmatch(r"[^%]*%\d{0,2}[dxXo][^%]*", pattern):
        return Loop(count)
    return Loop(max(count, 0), tuple(sequence.holding(pattern % (start + direction * n)) for n in range(count)))


def in_order(template: Field, notes: Notes) -> Iterator[tuple[Field, list[str], bool]]:
    """Each step after those that it waits for, with their names, and whether it runs when they all succeed."""
    previous: list[str] = []
    for stage in template["steps"]:
        yield from ((step, previous, True) for step in stage)
        previous = [step["name"].text for step in stage] or previous

    tasks = {task["name"].text: task for task in template["dag"]["tasks"]}
    waits = {name: [other for _, other in _dependencies(task) if other in tasks] for name, task in tasks.items()}
    for written, other in (each for task in tasks.values() for each in _dependencies(task)):
        if other not in tasks and not written.is_open:
            message = f"No task is named {other!r}, so Argo refuses the workflow."
            notes.faults.append(Fault(written, message, suggest(other, tasks)))
            return
    try:
        names = list(TopologicalSorter(waits).static_order())
    except CycleError as error:
        cycle = " -> ".join(error.args[1])
        notes.faults.append(Fault(template["dag"], f"These tasks wait for each other: {cycle}.", "Break the cycle."))
        return
    on_failure: set[str] = set()
    for name in names:
        if _ON_FAILURE.search(tasks[name]["depends"].text) or on_failure.intersection(waits[name]):
            on_failure.add(name)
        yield tasks[name], waits[name], name not in on_failure


def waits_for(name: str, other: str, tasks: Mapping[str, Field]) -> bool:
    """Whether one task depends on another, at any remove."""
    pending, seen = [name], {name}
    for each in pending:
        fresh = {before for _, before in _dependencies(tasks[each]) if before in tasks} - seen
        if other in fresh:
            return True
        pending += fresh
        seen |= fresh
    return False


def _dependencies(task: Field) -> list[tuple[Field, str]]:
    """Each name that the task waits for, with the field that holds it."""
    in_expression = re.findall(r"(?<![\w.-])[\w-]+", task["depends"].text)
    return [(other, other.text) for other in task["dependencies"]] + [(task["depends"], name) for name in in_expression]
