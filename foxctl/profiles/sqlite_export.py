"""Reads nsys's SQLite export, and makes one from a report."""

import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from foxcore.errors import InputError
from foxctl.profiles.profile import Profile, by_name

_EPOCH = re.compile(r"epoch([\s_:#=/-]*\d+(\s*(/|of)\s*\d+)?)?", re.IGNORECASE)
_KERNELS = """
    SELECT coalesce(names.value, '(unnamed)'), totals.nanoseconds, totals.launches
    FROM (
        SELECT demangledName, sum("end" - start) AS nanoseconds, count(*) AS launches
        FROM CUPTI_ACTIVITY_KIND_KERNEL GROUP BY demangledName
    ) AS totals
    LEFT JOIN StringIds AS names ON names.id = totals.demangledName
"""
_RANGES_LIKE_EPOCHS = """
    SELECT coalesce(events.text, names.value) AS label, events.start, events."end"
    FROM NVTX_EVENTS AS events LEFT JOIN StringIds AS names ON names.id = events.textId
    WHERE events."end" IS NOT NULL AND label LIKE 'epoch%'
    ORDER BY events.start
"""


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
            tables = {name for [name] in database.execute("SELECT name FROM sqlite_master")}
            [pages], [page_size] = (database.execute(f"PRAGMA {key}").fetchone() for key in ("page_count", "page_size"))
            if path.stat().st_size < pages * page_size:
                raise InputError(f"{source} is cut off: its last page is incomplete.")
            if "StringIds" not in tables:
                raise InputError(f"{source} is an SQLite database, but not an export of nsys.")
            # nsys leaves out tables that have no rows.
            rows = database.execute(_KERNELS).fetchall() if "CUPTI_ACTIVITY_KIND_KERNEL" in tables else []
            ranges = database.execute(_RANGES_LIKE_EPOCHS).fetchall() if "NVTX_EVENTS" in tables else []
    except sqlite3.Error as error:
        raise InputError(f"{source} is cut off or damaged: {error}.") from None
    if not rows:
        raise InputError(f"{source} has no kernels: none ran, or CUDA was not traced.")
    kernels = by_name((name, Fraction(nanoseconds or 0), launches) for name, nanoseconds, launches in rows)
    return Profile(source, kernels, epochs=_count_epochs(ranges) or None)


def _count_epochs(ranges: list[tuple[str, int, int]]) -> int:
    """Ranges of one name that overlap are one epoch, marked by several threads or processes."""
    epochs = 0
    open_until: dict[str, int] = {}
    for label, start, end in ranges:
        if _EPOCH.fullmatch(label.strip()):
            epochs += start >= open_until.get(label, start)
            open_until[label] = max(end, open_until.get(label, end))
    return epochs
