"""Documents inside a string: Argo's patches and resource manifests, and the runner's TOML."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from foxcore.documents.origin import KeyPath, Origin
from foxcore.documents.yaml_reader import YamlError, parse_yaml
from foxcore.objects.field import TAG, Field, Source

_MASK = "\ue000"
_MASKED = re.compile(f"{_MASK}([0-9]+){_MASK}")
_TOML_NAME = re.compile(r""""([^"]*)"|'([^']*)'|([\w-]+)""")
_DOTTED = rf"(?:\s*(?:{_TOML_NAME.pattern})\s*\.)*\s*(?:{_TOML_NAME.pattern})\s*"
_TOML_HEADER = re.compile(rf"\s*(?P<brackets>\[\[?)(?P<name>{_DOTTED})\]")
_TOML_KEY = re.compile(rf"(?P<name>{_DOTTED})=")


class EmbeddedError(ValueError):
    def __init__(self, text: Field, line: int, cause: str) -> None:
        super().__init__(cause)
        location = text.location_of_line(line)
        self.field = Field(None, Source(text.source.object, Origin(location.file, location.line)), text.path)


def embedded_yaml(text: Field) -> Field:
    """The first document in `text`. Variables that are still open stay as they are, quoted or not."""
    try:
        data, lines = _first_document(text.text)
    except YamlError as error:
        raise EmbeddedError(text, error.line, error.cause) from None
    return text.holding(None) if data is None else _placed(data, lines, text)


@lru_cache(maxsize=256)
def _first_document(text: str) -> tuple[Any, Mapping[KeyPath, int]]:
    """A patch is read again for each pod that it goes into."""
    tags: list[str] = []

    def mask(tag: re.Match[str]) -> str:
        tags.append(tag[0])
        return f"{_MASK}{len(tags) - 1}{_MASK}"

    for document in parse_yaml(TAG.sub(mask, text.replace(_MASK, "")), ""):
        return _unmask(document.data, tags) if tags else document.data, document.origin.lines
    return None, {}


def embedded_toml(text: Field) -> Field:
    try:
        data = tomllib.loads(text.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause, _, position = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", position)
        raise EmbeddedError(text, int(line[1]) if line else 1, f"Broken TOML: {cause}.") from None
    return _placed(data, _toml_lines(text.text), text)


def _placed(data: Any, lines: Mapping[KeyPath, int], text: Field) -> Field:
    in_file = {path: text.location_of_line(line).line for path, line in lines.items()} if text.is_block else {}
    return Field(data, Source(text.source.object, Origin(text.location.file, text.location.line, in_file)))


def _unmask(value: Any, tags: list[str]) -> Any:
    if isinstance(value, dict):
        return {_unmask(key, tags): _unmask(inner, tags) for key, inner in value.items()}
    if isinstance(value, list):
        return [_unmask(item, tags) for item in value]
    return _MASKED.sub(lambda mask: tags[int(mask[1])], value) if isinstance(value, str) else value


def _toml_lines(text: str) -> dict[KeyPath, int]:
    """The line of each table and key of valid TOML, which tomllib does not give."""
    lines: dict[KeyPath, int] = {}
    entries: Counter[KeyPath] = Counter()
    table: KeyPath = ()
    in_string = False

    def descend(path: KeyPath, names: list[str], number: int) -> KeyPath:
        for name in names:
            path = (*path, entries[path] - 1, name) if entries[path] else (*path, name)
            lines.setdefault(path, number)
        return path

    for number, line in enumerate(text.split("\n"), 1):
        if not in_string and (header := _TOML_HEADER.match(line)):
            table = descend((), _names(header["name"]), number)
            if header["brackets"] == "[[":
                entries[table] += 1
                table = (*table, entries[table] - 1)
                lines[table] = number
        elif not in_string and (key := _TOML_KEY.match(line)):
            descend(table, _names(key["name"]), number)
        in_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
    return lines


def _names(dotted: str) -> list[str]:
    return ["".join(spellings) for spellings in _TOML_NAME.findall(dotted)]
