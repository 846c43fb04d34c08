"""Mistakes in the settings, and pydantic's errors put into plain words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from foxcore.documents.origin import KeyPath, Origin
from foxcore.errors import InputError, nearest, suggest

_EXPECTED = {
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a map",
    "model_type": "a map",
}


@dataclass(frozen=True)
class Mistake:
    path: KeyPath
    problem: str

    @property
    def key(self) -> str:
        return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.path).lstrip(".")


class SettingsError(InputError):
    def __init__(self, mistakes: Iterable[Mistake], origin: Origin) -> None:
        self.mistakes = sorted(mistakes, key=lambda mistake: (origin.at(*mistake.path), mistake.key))
        count = f"{len(self.mistakes)} mistakes" if len(self.mistakes) > 1 else "a mistake"
        lines = [f"  {origin.at(*mistake.path)}: {mistake.key}: {mistake.problem}" for mistake in self.mistakes]
        super().__init__("\n".join([f"The settings have {count}:", *lines]))


def explain(error: ValidationError, model: type[BaseModel], other_keys: Iterable[str]) -> Iterator[Mistake]:
    """`other_keys` are valid at the top level without being fields of `model`."""
    details = error.errors(include_url=False)
    misspelt = set()
    for detail in details:
        if detail["type"] == "extra_forbidden":
            *parent, key = detail["loc"]
            valid = [*_keys_at(model, tuple(parent)), *(() if parent else other_keys)]
            misspelt.add((*parent, nearest(str(key), valid)))
            yield Mistake(detail["loc"], f"Unknown key. {suggest(str(key), valid)}")
    for detail in details:
        if detail["type"] != "extra_forbidden" and not (detail["type"] == "missing" and detail["loc"] in misspelt):
            yield Mistake(_as_written(detail["loc"], model), _problem(detail))


def _as_written(location: KeyPath, model: type[BaseModel]) -> KeyPath:
    """pydantic marks a map's key with an extra part, and gives a failing default under its Python name."""
    path: KeyPath = ()
    for part in location:
        if part != "[key]":
            path += (to_camel(part) if isinstance(part, str) and to_camel(part) in _keys_at(model, path) else part,)
    return path


def _keys_at(annotation: Any, path: KeyPath) -> list[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
        return _keys_at(fields.get(str(path[0])), path[1:]) if path else list(fields)
    if get_origin(annotation) in (dict, list):
        return _keys_at(get_args(annotation)[-1], path[1:])
    return [key for member in get_args(annotation) for key in _keys_at(member, path)]


def _problem(detail: ErrorDetails) -> str:
    kind, value, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind == "missing":
        return "This key is required."
    if kind == "value_error":
        return str(context["error"])
    if kind == "literal_error":
        choices = [choice.strip("'") for choice in context["expected"].replace(" or ", ", ").split(", ")]
        problem = "It has no value" if value is None else f"{value!r} is not allowed"
        return f"{problem}. {suggest(str(value or ''), choices)}"
    if kind == "string_type" and isinstance(value, int | float):
        return f"Expected text, and YAML read {_shown(value)}. Put the value in quotes."
    if kind in _EXPECTED:
        return f"Expected {_EXPECTED[kind]}, not {_shown(value)}."
    return f"{detail['msg'].replace('Input should', 'It must')}."


def _shown(value: Any) -> str:
    match value:
        case None:
            return "an empty value"
        case bool():
            return str(value).lower()
        case int() | float():
            return f"the number {value}"
        case str():
            return f"the text {value!r}"
    return "a map" if isinstance(value, dict) else "a list"


def repeated(what: str, values: Iterable[tuple[KeyPath, str | None]]) -> Iterator[Mistake]:
    """A mistake for each setting whose value an earlier one has."""
    first: dict[str, KeyPath] = {}
    for path, value in values:
        if value and first.setdefault(value, path) != path:
            yield Mistake(path, f"{Mistake(first[value], '').key} has the same {what}, {value}. Each needs its own.")


def outside_the_region(region: str, ids: Iterable[tuple[KeyPath, str | None]]) -> Iterator[Mistake]:
    for path, import_id in ids:
        if import_id and not import_id.startswith(f"{region}/"):
            yield Mistake(path, f"{import_id} is outside the stack's region, {region}. Correct the id or the zone.")
