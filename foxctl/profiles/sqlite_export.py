"""Reads nsys's SQLite export, and makes one from a report."""

import re
import shutil
import sqlite3
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from foxcore.errors import InputError
from foxctl.profiles.profile import GRAPH_FLAG, Profile, by_name, refuse_unseen_graphs

_EPOCH = re.compile(r"epoch([\s_:#=/-]*\d+(\s*(/|of)\s*\d+)?)?", re.IGNORECASE)
_GRAPHS = "[CUDA graphs]"
_KERNEL, _GRAPH, _API = (f"CUPTI_ACTIVITY_KIND_{kind}" for kind in ("KERNEL", "GRAPH_TRACE", "RUNTIME"))
_MEMORY = ("CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMSET")
_DROPPED = re.compile(r"CUPTI dropped [1-9]\d* records")
_MAYBE_DROPPED = re.compile(r"Not all CUDA events might have been collected|incomplete CUPTI events dropped: [1-9]\d*")
_MOST_UNTIMED = Fraction(1, 100)
_TOTALS = """
    SELECT coalesce(names.value, '(unnamed)'), device, nanoseconds, launches, launches - timed
    FROM (
        SELECT {name} AS name, {device} AS device, coalesce(sum(max("end" - start, 0)), 0) AS nanoseconds,
            count(*) AS launches, count(CASE WHEN "end" > start THEN 1 END) AS timed
        FROM {table} GROUP BY 1, 2
    ) AS totals
    LEFT JOIN StringIds AS names ON names.id = totals.name
"""
_RANGES_LIKE_EPOCHS = """
    SELECT coalesce(events.text, names.value) AS label, events.start, events."end"
    FROM NVTX_EVENTS AS events LEFT JOIN StringIds AS names ON names.id = events.textId
    WHERE events."end" IS NOT NULL AND label LIKE 'epoch%'
    ORDER BY events.start
"""


class _Total(NamedTuple):
    name: str
    device: int | None
    nanoseconds: int
    launches: int
    untimed: int


class _Export:
    """nsys leaves out tables that have no rows, and the columns differ between its versions."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def columns(self, table: str) -> set[str]:
        return {name for [name] in self.database.execute("SELECT name FROM pragma_table_info(?)", [table])}

    def totals(self, table: str, name: str = "NULL") -> list[_Total]:
        columns = self.columns(table)
        query = _TOTALS.format(table=table, name=name, device="deviceId" if "deviceId" in columns else "NULL")
        return [_Total(*row) for row in self.database.execute(query)] if columns else []

    def values(self, table: str, column: str) -> Iterator[str]:
        if column in self.columns(table):
            rows = self.database.execute(f"SELECT {column} FROM {table} WHERE {column} NOTNULL")
            yield from (str(value) for [value] in rows)


def find_nsys() -> str | None:
    return shutil.which("nsys") or shutil.which("nsys", path="/usr/local/cuda/bin")


def read_report(path: Path, source: str) -> Profile:
    nsys = find_nsys()
    if nsys is None:
        raise InputError(f"Reading {source} needs nsys, which is not on PATH. Install it, or use the CSV summary.")
    with TemporaryDirectory() as folder:
        # Under a name of our own: nsys wants this suffix, and leaves nothing beside the user's file.
        report, export = Path(folder, "profile.nsys-rep"), Path(folder, "profile.sqlite")
        report.symlink_to(path.resolve())
        command = [nsys, "export", "--type=sqlite", f"--output={export}", str(report)]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if result.returncode or not export.is_file():
            said = " ".join((result.stderr or result.stdout).replace(str(report), source).split())[-300:]
            raise InputError(f"{source} is cut off, damaged or from a later nsys. nsys said: {said}")
        return read_export(export, source)


def read_export(path: Path, source: str) -> Profile:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            [pages], [page_size] = (database.execute(f"PRAGMA {key}").fetchone() for key in ("page_count", "page_size"))
            if path.stat().st_size < pages * page_size:
                raise InputError(f"{source} is cut off: its last page is incomplete.")
            return _read(_Export(database), source)
    except sqlite3.Error as error:
        raise InputError(f"{source} is cut off or damaged: {error}.") from None


def _read(export: _Export, source: str) -> Profile:
    if not export.columns("StringIds"):
        raise InputError(f"{source} is an SQLite database, but not an export of nsys.")
    # nsys traces a graph either as a whole or node by node, so nothing is counted twice.
    graphs = [total._replace(name=_GRAPHS) for total in export.totals(_GRAPH)]
    totals = export.totals(_KERNEL, "demangledName") + graphs
    launches = sum(total.launches for total in totals)
    nodes = (node for table in (_KERNEL, *_MEMORY) for node in export.values(table, "graphNodeId"))
    if not graphs and all(node == "0" for node in nodes):
        calls = {call.name: call.launches for call in export.totals(_API, "nameId")}
        maybe_of_graphs = 0 if "graphNodeId" in export.columns(_KERNEL) else launches
        refuse_unseen_graphs(calls, maybe_of_graphs, source)
    if not totals:
        raise InputError(f"{source} has no kernels: none ran, or CUDA was not traced.")

    notes = _lost_events(export, sum(total.untimed for total in totals), launches, source)
    if graphs:
        notes.append(f"{source} has CUDA graphs, each timed as a whole. {GRAPH_FLAG} lists their kernels.")
    devices: Counter[int] = Counter()
    for total in totals:
        if total.device is not None:
            devices[total.device] += total.nanoseconds
    ranges = export.database.execute(_RANGES_LIKE_EPOCHS).fetchall() if export.columns("NVTX_EVENTS") else []
    return Profile(
        source,
        by_name((total.name, total.nanoseconds, total.launches) for total in totals),
        epochs=_count_epochs(ranges) or None,
        memory=Fraction(sum(total.nanoseconds for table in _MEMORY for total in export.totals(table))),
        devices=devices,
        notes=notes,
    )


def _lost_events(export: _Export, untimed: int, launches: int, source: str) -> list[str]:
    """Raises if the loss is certain and may be large. nsys warns of a possible one in many a whole profile."""
    said = "\n".join(export.values("DIAGNOSTIC_EVENT", "text"))
    no_time = f"{untimed} of its {launches} launches have no time"
    if (dropped := _DROPPED.search(said)) or untimed > launches * _MOST_UNTIMED:
        raise InputError(f"{source} has lost GPU time: {dropped[0] if dropped else no_time}. Take a shorter profile.")
    doubts = [*_MAYBE_DROPPED.findall(said)[:1], *([no_time] if untimed else [])]
    return [f"{source} may have lost GPU time: {doubt}." for doubt in doubts]


def _count_epochs(ranges: list[tuple[str, int, int]]) -> int:
    """Ranges of one name that overlap are one epoch, marked by several threads or processes.

    Where two spellings overlap, such as a library's `Epoch` and the program's `epoch 3`, only the commoner counts.
    """
    stretches: list[Counter[str]] = []
    open_until: dict[str, int] = {}
    last_end = 0
    for label, start, end in ranges:
        if _EPOCH.fullmatch(label.strip()):
            if not stretches or start >= last_end:
                stretches.append(Counter())
            stretches[-1][re.sub(r"\d+", "0", label)] += start >= open_until.get(label, start)
            open_until[label], last_end = max(end, open_until.get(label, end)), max(end, last_end)
    return sum(max(by_spelling.values()) for by_spelling in stretches)
