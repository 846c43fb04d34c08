"""The driver's end of the files through which it talks to the servers beside it. presto.sh is the other end."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

_START_ANSWER_SECONDS = 120
_STOP_SECONDS = 30


class RunError(Exception):
    """The run cannot go on."""


def wait_for(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


@dataclass(frozen=True)
class Sidecars:
    control: Path
    names: Sequence[str]
    reports: Path
    flush_seconds: float

    def require_running(self) -> None:
        for name in self.names:
            if (note := self.control / f"{name}.ended").exists():
                raise RunError(f"{name}: {note.read_text(errors='replace').strip()}")

    def start_profile(self, query: str) -> None:
        self._ask("start", query, _START_ANSWER_SECONDS)

    def stop_profile(self, query: str) -> None:
        self._ask("stop", query, self.flush_seconds)

    def missing_reports(self, queries: Sequence[str]) -> list[str]:
        """Waits for nsys, which may still be writing after `stop`, until every report is there and stops growing."""
        deadline = time.monotonic() + self.flush_seconds
        before: dict[str, int] = {}
        while True:
            paths = {query: self.reports / f"{query}.nsys-rep" for query in queries}
            sizes = {query: path.stat().st_size if path.is_file() else 0 for query, path in paths.items()}
            missing = [query for query, size in sizes.items() if not size or size != before.get(query)]
            if not missing or (before and time.monotonic() > deadline):
                return missing
            before = sizes
            time.sleep(2)

    def dismiss(self) -> None:
        (self.control / "finished").touch()
        wait_for(lambda: all((self.control / f"{name}.ended").exists() for name in self.names), _STOP_SECONDS)

    def _ask(self, action: str, query: str, seconds: float) -> None:
        answer = self.control / f"{query}.{action}.answer"

        def answered() -> bool:
            self.require_running()
            return answer.exists()

        (self.control / f"{query}.{action}.request").touch()
        if not wait_for(answered, seconds):
            raise RunError(f"nsys {action} for {query} did not end in {seconds:g} seconds.")
        if (status := answer.read_text().strip()) != "0":
            raise RunError(f"nsys {action} for {query} exited with {status}. See logs/nsys.log.")
