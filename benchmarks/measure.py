"""Times whole processes, taking turns so that a busy machine slows all of them alike."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from foxcore.project import Project

ROOT = Path(__file__).parents[1]
FOXCTL = Path(sys.executable).with_name("foxctl")
COLLECT_AS_FOXCTL = "import atexit, gc; gc.set_threshold(1_000_000); atexit.register(gc.freeze)"
Start = Callable[[IO[bytes]], "subprocess.Popen[bytes] | subprocess.Popen[str]"]
"""Starts a process that writes to the given file."""
_PRINT_SECONDS_AND_PEAK_KIB = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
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
    def __init__(self, *words: str | Path, cwd: Path, finds: bool = False, variables: Mapping[str, str] = {}) -> None:
        """`finds` is for a linter that is expected to complain, and so to exit with 1."""
        self._words, self._cwd, self.status = words, cwd, int(finds)
        # An installed package has its bytecode, so the warm-up run must be able to write ours.
        self._environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | dict(variables)

    def __call__(self, log: IO[bytes]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(self._words, cwd=self._cwd, env=self._environment, stdout=log, stderr=log)

    def run(self) -> tuple[int, str, str]:
        done = subprocess.run(self._words, cwd=self._cwd, env=self._environment, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    def figures(self) -> Figures:
        """Of one run. A process inherits its parent's peak, so this one is started from a much smaller parent."""
        words = [sys.executable, "-S", "-c", _PRINT_SECONDS_AND_PEAK_KIB, *self._words]
        seconds, peak = subprocess.check_output(words, cwd=self._cwd, env=self._environment).split()
        return Figures(float(seconds), int(peak) * 1024 / 10**6)


def seconds_of(*starts: Start, rounds: int = 11) -> list[float]:
    """The median wall time of each, after one round that is not counted."""
    _, *counted = [[_once(start) for start in starts] for _ in range(rounds + 1)]
    return [median(runs) for runs in zip(*counted, strict=True)]


def figures_of(*commands: Command, rounds: int = 11) -> list[Figures]:
    times = seconds_of(*commands, rounds=rounds)
    return [Figures(seconds, command.figures().megabytes) for seconds, command in zip(times, commands, strict=True)]


def _once(start: Start) -> float:
    with TemporaryFile() as log:
        began = time.perf_counter()
        process = start(log)
        if process.wait() != (start.status if isinstance(start, Command) else 0):
            log.seek(0)
            sys.exit(f"{process.args!r} failed:\n{log.read().decode()[-4000:]}")
        return time.perf_counter() - began


def prod_project(folder: Path) -> Project:
    (folder / "manifests").mkdir(parents=True)
    for name in ("Pulumi.yaml", "Pulumi.prod.yaml", "__main__.py"):
        shutil.copy(ROOT / name, folder)
    return Project(folder, "prod", folder / "Pulumi.prod.yaml")
