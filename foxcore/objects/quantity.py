"""Kubernetes quantities, such as 500m, 1.5Gi and 1e3, as exact numbers."""

import re
from fractions import Fraction
from functools import lru_cache

from foxcore.errors import nearest

_SUFFIXES = {
    **{suffix: Fraction(1024) ** power for power, suffix in enumerate(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"], 1)},
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
}
_QUANTITY = re.compile(r"([+-]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40}))(?:[eE]([+-]?\d{1,2})|(\s*[a-zA-Z]*))", re.ASCII)


def parse_quantity(value: object) -> Fraction:
    """Raises ValueError, with the nearest valid spelling, for what the API server would refuse."""
    return _parsed(str(value), repr(value))


@lru_cache(maxsize=4096)
def _parsed(text: str, shown: str) -> Fraction:
    match = _QUANTITY.fullmatch(text.strip())
    if not match:
        raise ValueError(f"{shown} is not a quantity, such as 500m, 2 or 150Gi.")
    number, exponent, suffix = match.groups()
    if exponent:
        return Fraction(number) * Fraction(10) ** int(exponent)
    if suffix not in _SUFFIXES:
        unit = suffix.strip()
        meant = unit if unit in _SUFFIXES else nearest(f"{unit[0]}i", _SUFFIXES) or "Gi"
        raise ValueError(f"{shown} is not a quantity. Did you mean {number + meant!r}?")
    return Fraction(number) * _SUFFIXES[suffix]
