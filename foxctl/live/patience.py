"""A run or a restore can take days, so an API that is away for a few minutes does not end the wait for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import httpx2
from lightkube import ApiError

from foxctl.console import progress
from foxctl.live.connection import is_denied

_SECONDS = 300


class Patience:
    def __init__(self, work: str) -> None:
        self._work = work
        self._until: float | None = None

    @contextmanager
    def look(self) -> Iterator[None]:
        """The block is left at a request that fails, and the caller tries again."""
        try:
            yield
        except (ApiError, httpx2.TransportError) as error:
            if is_denied(error) or (self._until is not None and monotonic() > self._until):
                raise
            if self._until is None:
                self._until = monotonic() + _SECONDS
                progress(f"The cluster does not answer. The {self._work} goes on; trying again.")
        else:
            self._until = None
