"""A sum of money that remembers which prices it lacks, so that an unknown price never counts as zero."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Amount:
    at_least: float = 0
    lacks: frozenset[str] = frozenset()
    """The settings that would supply the missing prices."""

    @property
    def eur(self) -> float | None:
        return None if self.lacks else round(self.at_least, 2)

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.at_least + other.at_least, self.lacks | other.lacks)

    def __mul__(self, quantity: float) -> "Amount":
        """None of a thing costs nothing, whatever its price."""
        return Amount(self.at_least * quantity, self.lacks) if quantity else Amount()

    def __str__(self) -> str:
        if not self.lacks:
            return euros(self.at_least)
        return f"unknown (at least {euros(self.at_least)})" if self.at_least else "unknown"


def total(amounts: Iterable[Amount]) -> Amount:
    return sum(amounts, Amount())


def euros(eur: float) -> str:
    return f"€{eur:,.2f}"
