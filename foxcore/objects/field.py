"""A value together with the place where it was written, which it keeps through substitution and patching."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from foxcore.documents.origin import KeyPath, Location, Origin
from foxcore.documents.yaml_reader import FIRST_LINE
from foxcore.documents.yaml_scalars import as_text
from foxcore.objects.manifest import Manifest

TAG = re.compile(r"\{\{((?:(?!\{\{|\}\}).)*)\}\}", re.DOTALL)
"""An Argo variable or expression. One that is left after substitution is known only at run time."""
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_NO_ITEMS: Iterator["Field"] = iter(())
_blank = object.__new__


@dataclass(frozen=True)
class Source:
    """The object that a value was written in."""

    object: str
    """Such as WorkflowTemplate/nsys-test."""
    origin: Origin


class Field:
    """Reading never fails: a key that is absent, or a value of the wrong shape, reads as empty.

    A map or a list may hold other Fields, so a pod can be put together from parts that were written in many places.
    """

    __slots__ = ("given", "path", "source", "value")

    def __init__(self, value: Any, source: Source, path: KeyPath = (), given: tuple["Field", ...] = ()) -> None:
        self.value = value
        self.source = source
        self.path = path
        self.given = given
        """The parameter values that were substituted into this one."""

    @classmethod
    def unplaced(cls, value: Any) -> "Field":
        """A value that no file holds, such as a live object."""
        return cls(value, Source("", Origin("")))

    @classmethod
    def of(cls, manifest: Manifest) -> "Field":
        return cls(manifest.body, Source(str(manifest), manifest.origin))

    def __getitem__(self, key: str) -> "Field":
        value = self.value.get(key) if isinstance(self.value, dict) else None
        if type(value) is Field:
            return value
        # The rules call nothing more often, and this takes half the time of `Field(...)`.
        child = _blank(Field)
        child.value, child.source, child.given = value, self.source, ()
        child.path = self.path + (key,)  # noqa: RUF005
        return child

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __iter__(self) -> Iterator["Field"]:
        """The items of a list."""
        if not isinstance(self.value, list):
            return _NO_ITEMS
        return iter([self._child(index, item) for index, item in enumerate(self.value)])

    def __bool__(self) -> bool:
        return bool(self.value)

    def __repr__(self) -> str:
        return f"Field({self.plain()!r}, {self.location})"

    def entries(self) -> dict[str, "Field"]:
        """The keys and values of a map."""
        if not isinstance(self.value, dict):
            return {}
        return {key: self[key] for key in self.value}

    def having(self, key: str) -> list["Field"]:
        """The items of a list that are maps with this key."""
        items = enumerate(self.value) if isinstance(self.value, list) else ()
        return [self._child(index, item) for index, item in items if isinstance(item, (dict, Field)) and key in item]

    def walk(self) -> Iterator["Field"]:
        """This value and every value inside it."""
        pending = [self]
        while pending:
            yield (field := pending.pop())
            if isinstance(field.value, (dict, list)):
                pending += reversed([*field.entries().values(), *field])

    def find(self, *keys: str, text: Callable[[str], object] | None = None) -> Iterator["Field"]:
        """Those of `walk` that have one of these keys, or are text that passes the test. It wraps no other value."""
        found: list[Field] = []
        wanted = frozenset(keys)

        def search(value: Any, source: Source, path: KeyPath) -> None:
            if type(value) is Field:
                value, source, path = value.value, value.source, value.path
            if (path and path[-1] in wanted) or (text and type(value) is str and text(value)):
                found.append(Field(value, source, path))
            if isinstance(value, (dict, list)):
                for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                    if type(inner) is not str or key in wanted or (text and text(inner)):
                        search(inner, source, (*path, key))

        search(self.value, self.source, self.path)
        return iter(found)

    def tagged(self) -> list["Field"]:
        """Those of `walk` with `{{` in their text or in the key that leads to them. It wraps no other value."""
        found: list[Field] = []

        def search(held: Any, source: Source, path: KeyPath, by_key: bool) -> None:
            value = held
            if type(held) is Field:
                value, source, path = held.value, held.source, held.path
            if by_key or (isinstance(value, str) and "{{" in value):
                found.append(Field(value, source, path) if value is held else held)
            if isinstance(value, (dict, list)):
                for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
                    if (by_key := type(key) is str and "{{" in key) or type(inner) is not str or "{{" in inner:
                        search(inner, source, (*path, key), by_key)

        search(self, self.source, self.path, False)
        return found

    def holding(self, value: Any) -> "Field":
        """Another value in the same place."""
        return Field(value, self.source, self.path)

    def updated(self, changes: Mapping[str, Any]) -> "Field":
        return self.holding({**self.entries(), **changes})

    def nothing(self) -> "Field":
        return self.holding(None)

    def only(self, *keys: str) -> "Field":
        held = self.value if isinstance(self.value, dict) else ()
        return self.holding({key: self[key] for key in keys if key in held})

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: field.plain() for key, field in self.entries().items()}
        return [item.plain() for item in self] if isinstance(self.value, list) else self.value

    @property
    def key(self) -> str:
        return str(self.path[-1]) if self.path else ""

    @property
    def place(self) -> tuple[str, KeyPath]:
        """Tells apart values that are written in different places."""
        return self.source.object, self.path

    @property
    def is_set(self) -> bool:
        return self.value is not None

    @property
    def text(self) -> str:
        if type(self.value) is str:
            return self.value
        return "" if self.value is None or isinstance(self.value, (dict, list)) else as_text(self.value)

    @property
    def known_text(self) -> str:
        """Empty for a value that is known only at run time."""
        return "" if self.is_open else self.text

    @property
    def integer(self) -> int | None:
        return int(self.value) if self.value is not None and _INTEGER.fullmatch(self.text) else None

    @property
    def is_open(self) -> bool:
        """Whether the value is known only at run time."""
        return isinstance(self.value, str) and "{{" in self.value and bool(TAG.search(self.value))

    @property
    def is_partly_open(self) -> bool:
        """Whether it or any value inside it is."""
        return bool(self.value) and any(each.is_open for each in self.tagged())

    @property
    def location(self) -> Location:
        return self.source.origin.at(*self.path)

    @property
    def is_block(self) -> bool:
        """Whether it is a literal block. Only then are its lines the file's."""
        return (*self.path, FIRST_LINE) in self.source.origin.lines

    @property
    def cause(self) -> "Field":
        """Where to change the value: at the one parameter that it came from, or else here."""
        return self.given[0].cause if len(self.given) == 1 else self

    def location_inside(self, offset: int) -> Location:
        """The line of the character at `offset`, in text that spans lines."""
        return self.location_of_line(self.text.count("\n", 0, offset) + 1)

    def location_of_line(self, number: int) -> Location:
        """A block that has gained lines since it was read has an entry for each."""
        lines = self.source.origin.lines
        if (first := lines.get((*self.path, FIRST_LINE))) is None:
            return self.location
        return Location(self.source.origin.file, lines.get((*self.path, FIRST_LINE, number), first + number - 1))

    def _child(self, key: str | int, value: Any) -> "Field":
        return value if type(value) is Field else Field(value, self.source, (*self.path, key))
