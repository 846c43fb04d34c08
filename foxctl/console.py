"""Results go to stdout, progress to stderr. Text is printed as it is: users' names never become markup."""

import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

EXIT_NO = 1
"""The answer is no: an error finding, a regression, a failed run."""
EXIT_BAD_INPUT = 2


@cache
def stdout() -> "Console":
    from rich.console import Console

    # A pipe or a CI log has no width of its own, and should not get tables folded to 80 columns.
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
