"""Kernel time per epoch, before and after, and which kernels account for the change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, overload

from foxcore.errors import InputError
from foxctl.profiles.blind_spots import blind_spots
from foxctl.profiles.cut_names import match_cut_names
from foxctl.profiles.profile import KernelTime, Profile

Status = Literal["both", "new", "vanished"]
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


@dataclass(frozen=True)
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


class Changes(Sequence[KernelChange]):
    """Those that moved the total most come first. Each is worked out when it is asked for, since few ever are."""

    def __init__(self, old: Side, new: Side) -> None:
        self._old, self._new = old, new
        left = dict(old.profile.kernels)
        moved = [
            (-abs(kernel.nanoseconds * old.epochs - left.pop(name, _ABSENT).nanoseconds * new.epochs), name)
            for name, kernel in new.profile.kernels.items()
        ]
        moved += [(-kernel.nanoseconds * new.epochs, name) for name, kernel in left.items()]
        self.vanished = left
        self.names = [name for _, name in sorted(moved)]

    def status(self, name: str) -> Status:
        if name not in self._old.profile.kernels:
            return "new"
        return "both" if name in self._new.profile.kernels else "vanished"

    def of(self, name: str) -> KernelChange:
        sides = (self._old, self._new)
        before, after = (Fraction(side.kernel(name).nanoseconds, side.epochs) for side in sides)
        launches = (Fraction(side.kernel(name).launches, side.epochs) for side in sides)
        return KernelChange(name, self.status(name), before, after, *launches)

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, index: int) -> KernelChange: ...
    @overload
    def __getitem__(self, index: slice) -> list[KernelChange]: ...
    def __getitem__(self, index: int | slice) -> KernelChange | list[KernelChange]:
        return list(map(self.of, self.names[index])) if isinstance(index, slice) else self.of(self.names[index])


@dataclass(frozen=True)
class Comparison:
    before: Side
    after: Side
    threshold: Fraction
    kernels: Changes
    notes: list[str]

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


def compare(before: Profile, after: Profile, epochs: tuple[int, int] | None, threshold: Fraction) -> Comparison:
    old, new = _sides(*match_cut_names(before, after), epochs)
    changes = Changes(old, new)
    notes = [
        *_epoch_notes(old, new),
        *_rounding_notes(old, new, threshold),
        *blind_spots(old.profile, new.profile, changes.vanished, Fraction(old.epochs, new.epochs), threshold),
    ]
    return Comparison(old, new, threshold, changes, list(dict.fromkeys(notes)))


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
