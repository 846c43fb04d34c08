"""Reads nsys's `cuda_gpu_kern_sum` CSV, and refuses one that is ambiguous or has lost rows."""

from collections.abc import Sequence
from fractions import Fraction

from foxcore.errors import InputError
from foxctl.profiles.csv_table import Row, find_kernel_table
from foxctl.profiles.figures import DECIMAL_MARKS, Figure, parse_figure, rounding_errors
from foxctl.profiles.profile import Profile, by_name

_NANOSECONDS = {
    **dict.fromkeys(["ns", "nsec", "nanoseconds"], 1),
    **dict.fromkeys(["us", "usec", "microseconds", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"], 10**3),
    **dict.fromkeys(["ms", "msec", "milliseconds"], 10**6),
    **dict.fromkeys(["s", "sec", "seconds"], 10**9),
}
_NUMERIC = {"time": "total time", "share": "Time (%)", "launches": "number of instances"}
_SHARE_ROUNDING = Fraction(1, 20)

Columns = dict[str, list[Figure]]


def read_kernel_summary(content: bytes, source: str) -> Profile:
    table = find_kernel_table(content, source)
    if table.unit not in _NANOSECONDS:
        problem = f"is in an unknown unit, {table.unit!r}" if table.unit else "names no unit"
        raise InputError(f"{source} is ambiguous: its time column {problem}. Title it like 'Total Time (ns)'.")
    if not table.rows:
        raise InputError(f"{source} has a header and no kernels: it is cut off, or no CUDA kernel ran.")
    for row in table.rows:
        if row.cells["name"].casefold() in ("", "total", "sum"):
            raise InputError(f"{source}:{row.line}: This row names no kernel. It is cut off, or a sum to be removed.")

    scale = _NANOSECONDS[table.unit]
    columns = _read_figures(table.rows, source, whole_times=scale == 1)
    times, errors = [figure.value for figure in columns["time"]], rounding_errors(columns["time"])
    if "share" in columns:
        _refuse_missing_rows(columns["share"], times, errors, source)
    names = [row.cells["name"] for row in table.rows]
    launches = [int(figure.value) for figure in columns.get("launches", [])] or [0] * len(names)
    kernels = by_name(zip(names, (time * scale for time in times), launches, strict=True))
    # nsys measures whole nanoseconds, so a figure that shows them is exact.
    return Profile(source, kernels, rounding=sum((error * scale for error in errors if error * scale > 1), Fraction(0)))


def _read_figures(rows: Sequence[Row], source: str, *, whole_times: bool) -> Columns:
    """The decimal mark is the one with which every figure of the file makes sense."""
    readings, failures = [], []
    for mark in DECIMAL_MARKS:
        columns: Columns = {column: [] for column in _NUMERIC if column in rows[0].cells}
        for row, column in ((row, column) for row in rows for column in columns):
            text = row.cells[column]
            figure = parse_figure(text.removesuffix("%").strip() if column == "share" else text, mark)
            if figure is None or (column == "launches" and figure.value.denominator > 1):
                failures.append((row.line, f"{text[:40]!r} cannot be a {_NUMERIC[column]}."))
                break
            columns[column].append(figure)
        else:
            readings.append(columns)
    if not readings:
        line, problem = max(failures)
        raise InputError(f"{source}:{line}: {problem}")
    if whole_times:
        readings = [one for one in readings if all(time.value.denominator == 1 for time in one["time"])] or readings
    for row, first, last in zip(rows, readings[0]["time"], readings[-1]["time"], strict=True):
        if first.value != last.value:
            raise InputError(
                f"{source}:{row.line}: {row.cells['time']!r} is ambiguous: "
                "nothing in the file says whether its mark groups thousands or starts the decimals."
            )
    return readings[0]


def _refuse_missing_rows(
    shares: Sequence[Figure], times: Sequence[Fraction], time_errors: Sequence[Fraction], source: str
) -> None:
    """A file cut between two rows is still valid CSV, but `Time (%)` remembers the whole."""
    percents = [share.value for share in shares]
    # A spreadsheet may have rounded them further. Few figures can all be whole by chance, which only costs precision.
    slack = max(_SHARE_ROUNDING, rounding_errors(shares)[0])
    too_few_percent = sum(percents) + slack * len(percents) < 100

    # Each row also brackets the true total. That is the sharper test, unless figures were edited and disagree.
    rows = list(zip(times, time_errors, percents, strict=True))
    at_least = max((time - error) * 100 / (percent + slack) for time, error, percent in rows)
    at_most = [(time + error) * 100 / (percent - slack) for time, error, percent in rows if percent > slack]
    too_little_time = sum(times) + sum(time_errors) < at_least <= min(at_most, default=at_least)

    if too_few_percent or too_little_time:
        raise InputError(
            f"{source} is cut off: rows are missing, and its Time (%) column adds up to {float(sum(percents)):.1f}."
        )
