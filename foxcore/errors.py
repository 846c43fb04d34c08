"""The one kind of error that users are meant to see, and help with wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """The input cannot be used. The message names the cause, and is shown without a traceback."""


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest spelling, or else lists the choices."""
    choices = sorted(choices)
    if match := nearest(word, choices):
        return f"Did you mean {match!r}?"
    if not choices:
        return "There are none to choose from."
    more = ", ..." if len(choices) > 20 else "."
    return f"Choose from: {', '.join(choices[:20])}{more}"
