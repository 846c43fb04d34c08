"""The user's cache of tools: one folder for each set of pins, filled once however many processes ask for it."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from foxctl.console import progress

CACHE_VARIABLE = "FOXHUNT_CACHE"


def cache_dir() -> Path:
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "foxhunt"


def cached(name: str, pins: Iterable[str], install: Callable[[Path], None]) -> Path:
    """The folder that `install` has filled for these pins.

    conda writes a folder's path into its files, so a folder is filled in place and then marked, not renamed.
    """
    digest = hashlib.sha256("\0".join(pins).encode()).hexdigest()[:12]
    folder = cache_dir() / "tools" / f"{name}-{digest}"
    mark = folder / ".installed"
    if mark.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress(f"Waiting for another process to install {name}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not mark.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            mark.touch()
    return folder
