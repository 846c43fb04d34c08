"""The keys that the rules read must be spelt right, sit at the right level, and hold the right sort of value."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache

from foxcore.objects.field import Field
from foxcore.pods.workload import kind_of
from foxcore.rules.accept import shapes
from foxcore.rules.accept.shapes import Shape
from foxcore.rules.finding import INVALID_FIELD, Finding, Rule
from foxcore.rules.survey import Survey
from foxcore.rules.unknowns import UNCHECKED_WORKLOAD

REMOVED_FIELD = Rule(
    "removed-field",
    "error",
    finds="Argo 4 no longer has `schedule`, `mutex`, `semaphore` or `podPriority`. The API server drops them.",
    remedy="Write `schedules`, `mutexes`, `semaphores` or `podPriorityClassName`.",
)
NEAR_MISS = Rule(
    "near-miss",
    "warning",
    finds="A key is almost one that the rules read, or is at the wrong level. It is dropped, and has no effect.",
    remedy="Correct its spelling or its indentation.",
)

_CHOICES: dict[str, dict[str, tuple[str, ...]]] = {
    "tolerations": {
        "operator": ("Equal", "Exists", "Lt", "Gt"),
        "effect": ("NoSchedule", "PreferNoSchedule", "NoExecute"),
    },
    "matchExpressions": {"operator": ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")},
}


def keys_are_well_formed(survey: Survey) -> Iterator[Finding]:
    created = (body for workload in survey.workloads for body in workload.notes.created)
    for body in (*survey.objects, *created):
        if shape := shapes.KINDS.get(kind_of(body)):
            yield from misshapen(body, shape)
        elif meant := _misspelt_kind(body):
            message = f"The kind {body['kind'].text} is not known, so its pods are not checked."
            yield NEAR_MISS.at(body["kind"], "kind", message, f"Did you mean {meant!r}?")
    for workload in survey.workloads:
        for patch in workload.notes.patches:
            yield from misshapen(patch, shapes.POD)


def pods_are_not_hidden(survey: Survey) -> Iterator[Finding]:
    """An object of an unknown kind is deployed as it is. If it holds a pod's spec, that must not pass in silence."""
    created = (body for workload in survey.workloads for body in workload.notes.created)
    for body in (*survey.objects, *created):
        if kind_of(body) in shapes.KINDS or body["kind"].text == "CustomResourceDefinition" or _misspelt_kind(body):
            continue
        lists = body["spec"].find("containers")
        if containers := next((each for each in lists if any(item["image"] for item in each)), None):
            message = (
                f"The rules do not know {body['apiVersion'].text} {body['kind'].text}, so its pods are not checked."
            )
            fix = "Check its selector, tolerations and claims yourself, then add a waiver."
            yield UNCHECKED_WORKLOAD.at(containers, "", message, fix)


def _misspelt_kind(body: Field) -> str | None:
    return _near(body["kind"].text, tuple(shapes.KINDS), cutoff=0.93) if kind_of(body) else None


def misshapen(field: Field, shape: Shape) -> Iterator[Finding]:
    """Where the value, or any inside it, differs from its shape."""
    if shape == shapes.FIXED_QUANTITIES:
        yield from map(_quantity_from_parameter, (each for each in field.entries().values() if each.is_open))
        shape = {}
    if shape == shapes.ANY or not field.is_set or field.is_open:
        return
    if shape == shapes.COUNT:
        if type(field.value) is not int or field.value < 0:
            yield _wrong_type(field, "a whole number", "Write one of zero or more, with no quotes.")
    elif shape == shapes.TEXT:
        if not isinstance(field.value, str):
            yield _wrong_type(field, "text", "Put it in quotes." if field.text else "Write one value.")
        elif (choices := _choices_for(field)) and field.text not in (*choices, ""):
            yield _wrong_type(field, f"one of {', '.join(choices)}", "Correct its spelling.")
    elif isinstance(shape, list):
        if not isinstance(field.value, list):
            yield _wrong_type(field, "a list", "Start each item with a hyphen.")
        for item in field:
            yield from misshapen(item, shape[0])
    elif not isinstance(field.value, dict):
        yield _wrong_type(field, "a map", "Write `key: value` pairs, with no hyphen.")
    else:
        if field["operator"].text == "Exists" and (value := field["value"] or field["values"]):
            yield _wrong_type(value, "left out when the operator is Exists", "Remove it.")
        for key, inner in field.entries().items():
            if shape == shapes.LABELS:
                yield from misshapen(inner, shapes.TEXT)
            elif key not in shape:
                yield from _unread(inner, shape)
            elif shape[key] == shapes.REMOVED:
                yield _removed(inner)
            else:
                yield from misshapen(inner, shape[key])


def _choices_for(field: Field) -> tuple[str, ...]:
    return _CHOICES.get(str(field.path[-3]), {}).get(field.key, ()) if len(field.path) >= 3 else ()


def _wrong_type(field: Field, expected: str, fix: str) -> Finding:
    name = next((part for part in reversed(field.path) if isinstance(part, str)), "the patch")
    what = f"Each item of `{name}`" if field.path and isinstance(field.path[-1], int) else f"`{name}`"
    return INVALID_FIELD.at(field, name, f"{what} must be {expected}. The object or its pod would be refused.", fix)


def _quantity_from_parameter(field: Field) -> Finding:
    message = "Argo reads this quantity before it fills in parameters, so it refuses the workflow."
    fix = "Write it out. A container can take it from a parameter in the template's `podSpecPatch`."
    return INVALID_FIELD.at(field, field.key, message, fix)


def _removed(field: Field) -> Finding:
    new = shapes.REPLACEMENTS[field.key]
    outcome = {"schedule": "it never runs", "podPriority": "its pods get no priority"}.get(
        field.key, "nothing is locked"
    )
    fix = (
        f"Write `{new}`." if field.key == "podPriority" else f"Write `{new}`, a list, with this value as its one item."
    )
    return REMOVED_FIELD.at(field, field.key, f"Argo 4 has no `{field.key}`. The field is dropped, and {outcome}.", fix)


def _unread(field: Field, shape: dict[str, Shape]) -> Iterator[Finding]:
    key = field.key
    if key in shapes.NEIGHBOURS or key.startswith("$") or not shape:
        return
    if key in shapes.OFTEN_MISPLACED:
        home = "a container" if key in ("resources", "volumeMounts") else "the pod's spec, or an Argo template"
        message = f"`{key}` means nothing at this level. It is dropped, and has no effect."
        yield NEAR_MISS.at(field, key, message, f"Check its indentation: it belongs in {home}.")
    elif meant := _near(key, tuple(name for name in shape if shape[name] != shapes.REMOVED)):
        message = f"`{key}` is not a key that Kubernetes or Argo knows here. It is dropped, and has no effect."
        yield NEAR_MISS.at(field, key, message, f"Did you mean {meant!r}?")


@lru_cache(maxsize=4096)
def _near(word: str, choices: tuple[str, ...], cutoff: float = 0.8) -> str | None:
    by_folded = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(re.sub(r"[-_ ]", "", word[:100].lower()), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None
