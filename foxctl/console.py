"""Exit codes, and progress. Results go to stdout, progress to stderr."""

import sys

EXIT_NO = 1
"""The answer is no: an error finding, a regression, a failed run."""
EXIT_BAD_INPUT = 2


def progress(message: str) -> None:
    # One write, so that the lines of several threads do not mix.
    print(f"{message}\n", end="", file=sys.stderr, flush=True)
