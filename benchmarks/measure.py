"""Times whole processes, taking turns so that a busy machine slows all of them alike."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from foxcore.project import Project

ROOT = Path(__file__).parents[1]
FOXCTL = Path(sys.executable).with_name("foxctl")
Start = Callable[[IO[bytes]], "subprocess.Popen[bytes] | subprocess.Popen[str]"]
"""Starts a process that writes to the given file."""
_PRINT_PEAK_KIB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Row(NamedTuple):
    work: str
    ours: str
    theirs: str
    result: str
    target: str
    met: bool


@dataclass(frozen=True)
class Figures:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


class Command:
    def __init__(self, *words: str | Path, cwd: Path, **variables: str) -> None:
        self._words, self._cwd = words, cwd
        # An installed package has its bytecode, so the warm-up run must be able to write ours.
        self._environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables

    def __call__(self, log: IO[bytes]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(self._words, cwd=self._cwd, env=self._environment, stdout=log, stderr=log)

    def peak_megabytes(self) -> float:
        """A process inherits its parent's peak, so this one is started from a much smaller parent."""
        words = [sys.executable, "-S", "-c", _PRINT_PEAK_KIB, *self._words]
        return int(subprocess.check_output(words, cwd=self._cwd, env=self._environment)) * 1024 / 10**6


def seconds_of(*starts: Start, rounds: int = 11) -> list[float]:
    """The median wall time of each, after one round that is not counted."""
    _, *counted = [[_once(start) for start in starts] for _ in range(rounds + 1)]
    return [median(runs) for runs in zip(*counted, strict=True)]


def figures_of(*commands: Command, rounds: int = 11) -> list[Figures]:
    times = seconds_of(*commands, rounds=rounds)
    return [Figures(seconds, command.peak_megabytes()) for seconds, command in zip(times, commands, strict=True)]


def _once(start: Start) -> float:
    with TemporaryFile() as log:
        began = time.perf_counter()
        process = start(log)
        if process.wait():
            log.seek(0)
            sys.exit(f"{process.args!r} failed:\n{log.read().decode()[-4000:]}")
        return time.perf_counter() - began


def prod_project(folder: Path) -> Project:
    (folder / "manifests").mkdir(parents=True)
    for name in ("Pulumi.yaml", "Pulumi.prod.yaml", "__main__.py"):
        shutil.copy(ROOT / name, folder)
    return Project(folder, "prod", folder / "Pulumi.prod.yaml")
