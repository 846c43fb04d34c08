"""`foxctl compare` on two large summaries, against the least that a script could do with them."""

import csv
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FOXCTL, Command, Row, figures_of

_KERNELS = 200_000
_TARGET_SECONDS = 3
_TITLES = "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name"
_SCRIPT = """
import csv, sys
old, new = ({row["Name"]: int(row["Total Time (ns)"]) for row in csv.DictReader(open(path))} for path in sys.argv[1:])
moved = sorted(old.keys() | new.keys(), key=lambda name: -abs(new.get(name, 0) - old.get(name, 0)))
print(sum(new.values()) / sum(old.values()), moved[:15])
"""


def speed(folder: Path) -> Iterator[Row]:
    files = [write_summary(folder / f"{seed}.csv", seed) for seed in (1, 2)]
    ours, script = figures_of(
        Command(FOXCTL, "compare", *files, "--epochs=3", cwd=folder),
        Command(sys.executable, "-c", _SCRIPT, *files, cwd=folder),
        rounds=5,
    )
    yield Row(
        f"foxctl compare, two CSV files of {_KERNELS:,} kernels",
        str(ours),
        f"a script with the csv module and no checks: {script}",
        f"{ours.seconds / script.seconds:.1f} times",
        f"{_TARGET_SECONDS} s",
        ours.seconds <= _TARGET_SECONDS,
    )


def write_summary(path: Path, seed: int) -> Path:
    """Synthetic kernels, in nsys's columns and order. One in a hundred is in this file alone."""
    chance = random.Random(seed)
    times = {
        f"void ops::elementwise_kernel<(int){index if index % 100 else f'{index}, (int){seed}'}, float, (bool)0>"
        "(const T2 *, const T2 *, T2 *, unsigned long, int)": chance.randrange(10**3, 10**8)
        for index in range(_KERNELS)
    }
    total = sum(times.values())
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(_TITLES.split(","))
        for name, time in sorted(times.items(), key=lambda kernel: -kernel[1]):
            launches = chance.randrange(1, 1000)
            mean = round(time / launches, 1)
            share = f"{100 * time / total:.1f}"
            writer.writerow([share, time, launches, mean, mean, int(mean), int(mean) + 1, 0.5, name])
    return path
