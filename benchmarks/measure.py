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

from components.project import Project

ROOT = Path(__file__).parents[1]
FOXCTL = Path(sys.executable).with_name("foxctl")
Start = Callable[[IO[bytes]], "subprocess.Popen[bytes] | subprocess.Popen[str]"]
"""Starts a process that writes to the given file."""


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


def command(*words: str | Path, cwd: Path, **variables: str) -> Start:
    # An installed package has its bytecode, so the warm-up run must be able to write ours.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    return lambda log: subprocess.Popen(words, cwd=cwd, env=environment, stdout=log, stderr=log)


def side_by_side(*starts: Start, rounds: int = 11) -> list[Figures]:
    """The median wall time and peak memory of each, after one round that is not counted."""
    _, *counted = [[_once(start) for start in starts] for _ in range(rounds + 1)]
    return [
        Figures(median(run.seconds for run in runs), median(run.megabytes for run in runs))
        for runs in zip(*counted, strict=True)
    ]


def _once(start: Start) -> Figures:
    with TemporaryFile() as log:
        began = time.perf_counter()
        process = start(log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{process.args!r} failed:\n{log.read().decode()[-4000:]}")
    return Figures(seconds, usage.ru_maxrss * 1024 / 10**6)


def prod_project(folder: Path) -> Project:
    (folder / "manifests").mkdir(parents=True)
    for name in ("Pulumi.yaml", "Pulumi.prod.yaml", "__main__.py"):
        shutil.copy(ROOT / name, folder)
    return Project(folder, "prod", folder / "Pulumi.prod.yaml")
