"""Reads a profile from disk. Its content tells what kind it is."""

from pathlib import Path

from foxcore.errors import InputError
from foxctl.profiles.kernel_summary import read_kernel_summary
from foxctl.profiles.profile import Profile
from foxctl.profiles.sqlite_export import read_export, read_report

MAX_CSV_BYTES = 64 * 2**20

_SQLITE = b"SQLite format 3\0"
_NSYS_REPORT = b"NVIDIA Tegra Profiler Report"


def read_profile(path: Path, source: str) -> Profile:
    """`source` is what messages call it."""
    try:
        with path.open("rb") as file:
            start = file.peek()
            if not start:
                raise InputError(f"{source} is empty. nsys writes an empty summary when no CUDA kernel ran.")
            if start.startswith(_SQLITE):
                profile = read_export(path, source)
            elif start.startswith(_NSYS_REPORT) or path.suffix == ".nsys-rep":
                profile = read_report(path, source)
            else:
                content = file.read(MAX_CSV_BYTES + 1)
                if len(content) > MAX_CSV_BYTES:
                    raise InputError(f"{source} is over {MAX_CSV_BYTES // 2**20} MiB, too large for a kernel summary.")
                profile = read_kernel_summary(content, source)
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}.") from None
    if profile.nanoseconds <= 0:
        raise InputError(f"The kernels of {source} took no time at all. If the times are rounded, export them in ns.")
    return profile
