"""Numbers as nsys and spreadsheets write them: with a decimal point or comma, grouped digits, or an exponent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

DECIMAL_MARKS = (".", ",")

_OTHER_GROUP_MARKS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_FIGURE = {
    decimal: re.compile(
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group}{_OTHER_GROUP_MARKS}]\d{{3}}){{1,8}}|\d{{1,30}})"
        rf"(?:[{decimal}](?P<decimals>\d{{1,30}}))?(?:[eE](?P<exponent>[+-]?\d{{1,2}}))?",
        re.ASCII,
    )
    for decimal, group in zip(DECIMAL_MARKS, reversed(DECIMAL_MARKS), strict=True)
}


@dataclass(frozen=True)
class Figure:
    value: Fraction
    step: Fraction
    """The worth of its last digit."""


def parse_figure(text: str, decimal_mark: str) -> Figure | None:
    match = _FIGURE[decimal_mark].fullmatch(text)
    if not match:
        return None
    decimals = match["decimals"] or ""
    step = Fraction(10) ** (int(match["exponent"] or 0) - len(decimals))
    return Figure(int(re.sub(r"\D", "", match["whole"]) + decimals) * step, step)


def rounding_errors(column: Sequence[Figure]) -> list[Fraction]:
    """How far each may be from the truth. Spreadsheets drop trailing zeros, so 12 beside 0.125 means 12.000."""
    finest = min(figure.step for figure in column)
    return [(figure.step if figure.step > 1 else finest) / 2 for figure in column]
