"""One of nsys's tables, whether it was written as CSV or printed in columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

COLUMNS = {
    "time": re.compile(r"total ?time ?(?:\((?P<unit>[^)]*)\))?"),
    "name": re.compile(r"(kernel )?name|operation"),
    "share": re.compile(r"time ?\(%\)"),
    "launches": re.compile(r"instances"),
    "api-calls": re.compile(r"(num )?calls"),
}
NSYS_MESSAGE = re.compile(r"\s*\"?(Processing |Generating |Generated:|SKIPPED:|NOTICE:|```|\*\* |\[\d+/\d+\] )")
ELLIPSES = ("\N{HORIZONTAL ELLIPSIS}", "...", "\N{HORIZONTAL ELLIPSIS}".encode().decode("cp1252"))

Kind = Literal["kernels", "memory", "calls", "other"]
Records = Iterator[tuple[int, Sequence[str]]]
"""Each row's line number and cells."""


@dataclass(frozen=True)
class NsysTable:
    unit: str | None
    lines: list[int]
    columns: dict[str, list[str]]
    """By the keys of `COLUMNS`."""


@dataclass(frozen=True)
class Header:
    index: int
    delimiter: str | None
    """None for a printed table."""
    titles: list[str]
    prefix: str
    """What a log put before the line, such as the time."""

    def positions(self, column: str) -> list[int]:
        return [position for position, title in enumerate(self.titles) if COLUMNS[column].fullmatch(title)]

    @property
    def kind(self) -> Kind:
        titles = set(self.titles)
        # Reports of ranges, of MPI, and of several kinds at once. They count other time, or the same time twice.
        if not self.positions("name") or titles & {"nvtx range", "style", "source", "category"}:
            return "other"
        if titles & {"operation", "operations"}:
            return "memory"
        # nsys counts kernels as Instances, but someone may have retitled a CSV file's column.
        if "num calls" in titles or (not self.delimiter and titles & {"calls", "count"}):
            return "calls"
        return "kernels"
