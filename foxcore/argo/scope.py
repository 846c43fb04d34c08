"""Argo's variables. They are looked up only when a field that matters uses them, and each look-up is recorded.

So a loop is unrolled only if its item is read, and a parameter's other values are tried only if it is read.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from foxcore.argo.expression import UNKNOWN, evaluate
from foxcore.documents.yaml_scalars import as_text
from foxcore.objects.field import TAG, Field

Lookup = Callable[[str], Field | None]
MAX_TEXT = 2**21
"""More than an object can hold. Text that grows beyond this is left as it was written."""


class Scope:
    def __init__(self, outer: Lookup, own: Mapping[str, Callable[[], Field | None]], hides: tuple[str, ...] = ()):
        self._outer = outer
        self._own = own
        self._hides = hides
        self.read: dict[str, Field | None] = {}

    def lookup(self, name: str) -> Field | None:
        """None for a variable that is known only at run time."""
        if name not in self.read:
            self.read[name] = None  # A parameter that is defined by itself has no value.
            if name in self._own:
                self.read[name] = self._own[name]()
            elif not name.startswith(self._hides):
                self.read[name] = self._outer(name)
        return self.read[name]

    def parameters_read(self) -> Iterator[tuple[str, Field]]:
        for name, value in self.read.items():
            if ".parameters." in name and value is not None and not value.is_open:
                yield name.partition(".parameters.")[2], value

    def with_item(self, item: Field | None) -> "Scope":
        def member(name: str) -> Field | None:
            if not is_item(name):
                return self.lookup(name)
            value = item if item is None or name == "item" or item.is_open else item[name.removeprefix("item.")]
            return self.fill(as_parameter(value)) if value is not None and value.is_set else None

        return Scope(member, {})

    def fill(self, field: Field) -> Field:
        """The value with each variable that is known replaced, at any depth."""
        if isinstance(field.value, dict):
            filled: dict[str, Field | str] = {}
            for key, inner in field.value.items():
                if "{{" in key:
                    filled[self.fill(field.holding(key)).text] = self.fill(field[key])
                else:
                    filled[key] = inner if type(inner) is str and "{{" not in inner else self.fill(field[key])
            return field.holding(filled)
        if isinstance(field.value, list):
            return field.holding([self.fill(item) for item in field])
        if not isinstance(field.value, str) or "{{" not in field.value:
            return field
        given: list[Field] = []
        room = MAX_TEXT

        def replace(tag: re.Match[str]) -> str:
            nonlocal room
            text = self._text_of(tag[1].strip(), given)
            room -= len(text or "")
            return tag[0] if text is None or room < 0 else text

        return Field(TAG.sub(replace, field.value), field.source, field.path, tuple(given))

    def _text_of(self, tag: str, given: list[Field]) -> str | None:
        def use(name: str) -> Field | None:
            value = self.lookup(name)
            if value is not None and value not in given:
                given.append(value)
            return value

        def operand(name: str) -> Any:
            value = use(name)
            return UNKNOWN if value is None or value.is_open else value.text

        if not tag.startswith("="):
            return None if (value := use(tag)) is None else value.text
        result = evaluate(tag[1:], operand)
        if isinstance(result, dict | list):
            return None if isinstance(result, dict) else json.dumps(result)
        return None if result is UNKNOWN else as_text(result)


def is_item(name: str) -> bool:
    return name == "item" or name.startswith("item.")


def as_parameter(value: Field) -> Field:
    """Argo's parameters are all text: a list or a map becomes JSON."""
    return value.holding(json.dumps(value.plain())) if isinstance(value.value, dict | list) else value


def parameters_behind(value: Field) -> set[Field]:
    """Every value that was substituted on the way to this one."""
    found: set[Field] = set()
    pending = list(value.given)
    while pending:
        if (parameter := pending.pop()) not in found:
            found.add(parameter)
            pending += parameter.given
    return found
