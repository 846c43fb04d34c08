"""Adds zone entries to the text of YAML, JSON or TOML, and changes no other character.

Each edit is checked by reading the text again. One that does not give exactly the wanted selector is not made.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL

_QUOTE = r"""(?:\\?["'])?"""
_KEY = re.compile(rf"(?P<quote>{_QUOTE}){re.escape(POOL_LABEL)}(?P=quote)(?P<sign>[ \t]*[:=][ \t]*)(?P<opens>{_QUOTE})")
_ESCAPED_LINE_START = re.compile(r"\\n *$")
"""How JSON writes a new line of a patch or a manifest."""


@dataclass(frozen=True)
class Entry:
    """A pool selector in the text."""

    line: int
    selector: Json
    missing_zone: str | None

    def paired(self) -> Json:
        return self.selector | {ZONE_LABEL: self.missing_zone} if self.missing_zone else self.selector


@dataclass(frozen=True, order=True)
class _Insertion:
    offset: int
    text: str


def add_zone_lines(text: str, read: Callable[[str], list[Entry]]) -> str:
    """`read` gives the pool selectors of a text, in order."""
    entries = read(text)

    def result_of(insertions: list[_Insertion]) -> str | None:
        edited = _inserted(text, insertions)
        try:
            after = [entry.selector for entry in read(edited)]
        except InputError:
            return None
        sound = len(after) == len(entries) and all(
            now in (entry.selector, entry.paired()) for entry, now in zip(entries, after, strict=True)
        )
        gained = sum(now != entry.selector for entry, now in zip(entries, after, strict=False))
        return edited if sound and gained >= len(insertions) else None

    options = list(_options(text, entries))
    if not options:
        return text
    if edited := result_of([likeliest for likeliest, *_ in options]):
        return edited
    accepted: list[_Insertion] = []
    for candidates in options:
        accepted += next(([each] for each in candidates if result_of([*accepted, each])), [])
    return _inserted(text, accepted)


def _options(text: str, entries: list[Entry]) -> Iterator[list[_Insertion]]:
    """For each written pool key that needs a zone, the ways to add it, the likeliest first."""
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    newline = "\r\n" if "\r\n" in text else "\n"
    by_line: defaultdict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_line[entry.line - 1].append(entry)

    for number, on_line in by_line.items():
        line = lines[number].removesuffix("\r") if number < len(lines) else ""
        keys = list(_KEY.finditer(line))
        if len(keys) != len(on_line):  # Through aliases, one written key serves several selectors.
            keys, on_line = keys[:1], [entry for entry in on_line if entry.missing_zone][:1]
        for key, entry in zip(keys, on_line, strict=False):
            if not entry.missing_zone:
                continue
            before, at = line[: key.start()], starts[number] + key.start()
            quote, sign = key["quote"], key["sign"] if key["sign"].endswith(" ") or key["opens"] else ": "
            around = key["opens"] if quote else ""
            pair = f"{quote}{ZONE_LABEL}{quote}{sign}{around}{entry.missing_zone}{around}"
            if before.strip():
                new_line = _ESCAPED_LINE_START.search(before[-200:])
                yield [_Insertion(at, pair + separator) for separator in ([new_line[0]] if new_line else []) + [", "]]
                continue
            ending = "\r\n" if lines[number].endswith("\r") else "\n" if number + 1 < len(lines) else newline
            below = _Insertion(starts[number] + len(line), f"{ending}{before}{pair}")
            above, in_braces = (_Insertion(at, f"{pair}{comma}{ending}{before}") for comma in ("", ","))
            follows_brace = text[max(0, at - 500) : at].rstrip().endswith(("{", ","))
            yield [in_braces, below, above] if follows_brace else [below, above, in_braces]


def _inserted(text: str, insertions: list[_Insertion]) -> str:
    pieces, position = [], 0
    for insertion in sorted(insertions):
        pieces += [text[position : insertion.offset], insertion.text]
        position = insertion.offset
    return "".join([*pieces, text[position:]])
