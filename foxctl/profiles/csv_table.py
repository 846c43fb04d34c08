"""Finds the kernel table in a CSV file, among nsys's messages and other reports, however the file was saved."""

import codecs
import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from foxcore.errors import InputError

_DELIMITERS = ",;\t"
_COLUMNS = {
    "time": re.compile(r"total ?time ?(?:\((?P<unit>[^)]*)\))?"),
    "name": re.compile(r"(kernel )?name"),
    "share": re.compile(r"time ?\(%\)"),
    "launches": re.compile(r"instances"),
    "api-calls": re.compile(r"num calls"),
}
_NSYS_MESSAGE = re.compile(r"\s*\"?(Processing |Generating |Generated:|SKIPPED:|NOTICE:|```|\*\* |\[\d+/\d+\] )")
_HOW_TO_MAKE_ONE = "Make one with: nsys stats --report cuda_gpu_kern_sum --format csv --output . REPORT"


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By the keys of `_COLUMNS`."""


@dataclass(frozen=True)
class Table:
    unit: str | None
    rows: list[Row]


@dataclass(frozen=True)
class _Header:
    index: int
    delimiter: str
    titles: list[str]

    def positions(self, column: str) -> list[int]:
        return [position for position, title in enumerate(self.titles) if _COLUMNS[column].fullmatch(title)]


def find_kernel_table(content: bytes, source: str) -> Table:
    lines = re.split(r"\r\n|\r|\n", _decode(content, source))
    headers = [header for index, line in enumerate(lines) if (header := _as_header(index, line))]
    of_kernels = [header for header in headers if header.positions("name") and not header.positions("api-calls")]
    if not of_kernels:
        raise InputError(f"{source} {_why_no_table(lines, bool(headers))}")
    if len(of_kernels) > 1:
        starts = " and ".join(str(header.index + 1) for header in of_kernels[:5])
        raise InputError(f"{source} is ambiguous: kernel tables start on lines {starts}. Keep one.")
    [header] = of_kernels
    positions = {column: header.positions(column) for column in _COLUMNS}
    for found in positions.values():
        if len(found) > 1:
            raise InputError(f"{source} is ambiguous: it has two columns like {header.titles[found[0]]!r}. Keep one.")

    later = [other.index for other in headers if other.index > header.index]
    rows = [
        Row(line, {column: cells[found[0]].strip() for column, found in positions.items() if found})
        for line, cells in _records(lines[: min(later, default=len(lines))], header, source)
    ]
    time_title = _COLUMNS["time"].fullmatch(header.titles[positions["time"][0]])
    return Table(time_title["unit"] if time_title else None, rows)


def _decode(content: bytes, source: str) -> str:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if wide else ["utf-8-sig", "cp1252"]:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.removesuffix("\x1a")
    if content.startswith(b"PK"):
        raise InputError(f"{source} is a workbook or an archive. Save the table as CSV.")
    raise InputError(f"{source} is damaged, or is not a CSV file, an SQLite export or an nsys report.")


def _as_header(index: int, line: str) -> _Header | None:
    if "total" not in line.lower() or len(line) > 2000:
        return None
    for delimiter in _DELIMITERS:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        header = _Header(index, delimiter, [" ".join(cell.lower().split()) for cell in cells])
        if header.positions("time"):
            return header
    return None


def _records(lines: list[str], header: _Header, source: str) -> Iterator[tuple[int, list[str]]]:
    width = max(position for position, title in enumerate(header.titles, 1) if title)
    for number, line in enumerate(lines[header.index + 1 :], header.index + 2):
        if _NSYS_MESSAGE.match(line):
            return
        try:
            [cells] = csv.reader([line.rstrip(" ")], delimiter=header.delimiter, skipinitialspace=True, strict=True)
        except csv.Error as error:
            raise InputError(f"{source}:{number}: The file is cut off or damaged here ({error}).") from None
        if not any(cell.strip() for cell in cells):
            continue
        if len(cells) < width or any(cell.strip() for cell in cells[len(header.titles) :]):
            raise InputError(
                f"{source}:{number}: The file is cut off or damaged here: "
                f"the header has {width} columns, and this row has {len(cells)}."
            )
        yield number, cells


def _why_no_table(lines: list[str], has_other_tables: bool) -> str:
    if not any(line.strip() for line in lines):
        return "is empty. nsys writes an empty summary when no CUDA kernel ran."
    if complaint := next((line for line in lines if re.match(r"\s*(ERROR:|SKIPPED:.*kernel)", line)), None):
        return f"has no kernels. nsys said: {complaint.strip()[:300]}"
    if has_other_tables:
        return f"has no table of kernels, only another report or a header that is cut off. {_HOW_TO_MAKE_ONE}"
    return f"has no CSV header with the columns 'Total Time (ns)' and 'Name'. {_HOW_TO_MAKE_ONE}"
