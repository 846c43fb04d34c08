"""What a comparison needs of a profile, whichever file it came from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from foxcore.errors import InputError

GRAPH_FLAG = "--cuda-graph-trace=node"
GRAPH_LAUNCH = re.compile(r"cu(da)?GraphLaunch")
_KERNEL_LAUNCH = re.compile(r"cu(da)?Launch(Cooperative)?Kernel")


@dataclass(slots=True, unsafe_hash=True)
class KernelTime:
    """Never changed. It is not frozen only because that takes three times as long to make."""

    nanoseconds: Fraction | int = 0
    launches: int = 0


@dataclass(frozen=True)
class Profile:
    source: str
    kernels: Mapping[str, KernelTime]
    epochs: int | None = None
    """The number of per-epoch NVTX ranges, if there are any."""
    rounding: Fraction = Fraction(0)
    """How many nanoseconds the total may be off, because the file holds rounded figures."""
    memory: Fraction | None = None
    """The nanoseconds of copies and memsets, if the file shows them."""
    may_hide_graphs: bool = False
    devices: Mapping[int, int] = field(default_factory=dict)
    """The nanoseconds of kernels on each GPU, if the file tells GPUs apart."""
    notes: Sequence[str] = ()

    @cached_property
    def nanoseconds(self) -> Fraction:
        return Fraction(sum(kernel.nanoseconds for kernel in self.kernels.values()))

    @cached_property
    def launches(self) -> int:
        return sum(kernel.launches for kernel in self.kernels.values())


def by_name(rows: Iterable[tuple[str, Fraction | int, int]]) -> dict[str, KernelTime]:
    """Adds up rows of name, nanoseconds and launches. Some reports have a row for each launch shape."""
    kernels: dict[str, KernelTime] = {}
    for written, nanoseconds, launches in rows:
        tidy = written.isascii() and "\t" not in written and "  " not in written
        name = written.strip() if tidy else " ".join(written.split())
        kernel = KernelTime(nanoseconds, launches)
        if (so_far := kernels.setdefault(name, kernel)) is not kernel:
            kernels[name] = KernelTime(so_far.nanoseconds + nanoseconds, so_far.launches + launches)
    return kernels


def refuse_unseen_graphs(calls: Mapping[str, int], kernel_launches: int, source: str) -> None:
    """`calls` counts those of the CUDA API. Traced graphs add kernels that no call launched.

    That is at least one for each launch of a graph, less the calls that only captured it.
    """
    graphs, direct = (
        sum(count for name, count in calls.items() if call.match(name)) for call in (GRAPH_LAUNCH, _KERNEL_LAUNCH)
    )
    if graphs and kernel_launches - direct < graphs / 2:
        raise InputError(
            f"{source} has launches of CUDA graphs ({graphs}), and too few kernels to include theirs. "
            f"Profile with {GRAPH_FLAG}. If you did, compare the whole .nsys-rep files."
        )
