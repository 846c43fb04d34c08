"""Waiting for a cluster to get somewhere."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wait_until(condition: Callable[[], T | None], timeout: float = 300, interval: float = 0.3) -> T:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Not true after {timeout} s: {condition.__code__}"
        time.sleep(interval)
    return value
