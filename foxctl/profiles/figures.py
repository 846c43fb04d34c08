"""Numbers as nsys and spreadsheets write them: with a decimal point or comma, grouped digits, or an exponent."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

DECIMAL_MARKS = (".", ",")

GROUP_MARKS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_GROUPS = {".": "," + GROUP_MARKS, ",": "." + GROUP_MARKS}
_FIGURES = {
    decimal: re.compile(
        rf"(?:\d{{1,30}}+\n|(?:\d{{1,30}}+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}}){{1,8}}|[1-9]\d?(?:,\d\d){{1,8}},\d{{3}})"
        rf"(?:[{decimal}]\d{{1,30}})?(?:[eE][+-]?\d{{1,2}})?\n)*+",
        re.ASCII,
    )
    for decimal, group in _GROUPS.items()
}


@dataclass(frozen=True)
class Figure:
    value: Fraction
    step: Fraction
    """The worth of its last digit."""


@dataclass(frozen=True)
class Column:
    """Figures as whole numbers of one step, which add up many times quicker than fractions."""

    values: list[int]
    step: Fraction
    spreads: list[int]
    """Twice what `rounding_errors` gives for each, in steps."""

    def times(self, scale: int) -> Sequence[Fraction | int]:
        above, below = (self.step * scale).as_integer_ratio()
        scaled = self.values if above == 1 else [value * above for value in self.values]
        return scaled if below == 1 else [Fraction(each, below) if each % below else each // below for each in scaled]


def count_figures(cells: Sequence[str], decimal_mark: str) -> int:
    """How many cells are figures, before the first that is none."""
    text = "\n".join([*cells, ""])
    match = _FIGURES[decimal_mark].match(text)
    return text.count("\n", 0, match.end() if match else 0)


def parse_column(cells: Sequence[str], decimal_mark: str) -> Column:
    """Of cells that `count_figures` has accepted."""
    with suppress(ValueError):
        return Column(list(map(int, cells)), Fraction(1), [1] * len(cells))
    text = "\n".join(cells).lower()
    for mark in _GROUPS[decimal_mark]:
        text = text.replace(mark, "")
    digits, powers = [], []
    for cell in text.split():
        mantissa, _, exponent = cell.partition("e")
        whole, _, decimals = mantissa.partition(decimal_mark)
        digits.append(int(whole + decimals))
        powers.append(int(exponent or 0) - len(decimals))
    finest = min(powers)
    steps = {power: 10 ** (power - finest) for power in set(powers)}
    values = [number * steps[power] for number, power in zip(digits, powers, strict=True)]
    return Column(values, Fraction(10) ** finest, [steps[power] if power > 0 else 1 for power in powers])


def parse_figure(text: str, decimal_mark: str) -> Figure | None:
    if "\n" in text or not count_figures([text], decimal_mark):
        return None
    column = parse_column([text], decimal_mark)
    return Figure(column.values[0] * column.step, column.step)


def rounding_errors(column: Sequence[Figure]) -> list[Fraction]:
    """How far each may be from the truth. Spreadsheets drop trailing zeros, so 12 beside 0.125 means 12.000."""
    finest = min(figure.step for figure in column)
    return [(figure.step if figure.step > 1 else finest) / 2 for figure in column]
