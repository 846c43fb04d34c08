"""Kernel time per epoch, before and after, and which kernels account for the change."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from foxcore.errors import InputError
from foxctl.profiles.profile import KernelTime, Profile


@dataclass(frozen=True)
class Side:
    profile: Profile
    epochs: int
    epochs_from: Literal["option", "nvtx", "assumed"]

    @property
    def per_epoch(self) -> Fraction:
        return self.profile.nanoseconds / self.epochs

    def kernel(self, name: str) -> KernelTime:
        return self.profile.kernels.get(name, KernelTime())


@dataclass(frozen=True)
class KernelChange:
    """Times are nanoseconds per epoch."""

    name: str
    status: Literal["both", "new", "vanished"]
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

    @property
    def percent(self) -> Fraction:
        return self.share_of_total(self.after.per_epoch - self.before.per_epoch)

    @property
    def regressed(self) -> bool:
        return self.percent > self.threshold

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
    old, new = _sides(before, after, epochs)
    changes = [_change(name, old, new) for name in before.kernels.keys() | after.kernels.keys()]
    changes.sort(key=lambda change: (-abs(change.difference), change.name))
    notes = [*_epoch_notes(old, new), *_rounding_notes(old, new, threshold)]
    if before.kernels.keys().isdisjoint(after.kernels):
        notes.append("The profiles have no kernel name in common. Are they of the same work, named the same way?")
    return Comparison(old, new, threshold, changes, notes)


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


def _change(name: str, old: Side, new: Side) -> KernelChange:
    return KernelChange(
        name,
        "new" if name not in old.profile.kernels else "vanished" if name not in new.profile.kernels else "both",
        old.kernel(name).nanoseconds / old.epochs,
        new.kernel(name).nanoseconds / new.epochs,
        Fraction(old.kernel(name).launches, old.epochs),
        Fraction(new.kernel(name).launches, new.epochs),
    )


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
