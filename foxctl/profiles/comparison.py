"""Kernel time per epoch, before and after, and which kernels account for the change."""

import heapq
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from foxcore.errors import InputError
from foxctl.profiles.blind_spots import blind_spots
from foxctl.profiles.cut_names import match_cut_names
from foxctl.profiles.profile import KernelTime, Profile

Status = Literal["both", "new", "vanished"]
_Rank = tuple[Fraction | int, str, Status]
"""The larger a kernel's change, the earlier it sorts."""
_ABSENT = KernelTime()


@dataclass(frozen=True)
class Side:
    profile: Profile
    epochs: int
    epochs_from: Literal["option", "nvtx", "assumed"]

    @property
    def per_epoch(self) -> Fraction:
        return self.profile.nanoseconds / self.epochs

    def kernel(self, name: str) -> KernelTime:
        return self.profile.kernels.get(name, _ABSENT)


@dataclass(frozen=True, slots=True)
class KernelChange:
    """Times are nanoseconds per epoch."""

    name: str
    status: Status
    before: Fraction
    after: Fraction
    launches_before: Fraction
    launches_after: Fraction

    @property
    def difference(self) -> Fraction:
        return self.after - self.before

    @property
    def percent(self) -> Fraction | None:
        return self.difference * 100 / self.before if self.before else None


@dataclass(frozen=True)
class Comparison:
    before: Side
    after: Side
    threshold: Fraction
    kernels: list[KernelChange]
    """Those that moved the total most come first."""
    notes: list[str]
    unlisted: int = 0
    """How many more kernels there are."""

    @property
    def percent(self) -> Fraction:
        return self.share_of_total(self.after.per_epoch - self.before.per_epoch)

    @property
    def percent_with_memory(self) -> Fraction | None:
        """Of kernels, copies and memsets together, if both profiles show them."""
        old, new = self.before, self.after
        if old.profile.memory is None or new.profile.memory is None:
            return None
        before = old.per_epoch + old.profile.memory / old.epochs
        return (new.per_epoch + new.profile.memory / new.epochs) * 100 / before - 100

    @property
    def regressed(self) -> bool:
        """By either figure, so that copies can neither hide time nor dilute a slower kernel."""
        return max(self.percent, self.percent_with_memory or 0) > self.threshold

    def share_of_total(self, difference: Fraction) -> Fraction:
        """In percentage points. Those of all the kernels add up to `percent`."""
        return difference * 100 / self.before.per_epoch


def parse_epochs(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([1-9]\d{0,8})\s*(?:,\s*([1-9]\d{0,8})\s*)?", text, re.ASCII)
    if not match:
        raise InputError(f"--epochs cannot be {text!r}. Give a whole number above zero, or one for each profile: 3,5")
    return int(match[1]), int(match[2] or match[1])


def parse_threshold(text: str) -> Fraction:
    match = re.fullmatch(r"\s*\+?(\d{1,9}(?:\.\d{0,9})?|\.\d{1,9})\s*%?\s*", text, re.ASCII)
    if not match:
        raise InputError(f"--threshold cannot be {text!r}. Give a percentage of zero or more, such as 20 or 2.5.")
    return Fraction(match[1])


def compare(
    before: Profile, after: Profile, epochs: tuple[int, int] | None, threshold: Fraction, top: int | None = None
) -> Comparison:
    """With `top`, it lists only the kernels that a table of that length can need, which is much quicker."""
    old, new = _sides(*match_cut_names(before, after), epochs)
    ranks = _ranks(old, new)
    vanished = [name for _, name, _ in ranks["vanished"]]
    notes = [
        *_epoch_notes(old, new),
        *_rounding_notes(old, new, threshold),
        *blind_spots(old.profile, new.profile, vanished, Fraction(old.epochs, new.epochs), threshold),
    ]
    listed = sorted(rank for group in ranks.values() for rank in (heapq.nsmallest(2 * top, group) if top else group))
    kernels = [_change(name, status, old, new) for _, name, status in listed]
    unlisted = sum(map(len, ranks.values())) - len(kernels)
    return Comparison(old, new, threshold, kernels, list(dict.fromkeys(notes)), unlisted)


def _ranks(old: Side, new: Side) -> dict[Status, list[_Rank]]:
    ranks: dict[Status, list[_Rank]] = {"both": [], "new": []}
    left = dict(old.profile.kernels)
    for name, kernel in new.profile.kernels.items():
        earlier = left.pop(name, _ABSENT)
        status: Status = "new" if earlier is _ABSENT else "both"
        moved = kernel.nanoseconds * old.epochs - earlier.nanoseconds * new.epochs
        ranks[status].append((-moved if moved > 0 else moved, name, status))
    ranks["vanished"] = [(-kernel.nanoseconds * new.epochs, name, "vanished") for name, kernel in left.items()]
    return ranks


def _change(name: str, status: Status, old: Side, new: Side) -> KernelChange:
    before, after = old.kernel(name), new.kernel(name)
    times = Fraction(before.nanoseconds, old.epochs), Fraction(after.nanoseconds, new.epochs)
    launches = _launch_rate(before.launches, old.epochs), _launch_rate(after.launches, new.epochs)
    return KernelChange(name, status, *times, *launches)


@lru_cache(maxsize=4096)
def _launch_rate(launches: int, epochs: int) -> Fraction:
    """Fractions are slow to make, and most kernels share a few counts."""
    return Fraction(launches, epochs)


def _sides(before: Profile, after: Profile, epochs: tuple[int, int] | None) -> tuple[Side, Side]:
    if epochs:
        return Side(before, epochs[0], "option"), Side(after, epochs[1], "option")
    if before.epochs and after.epochs:
        return Side(before, before.epochs, "nvtx"), Side(after, after.epochs, "nvtx")
    for counted, other in ((before, after), (after, before)):
        if counted.epochs:
            raise InputError(
                f"The number of epochs is ambiguous: {counted.source} marks {counted.epochs} with NVTX ranges, "
                f"and {other.source} marks none. Give it with --epochs N or --epochs N,M."
            )
    return Side(before, 1, "assumed"), Side(after, 1, "assumed")


def _epoch_notes(old: Side, new: Side) -> list[str]:
    if old.epochs_from == "assumed":
        return ["Neither profile marks its epochs, so each counts as one. If they differ, give --epochs N,M."]
    return [
        f"{side.profile.source} marks {side.profile.epochs} epochs with NVTX ranges, but --epochs says {side.epochs}."
        for side in (old, new)
        if side.profile.epochs not in (None, side.epochs)
    ]


def _rounding_notes(old: Side, new: Side, threshold: Fraction) -> list[str]:
    """Raises if the rounding in the files could decide the verdict."""
    rounded = " and ".join(side.profile.source for side in (old, new) if side.profile.rounding)
    old_error, new_error = old.profile.rounding / old.epochs, new.profile.rounding / new.epochs
    if old_error < old.per_epoch:
        lowest = (new.per_epoch - new_error) * 100 / (old.per_epoch + old_error) - 100
        highest = (new.per_epoch + new_error) * 100 / (old.per_epoch - old_error) - 100
        if not lowest <= threshold < highest:
            span = f"{float(lowest):+.2f}% to {float(highest):+.2f}%"
            matters = highest - lowest > Fraction(1, 100)
            return (
                [f"The times in {rounded} are rounded, so the change may be anything from {span}."] if matters else []
            )
    raise InputError(f"The times in {rounded} are rounded so far that the verdict is ambiguous. Export them in ns.")
