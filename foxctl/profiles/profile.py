"""What a comparison needs of a profile, whichever file it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class KernelTime:
    nanoseconds: Fraction = Fraction(0)
    launches: int = 0


@dataclass(frozen=True)
class Profile:
    source: str
    kernels: Mapping[str, KernelTime]
    epochs: int | None = None
    """The number of per-epoch NVTX ranges, if there are any."""
    rounding: Fraction = Fraction(0)
    """How many nanoseconds the total may be off, because the file holds rounded figures."""

    @property
    def nanoseconds(self) -> Fraction:
        return sum((kernel.nanoseconds for kernel in self.kernels.values()), Fraction(0))


def by_name(rows: Iterable[tuple[str, Fraction, int]]) -> dict[str, KernelTime]:
    """Adds up rows of name, nanoseconds and launches. Some reports have a row for each launch shape."""
    kernels: dict[str, KernelTime] = {}
    for written, nanoseconds, launches in rows:
        name = " ".join(written.split())
        so_far = kernels.get(name, KernelTime())
        kernels[name] = KernelTime(so_far.nanoseconds + nanoseconds, so_far.launches + launches)
    return kernels
