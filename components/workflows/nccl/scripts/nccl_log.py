"""Reads the output of one nccl-tests program."""

import re
from dataclasses import dataclass, field

_MPIRUN_TAG = re.compile(r"^\[[^\]\n]*\]<std(?:out|err)>:", re.MULTILINE)
# NCCL writes its messages whenever it likes, also in the middle of a row.
_NCCL_MESSAGE = re.compile(r"(?:\[[\d :.-]+\] )?[A-Za-z][\w.-]*:\d+:\d+ \[\d+\] (?:\S+ )?NCCL (?:INFO|WARN) .*\n")
_DEVICE = re.compile(r"# +Rank +(\d+) .* on +(\S+) device +\d+ \[[^\]]*\] (.*)")
_ROW = re.compile(r" *\d+ +\d+ +[a-z]\w* ")
_OUT_OF_BOUNDS = re.compile(r"# Out of bounds values *: *(\d+)")
_AVERAGE = re.compile(r"# Avg bus bandwidth *: *(\d[\d.e+-]*)\s")
_VERSION = re.compile(r"NCCL version (\S+)|nccl-library=(\d+)")


@dataclass(frozen=True)
class Timing:
    microseconds: float
    algorithm_bandwidth: float
    bus_bandwidth: float
    """In GB/s."""
    wrong: int | None
    """None where nccl-tests does not check the values."""


@dataclass(frozen=True)
class Row:
    size: int
    out_of_place: Timing
    in_place: Timing


@dataclass(frozen=True)
class Device:
    rank: int
    host: str
    gpu: str


@dataclass
class Sweep:
    nccl_version: str | None = None
    devices: list[Device] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    unreadable_rows: list[str] = field(default_factory=list)
    out_of_bounds: int | None = None
    average_bus_bandwidth: float | None = None

    @property
    def complete(self) -> bool:
        return bool(self.rows) and self.out_of_bounds is not None and self.average_bus_bandwidth is not None

    @property
    def wrong_values(self) -> int:
        counted = sum(timing.wrong or 0 for row in self.rows for timing in (row.out_of_place, row.in_place))
        return counted or self.out_of_bounds or 0

    @property
    def peak_bus_bandwidth(self) -> float | None:
        timings = [timing for row in self.rows for timing in (row.out_of_place, row.in_place)]
        return max((timing.bus_bandwidth for timing in timings), default=None)

    @property
    def large_message_bus_bandwidth(self) -> float | None:
        """The worse of the two at the largest size. The average says little, as small messages dominate it."""
        if not self.rows:
            return None
        largest = max(self.rows, key=lambda row: row.size)
        return min(largest.out_of_place.bus_bandwidth, largest.in_place.bus_bandwidth)


def read_sweep(text: str) -> Sweep:
    text = _MPIRUN_TAG.sub("", text.replace("\r\n", "\n"))
    version = _VERSION.search(text)
    sweep = Sweep(nccl_version=version[1] or version[2] if version else None)
    columns: list[str] = []
    for line in _NCCL_MESSAGE.sub("", text).splitlines(keepends=True):
        if line.split()[:3] == ["#", "size", "count"]:
            columns = line.split()[1:]
        elif _ROW.match(line):
            try:
                sweep.rows.append(_read_row(columns, line.split()))
            except (ValueError, IndexError):
                sweep.unreadable_rows.append(" ".join(line.split()))
        elif device := _DEVICE.match(line):
            sweep.devices.append(Device(int(device[1]), device[2], device[3].strip()))
        elif count := _OUT_OF_BOUNDS.match(line):
            sweep.out_of_bounds = int(count[1])
        elif average := _AVERAGE.match(line):
            sweep.average_bus_bandwidth = float(average[1])
    return sweep


def _read_row(columns: list[str], cells: list[str]) -> Row:
    """Options add columns, so each timing is found by its `algbw`, which has the time before it."""
    first, second = (index for index, name in enumerate(columns) if name == "algbw")

    def timing(at: int) -> Timing:
        time, algorithm, bus, wrong = cells[at - 1 : at + 3]
        return Timing(float(time), float(algorithm), float(bus), None if wrong == "N/A" else int(float(wrong)))

    return Row(int(cells[0]), timing(first), timing(second))
