"""Finds nsys's tables in a CSV file or a log, among its messages and other output, however the file was saved."""

import codecs
import csv
import re
from collections.abc import Sequence
from operator import itemgetter

from foxcore.errors import InputError
from foxctl.profiles.printed_table import printed_records, printed_titles
from foxctl.profiles.profile import GRAPH_FLAG, GRAPH_LAUNCH
from foxctl.profiles.table import COLUMNS, NSYS_MESSAGE, Header, Kind, NsysTable, Records

_DELIMITERS = ",;\t"
_TOTAL_TIME = re.compile(r"total\s*time", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_PROGRESS_BAR = re.compile(r"\r(?=\[\d+/\d+\] \[|\[=*\d+%)")
_FIRST_TITLES = re.compile(r"(\| *)?Time ?\(%\)[\s,;|]+Total Time")
_UNIT_IN_HEADING = re.compile(r"Statistics \((\w+seconds)\)")
_HOW_TO_MAKE_ONE = "Make one with: nsys stats --report cuda_gpu_kern_sum --format csv --output . REPORT"


class Tables:
    def __init__(self, content: bytes, source: str) -> None:
        self.text, self._source = _decode(content), source
        plain = "\r" not in self.text
        self._lines = (self.text if plain else re.sub(r"\r+\n|\r", "\n", _PROGRESS_BAR.sub("", self.text))).split("\n")
        likely = ((index, line) for index, line in enumerate(self._lines) if "otal" in line or "OTAL" in line)
        self._headers = [header for index, line in likely if (header := _as_header(index, line))]
        # A program may print anything into a log.
        if "\0" in self.text and all(header.delimiter for header in self._headers):
            if content.startswith(b"PK"):
                raise InputError(f"{source} is a workbook or an archive. Save the table as CSV.")
            raise InputError(f"{source} is damaged, or is not a CSV file, a log, an SQLite export or an nsys report.")

    def of(self, kind: Kind) -> list[Header]:
        return [header for header in self._headers if header.kind == kind]

    def kernels(self) -> NsysTable:
        headers = self.of("kernels")
        if not headers:
            raise InputError(f"{self._source} {self._why_no_table()}")
        if table := self.only(headers):
            return table
        starts = " and ".join(str(header.index + 1) for header in headers[:5])
        raise InputError(f"{self._source} is ambiguous: kernel tables start on lines {starts}. Keep one.")

    def only(self, headers: Sequence[Header]) -> NsysTable | None:
        """A log has the same table twice if `nsys stats` followed `nsys profile --stats=true`."""
        if len(headers) > 1 and any(header.delimiter for header in headers):
            return None
        first, *others = map(self.read, headers)
        return first if all(other.columns == first.columns for other in others) else None

    def read(self, header: Header) -> NsysTable:
        positions = {column: header.positions(column) for column in COLUMNS}
        for found in positions.values():
            if len(found) > 1:
                title = header.titles[found[0]]
                raise InputError(f"{self._source} is ambiguous: it has two columns like {title!r}. Keep one.")
        end = next((other.index for other in self._headers if other.index > header.index), None)
        lines = _without_prefix(self._lines[header.index + 1 : end], header.prefix)
        wanted = {column: found[0] for column, found in positions.items() if found}
        pick, numbers, picked = itemgetter(*wanted.values()), [], list[str]()
        for number, cells in (_csv_records if header.delimiter else printed_records)(lines, header, self._source):
            numbers.append(number)
            picked += pick(cells)
        columns = {column: list(map(str.strip, picked[place :: len(wanted)])) for place, column in enumerate(wanted)}
        return NsysTable(self._unit(header), numbers, columns)

    def _unit(self, header: Header) -> str | None:
        title = COLUMNS["time"].fullmatch(header.titles[header.positions("time")[0]])
        # nsys of 2019 and 2020 gave it in the heading.
        heading = _UNIT_IN_HEADING.search("\n".join(self._lines[max(header.index - 4, 0) : header.index]))
        return (title and title["unit"]) or (heading[1] if heading else None)

    def _why_no_table(self) -> str:
        if not self.text.strip():
            return "is empty. nsys writes an empty summary when no CUDA kernel ran."
        if GRAPH_LAUNCH.search(self.text):
            return f"has no table of kernels. nsys lists those of its CUDA graphs only with {GRAPH_FLAG}."
        if complaint := re.search(r"^\s*ERROR:.*|SKIPPED:.*kernel.*", self.text, re.MULTILINE):
            return f"has no kernels. nsys said: {complaint[0].strip()[:300]}"
        if self._headers:
            return f"has no table of kernels, only another report or a header that is cut off. {_HOW_TO_MAKE_ONE}"
        return f"has no CSV header or printed table with the columns 'Total Time (ns)' and 'Name'. {_HOW_TO_MAKE_ONE}"


def _decode(content: bytes) -> str:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252", "replace")
    text = text.removesuffix("\x1a").replace("\N{NO-BREAK SPACE}", " ")
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _as_header(index: int, line: str) -> Header | None:
    if len(line) > 20_000 or not _TOTAL_TIME.search(line):
        return None
    first = _FIRST_TITLES.search(line)
    prefix = line[: first.start()] if first else ""
    if prefix.rstrip(" ").endswith((",", ";")) or prefix.endswith("\t"):
        prefix = ""  # It is more columns.
    line = line[len(prefix) :]
    for delimiter in _DELIMITERS:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        header = Header(index, delimiter, [" ".join(cell.lower().split()) for cell in cells], prefix)
        if header.positions("time"):
            return header
    header = Header(index, None, printed_titles(line), prefix)
    return header if first and header.positions("time") else None


def _without_prefix(lines: list[str], prefix: str) -> list[str]:
    """Each line has the header's prefix, but for its digits and padding."""
    if not prefix.strip():
        return lines
    parts = re.findall(r"\d+|\s+|.", prefix.strip())
    shapes = (r"\s*\d++" if part.isdigit() else r"\s*" if part.isspace() else re.escape(part) for part in parts)
    pattern = re.compile(r"\s*" + "".join(shapes).replace(r"\s*\s*", r"\s*"))
    return [line[match.end() :] if (match := pattern.match(line)) else line for line in lines]


def _csv_records(lines: Sequence[str], header: Header, source: str) -> Records:
    width = max(position for position, title in enumerate(header.titles, 1) if title)
    [time], delimiter = header.positions("time"), header.delimiter or ","
    start = header.index + 2
    for number, line in enumerate(lines, start):
        # A row as nsys writes it has quotes only around its last cell, and splits much quicker without `csv`.
        parts = line.split('"')
        cells = parts[0].split(delimiter)
        if len(cells) == width and cells[time][:1].isdigit():
            if len(parts) == 1:
                yield number, cells
                continue
            if len(parts) == 3 and not cells[-1] and not parts[2]:
                cells[-1] = parts[1]
                yield number, cells
                continue
        if NSYS_MESSAGE.match(line):
            return
        try:
            [cells] = csv.reader([line.rstrip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True)
            if not any(cell.strip() for cell in cells):
                continue
            if len(cells) < width or any(cell.strip() for cell in cells[len(header.titles) :]):
                raise csv.Error(f"the header has {width} columns, and this row has {len(cells)}")
        except csv.Error as error:
            # After an empty line a log goes on. If that was a row after all, `Time (%)` shows it.
            if number - start > 1 and header.positions("share") and not lines[number - start - 1].strip():
                return
            raise InputError(f"{source}:{number}: The file is cut off or damaged here: {error}.") from None
        yield number, cells
