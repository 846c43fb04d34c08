"""Notes on the GPU time that two totals can hide."""

from collections.abc import Collection, Iterator
from fractions import Fraction

from foxctl.profiles.profile import GRAPH_FLAG, Profile


def blind_spots(
    before: Profile, after: Profile, vanished: Collection[str], scale: Fraction, threshold: Fraction
) -> Iterator[str]:
    """`scale` brings a figure of `after` to the epochs of `before`."""

    def change(old: Fraction | int, new: Fraction | int) -> Fraction:
        return new * scale * 100 / old - 100 if old else Fraction(0)

    yield from (*before.notes, *after.notes)
    if sources := dict.fromkeys(one.source for one in (before, after) if one.may_hide_graphs):
        yield f"Any CUDA graphs are missing from {' and '.join(sources)}, unless nsys ran with {GRAPH_FLAG}."
    if sources := dict.fromkeys(one.source for one in (before, after) if one.memory is None):
        yield f"Copies and memsets are not compared, for lack of one whole table of them in {' and '.join(sources)}."

    if len(vanished) == len(before.kernels):
        yield "The profiles have no kernel name in common. Are they of the same work, named the same way?"
    if before.devices and after.devices and len(before.devices) != len(after.devices):
        yield f"The number of GPUs went from {len(before.devices)} to {len(after.devices)}. Their times are added up."
    if change(before.nanoseconds, after.nanoseconds) > threshold:
        return

    stayed = before.nanoseconds - sum(before.kernels[name].nanoseconds for name in vanished)
    if change(stayed, after.nanoseconds) > threshold:
        kept = sum(kernel.nanoseconds for name, kernel in after.kernels.items() if name in before.kernels)
        if (of_kept := change(stayed, kept)) > threshold:
            yield f"The kernels that are in both profiles changed by {float(of_kept):+.2f}%. Vanished ones offset that."
    busiest = change(*(max(one.devices.values(), default=0) for one in (before, after)))
    if busiest > threshold:
        yield f"The time of the busiest GPU changed by {float(busiest):+.2f}%, and the others may wait for it."
    if after.launches and (launches := change(before.launches, after.launches)) < -50:
        yield f"Launches per epoch fell by {float(-launches):.0f}%. Was all the work recorded, in every process?"
