"""Reads nsys's `cuda_gpu_kern_sum` report and those beside it, and refuses one that is ambiguous or has lost rows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from foxcore.errors import InputError
from foxctl.profiles.csv_table import Tables
from foxctl.profiles.figures import DECIMAL_MARKS, Column, count_figures, parse_column, parse_figure, rounding_errors
from foxctl.profiles.profile import GRAPH_LAUNCH, Profile, by_name, refuse_unseen_graphs
from foxctl.profiles.table import NsysTable

_NANOSECONDS = {
    **dict.fromkeys(["ns", "nsec", "nanoseconds"], 1),
    **dict.fromkeys(["us", "usec", "microseconds", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"], 10**3),
    **dict.fromkeys(["ms", "msec", "milliseconds"], 10**6),
    **dict.fromkeys(["s", "sec", "seconds"], 10**9),
}
_NUMERIC = {"share": "Time (%)", "time": "total time", "launches": "number of instances"}
_SHARE_ROUNDING = Fraction(1, 20)

Columns = Mapping[str, Sequence[str]]


def read_kernel_summary(content: bytes, source: str) -> Profile:
    tables = Tables(content, source)
    profile = _read_table(tables.kernels(), source)
    calls = _cuda_calls(tables)
    refuse_unseen_graphs(calls, profile.launches, source)
    unsure = not calls or any(map(GRAPH_LAUNCH.match, calls))
    return replace(profile, memory=_memory(tables, source), may_hide_graphs=unsure)


def _cuda_calls(tables: Tables) -> dict[str, int]:
    """How often each function of CUDA was called. Empty unless that shows whether graphs were launched."""
    calls: dict[str, int] = {}
    whole = False
    for header in tables.of("calls"):
        with suppress(InputError):
            table = tables.read(header)
            rows = zip(table.columns["name"], table.columns.get("api-calls", []), strict=False)
            counts = {name: int(re.sub(r"\D", "", count)[:30] or 0) for name, count in rows if name.startswith("cu")}
            if counts:
                calls |= counts
                _read_table(table, "")
                whole = True
    return calls if whole or any(map(GRAPH_LAUNCH.match, calls)) else {}


def _memory(tables: Tables, source: str) -> Fraction | None:
    """A damaged table of copies does not spoil that of the kernels. It counts as not shown, which a note says."""
    if headers := tables.of("memory"):
        with suppress(InputError):
            table = tables.only(headers)
            return _read_table(table, source).nanoseconds if table else None
        return None
    return Fraction(0) if "does not contain GPU memory data" in tables.text else None


def _read_table(table: NsysTable, source: str) -> Profile:
    if table.unit not in _NANOSECONDS:
        problem = f"is in an unknown unit, {table.unit!r}" if table.unit else "names no unit"
        raise InputError(f"{source} is ambiguous: its time column {problem}. Title it like 'Total Time (ns)'.")
    if not table.lines:
        raise InputError(f"{source} has a header and no kernels: it is cut off, or no CUDA kernel ran.")
    names = table.columns["name"]
    for line, name in zip(table.lines, names, strict=True):
        if len(name) < 6 and name.casefold() in ("", "total", "sum"):
            raise InputError(f"{source}:{line}: This row names no kernel. It is cut off, or a sum to be removed.")

    scale = _NANOSECONDS[table.unit]
    cells = {column: table.columns[column] for column in _NUMERIC if column in table.columns}
    if "%" in "".join(cells.get("share", [])):
        cells["share"] = [text.removesuffix("%").strip() for text in cells["share"]]
    mark, times, launches = _read_figures(cells, table.lines, source, whole_times=scale == 1)
    if "share" in cells:
        _refuse_missing_rows(cells["share"], mark, times, source)
    kernels = by_name(zip(names, times.times(scale), launches, strict=True))
    errors = {spread * times.step * scale / 2: count for spread, count in Counter(times.spreads).items()}
    # nsys measures whole nanoseconds, so a figure that shows them is exact.
    return Profile(source, kernels, rounding=Fraction(sum(error * n for error, n in errors.items() if error > 1)))


def _read_figures(
    cells: Columns, lines: Sequence[int], source: str, *, whole_times: bool
) -> tuple[str, Column, list[int]]:
    """The decimal mark with which every figure of the table makes sense, and with it the times and launches."""
    readings, failures = [], []
    for mark in DECIMAL_MARKS:
        bad, column = len(lines), "time"
        for each in cells:
            if (good := count_figures(cells[each][:bad], mark)) < bad:
                bad, column = good, each
        if bad == len(lines):
            counts = parse_column(cells["launches"], mark).times(1) if "launches" in cells else [0] * len(lines)
            launches = list(map(int, counts))
            if launches != counts:
                bad, column = next(row for row, count in enumerate(counts) if count % 1), "launches"
        if bad < len(lines):
            failures.append((lines[bad], f"{cells[column][bad][:40]!r} cannot be a {_NUMERIC[column]}."))
        else:
            readings.append((mark, parse_column(cells["time"], mark), launches))
    if not readings:
        line, problem = max(failures)
        raise InputError(f"{source}:{line}: {problem}")
    if whole_times and len(readings) > 1:
        readings = [one for one in readings if all(time.denominator == 1 for time in one[1].times(1))] or readings
    if len(readings) > 1:
        for line, text, first, last in zip(lines, cells["time"], *(one[1].times(1) for one in readings), strict=True):
            if first != last:
                raise InputError(
                    f"{source}:{line}: {text!r} is ambiguous: "
                    "nothing in the file says whether its mark groups thousands or starts the decimals."
                )
    return readings[0]


def _refuse_missing_rows(shares: Sequence[str], mark: str, times: Column, source: str) -> None:
    """A table cut between two rows still looks whole, but `Time (%)` remembers the rest."""
    counts = Counter(shares)
    figures = {text: figure for text in counts if (figure := parse_figure(text, mark))}
    # A spreadsheet may have rounded them further. Few figures can all be whole by chance, which only costs precision.
    slack = max(_SHARE_ROUNDING, rounding_errors(list(figures.values()))[0])
    percent = sum(figures[text].value * count for text, count in counts.items())
    too_few_percent = percent + slack * len(shares) < 100

    # Each row also brackets the true total. That is the sharper test, unless figures were edited and disagree.
    # Of the rows with one share, only the extremes matter. Times are in half steps.
    lows, highs = dict.fromkeys(counts, -1), dict.fromkeys(counts, 2 * max(times.values) + max(times.spreads))
    for text, time, spread in zip(shares, times.values, times.spreads, strict=True):
        if 2 * time - spread > lows[text]:
            lows[text] = 2 * time - spread
        if 2 * time + spread < highs[text]:
            highs[text] = 2 * time + spread
    at_least = max(lows[text] * 100 / (share.value + slack) for text, share in figures.items())
    at_most = [highs[text] * 100 / (share.value - slack) for text, share in figures.items() if share.value > slack]
    too_little_time = 2 * sum(times.values) + sum(times.spreads) < at_least <= min(at_most, default=at_least)

    if too_few_percent or too_little_time:
        raise InputError(
            f"{source} is cut off: rows are missing, and its Time (%) column adds up to {float(percent):.1f}."
        )
