"""Reads YAML or JSON into plain data, and remembers the line of every key and item.

Documents are built from libyaml's events and not by PyYAML's loader, which recurses without a limit, keeps the last
of two equal keys in silence, and reads scalars in a way of its own.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from foxcore.documents.origin import KeyPath, Origin
from foxcore.documents.text_file import TextFile
from foxcore.documents.yaml_scalars import KUBECTL, PULUMI, Dialect, as_text
from foxcore.errors import InputError

__all__ = ["FIRST_LINE", "KUBECTL", "PULUMI", "Document", "YamlError", "parse_yaml", "read_yaml"]

MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
"""How many values a file's aliases may stand for. Each 100 characters of text count as one more."""

FIRST_LINE = "|"
"""Added to the path of a literal block, gives the line where its text starts."""

_STANDARD_TAG = "tag:yaml.org,2002:"
_HELM_ACTION = re.compile(r"\{\{-?\s*(?:[.$]|/\*|(?:if|else|end|range|with|include|template|define|toYaml|tpl)\b)")
_SECRET_KIND = re.compile(r"""kind["']?\s*:\s*["']?Secret\b""")
_SURROGATE_PAIR = re.compile(r"\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)
_NEXT_OBJECT = re.compile(r"(\}(?:\r?\n)+)(?=\{)")
_ODD_SPACE = re.compile(r"[\u00a0\u2000-\u200b\u202f\u3000]")
"""What a web page or a chat leaves in pasted text. YAML takes it for a letter."""
UNRENDERED_HELM = "This is an unrendered Helm template. Render it first, with `helm template`."


class YamlError(InputError):
    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(f"{file}:{line}: {cause}")
        self.line = line
        self.cause = cause


@dataclass(frozen=True)
class Document:
    data: Any
    origin: Origin


def read_yaml(path: Path, dialect: Dialect) -> list[Document]:
    """The documents of a file, without the empty ones."""
    file = TextFile.read(path)
    return parse_yaml(file.text, file.name, dialect)


def parse_yaml(text: str, file: str, dialect: Dialect = KUBECTL, *, last_key_wins: bool = False) -> list[Document]:
    """A key that is written twice is an error, unless the text is Helm's, which allows that."""
    documents = []
    for root in _Parser(text, file, dialect, last_key_wins).roots():
        if root.value is not None:
            lines: dict[KeyPath, int] = {}
            documents.append(Document(_plain(root, (), lines), Origin(file, root.line, lines)))
    return documents


@dataclass(slots=True)
class _Node:
    """A value whose aliases are not yet expanded, so that its full size is known before it is paid for."""

    value: Any
    line: int
    size: int = 1
    height: int = 0
    key_lines: dict[str, int] | None = None
    is_literal_block: bool = False

    def hold(self, child: "_Node") -> None:
        self.size += child.size
        if child.height >= self.height:
            self.height = child.height + 1


def _plain(node: _Node, path: KeyPath, lines: dict[KeyPath, int]) -> Any:
    if node.key_lines is not None:
        mapping = {}
        for key, child in node.value.items():
            inner = (*path, key)
            lines[inner] = node.key_lines[key]
            mapping[key] = _plain(child, inner, lines)
        return mapping
    if isinstance(node.value, list):
        items = []
        for index, child in enumerate(node.value):
            inner = (*path, index)
            lines[inner] = child.line
            items.append(_plain(child, inner, lines))
        return items
    if node.is_literal_block:
        lines[*path, FIRST_LINE] = node.line + 1
    return node.value


@dataclass
class _Parser:
    text: str
    file: str
    dialect: Dialect
    last_key_wins: bool
    anchors: dict[str, _Node] = field(default_factory=dict)
    aliased: int = 0
    usual_keys: dict[str, str] = field(default_factory=dict)
    """Those that have read as they are written. A file repeats a few keys many times, and keeps one copy of each."""

    def roots(self) -> Iterator[_Node]:
        self.events = yaml.CSafeLoader(_json_as_yaml(self.text))
        try:
            while event := self.events.get_event():
                if isinstance(event, yaml.DocumentStartEvent):
                    self.anchors.clear()
                    yield self._node(self.events.get_event(), depth=0)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = self.text.encode()[: error.position].count(b"\n") + 1
            raise self._error(line, "The file holds a control character. Is it a text file?") from None

    def _node(self, event: Any, depth: int) -> _Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(self._scalar(event, line), line, 1 + len(event.value) // 100, 0, None, event.style == "|")
        elif isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", line, depth)
        elif depth >= MAX_DEPTH:
            raise self._too_deep(line)
        elif isinstance(event, yaml.MappingStartEvent):
            node = self._mapping(line, depth + 1)
        else:
            node = self._sequence(line, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _scalar(self, event: Any, line: int) -> Any:
        if event.tag is None:
            is_text = bool(event.style)
        elif event.tag.startswith(_STANDARD_TAG) or event.tag == "!":
            is_text = event.tag.removeprefix(_STANDARD_TAG) not in ("int", "float", "bool", "null")
        else:
            raise self._error(
                line, f"The tag {self._shown(event.tag)} is for another tool. Put the value in quotes if it is text."
            )
        try:
            return event.value if is_text else self.dialect.resolve(event.value)
        except ValueError as error:
            raise self._error(line, str(error)) from None

    def _alias(self, anchor: str, line: int, depth: int) -> _Node:
        if anchor not in self.anchors:
            raise self._error(
                line, f"No anchor &{self._shown(anchor)} is complete before this alias, in this document."
            )
        node = self.anchors[anchor]
        self.aliased += node.size
        if self.aliased > MAX_ALIASED_VALUES:
            raise self._error(line, f"Aliases expand to more than the limit of {MAX_ALIASED_VALUES:,} values.")
        if depth + node.height > MAX_DEPTH:
            raise self._too_deep(line)
        return node

    def _sequence(self, line: int, depth: int) -> _Node:
        node = _Node([], line)
        while not isinstance(event := self.events.get_event(), yaml.SequenceEndEvent):
            node.value.append(item := self._node(event, depth))
            node.hold(item)
        return node

    def _mapping(self, line: int, depth: int) -> _Node:
        key_lines: dict[str, int] = {}
        node = _Node({}, line, key_lines=key_lines)
        merged: list[_Node] = []
        while not isinstance(event := self.events.get_event(), yaml.MappingEndEvent):
            name, key_line = self._key(event, depth)
            value = self._node(self.events.get_event(), depth)
            node.hold(value)
            if name == "<<" and not getattr(event, "style", None):
                merged += value.value if isinstance(value.value, list) else [value]
            elif name in key_lines and not self.last_key_wins:
                raise self._error(key_line, f"Duplicate key {name!r}: line {key_lines[name]} sets it already.")
            else:
                node.value[name], key_lines[name] = value, key_line
        for source in merged:
            if source.key_lines is None:
                raise self._error(source.line, "A merge key (<<) takes a map or a list of maps.")
            for name, value in source.value.items():
                if name not in key_lines:
                    node.value[name], key_lines[name] = value, source.key_lines[name]
        return node

    def _key(self, event: Any, depth: int) -> tuple[str, int]:
        """Its name and its line."""
        is_bare = isinstance(event, yaml.ScalarEvent) and not (event.tag or event.anchor)
        if is_bare and event.value in self.usual_keys:
            return self.usual_keys[event.value], event.start_mark.line + 1
        key = self._node(event, depth)
        if isinstance(key.value, dict | list):
            raise self._error(key.line, self._braces_on(key.line) or "A key must be text, not a map or a list.")
        name = as_text(key.value)
        if (odd := _ODD_SPACE.match(name)) and not getattr(event, "style", None):
            raise self._odd_space(key.line, odd[0])
        if is_bare and not event.style and name == event.value:
            self.usual_keys[name] = name
        return name, key.line

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> YamlError:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        start = error.context_mark.line + 1 if error.context_mark else line
        for suspect in (line, start, line - 1):
            if _HELM_ACTION.search(self._line(suspect)):
                return self._error(suspect, UNRENDERED_HELM)
        if "nesting depth" in str(error.problem):
            return self._too_deep(line)
        if re.match(r" *\t", self._line(line)):
            return self._error(line, "Broken YAML: this line is indented with a tab. Use spaces.")
        if self._line(start).startswith(("<<<<<<<", "=======", ">>>>>>>")):
            return self._error(start, "Broken YAML: this is a marker of an unresolved merge conflict.")
        for suspect in (line, start, line - 1):
            if self._line(suspect).startswith("```"):
                return self._error(suspect, "Broken YAML: this is a Markdown code fence. Remove it.")
            if odd := _ODD_SPACE.search(self._line(suspect)):
                return self._odd_space(suspect, odd[0])
        if "cannot start any token" in str(error.problem) and error.problem_mark:
            character = self._line(line)[error.problem_mark.column :][:1]
            return self._error(line, f"Broken YAML: a value cannot start with {character!r}. Put it in quotes.")
        context = f", {error.context} that starts on line {start}" if error.context and start != line else ""
        return self._error(line, f"Broken YAML: {error.problem}{context}.")

    def _odd_space(self, line: int, character: str) -> YamlError:
        name = f"U+{ord(character):04X}, {unicodedata.name(character).lower()}"
        return self._error(line, f"Broken YAML: this line holds a character that only looks blank ({name}). Retype it.")

    def _braces_on(self, line: int) -> str | None:
        if _HELM_ACTION.search(self._line(line)):
            return UNRENDERED_HELM
        return (
            "YAML reads a value that starts with {{ as a map. Put it in quotes." if "{{" in self._line(line) else None
        )

    def _shown(self, word: str) -> str:
        """An unquoted password that starts with ! or * reads as a tag or an alias."""
        return "..." if _SECRET_KIND.search(self.text) else word

    def _line(self, number: int) -> str:
        return "".join(self.text.split("\n", number)[number - 1 : number]) if number > 0 else ""

    def _too_deep(self, line: int) -> YamlError:
        return self._error(line, f"Values are nested deeper than the limit of {MAX_DEPTH} levels.")

    def _error(self, line: int, cause: str) -> YamlError:
        return YamlError(self.file, line, cause)


def _json_as_yaml(text: str) -> str:
    """YAML refuses an emoji that is written as two escapes, and objects that follow each other, as jq prints them."""
    if not text.lstrip().startswith("{"):
        return text
    text = _NEXT_OBJECT.sub(r"\1--- ", text)
    return _SURROGATE_PAIR.sub(lambda pair: bytes.fromhex(pair[1] + pair[2]).decode("utf-16-be"), text)
