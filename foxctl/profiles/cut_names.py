"""nsys cuts long names in a printed table, so they match neither whole names nor those cut at another width."""

from dataclasses import replace

from foxctl.profiles.profile import Profile, by_name
from foxctl.profiles.table import ELLIPSES


def match_cut_names(before: Profile, after: Profile) -> tuple[Profile, Profile]:
    """Kernels that begin like a cut name become one, in both profiles."""
    stems = {_stem(name) for profile in (before, after) for name in profile.kernels if name.endswith(ELLIPSES)}
    if not stems:
        return before, after
    lengths = sorted({len(stem) for stem in stems})
    note = "nsys cut long names short, so kernels that begin alike count as one. Its --format csv keeps them whole."

    def cut(name: str) -> str:
        return next((name[:length] + ELLIPSES[0] for length in lengths if name[:length] in stems), name)

    def matched(profile: Profile) -> Profile:
        rows = ((cut(name), kernel.nanoseconds, kernel.launches) for name, kernel in profile.kernels.items())
        return replace(profile, kernels=by_name(rows), notes=[*profile.notes, note])

    return matched(before), matched(after)


def _stem(name: str) -> str:
    return next(name.removesuffix(mark) for mark in ELLIPSES if name.endswith(mark)) or name
