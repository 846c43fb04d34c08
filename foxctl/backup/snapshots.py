"""The snapshots in the repository, and which of them a restore takes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from rich.filesize import decimal

from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json


@dataclass(frozen=True)
class Snapshot:
    id: str
    source: str
    """bucket/NAME or claim/NAME."""
    time: datetime
    path: str
    files: int
    bytes: int
    generation: int
    is_complete: bool

    @classmethod
    def of(cls, listed: Json) -> "Snapshot":
        tags, summary = listed.get("tags") or [], listed.get("summary") or {}
        generations = (int(found[1]) for tag in tags if (found := re.fullmatch(r"generation=(\d+)", tag)))
        return cls(
            listed["id"],
            listed["hostname"],
            datetime.fromisoformat(listed["time"]).astimezone(UTC),
            listed["paths"][0],
            summary.get("total_files_processed", 0),
            summary.get("total_bytes_processed", 0),
            next(generations, 1),
            "incomplete" not in tags,
        )

    @property
    def when(self) -> str:
        return f"{self.time:%Y-%m-%dT%H:%M:%SZ}"

    @property
    def content(self) -> str:
        return f"{self.files:,} file{'s' * (self.files != 1)}, {decimal(self.bytes)}"

    def __str__(self) -> str:
        return f"{self.id[:8]} of {self.when} ({self.content})"

    def to_json(self) -> Json:
        named = {"id": self.id, "source": self.source, "time": self.when, "files": self.files, "bytes": self.bytes}
        return named | {"generation": self.generation, "complete": self.is_complete}


def source_named(name: str, sources: Collection[str], where: str) -> str:
    """NAME is enough, unless a bucket and a claim share it."""
    found = sorted({source for source in sources if name in (source, source.partition("/")[2])})
    if len(found) > 1:
        raise InputError(f"A bucket and a claim are named {name!r}. Say {found[0]} or {found[1]}.")
    if not found:
        names = sources if "/" in name else {source.partition("/")[2] for source in sources}
        raise InputError(f"{where} no bucket or claim named {name!r}. {suggest(name, names) if names else ''}".strip())
    return found[0]


def is_id(at: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{8,64}", at))


def choose(snapshots: Sequence[Snapshot], at: str | None) -> Snapshot:
    """`snapshots` are of one source, the oldest first. `at` is a time or a snapshot's id."""
    if at and is_id(at):
        for snapshot in snapshots:
            if snapshot.id.startswith(at):
                return snapshot
        raise InputError(f"{snapshots[0].source} has no snapshot {at}. See `foxctl backup list {snapshots[0].source}`.")
    complete = [snapshot for snapshot in snapshots if snapshot.is_complete]
    if not complete:
        raise InputError(f"Every snapshot is incomplete. To take the last one anyway: --at {snapshots[-1].id[:8]}")
    if at is None:
        return _unless_after_a_loss(complete)
    end = _end_of(at)
    if earlier := [snapshot for snapshot in complete if snapshot.time < end]:
        return earlier[-1]
    raise InputError(f"{complete[0].source} has no snapshot as old as {at}. Its oldest is {complete[0]}.")


def _unless_after_a_loss(complete: Sequence[Snapshot]) -> Snapshot:
    last = complete[-1]
    for before in reversed({snapshot.generation: snapshot for snapshot in complete}.values()):
        if last.files * 2 < before.files or last.bytes * 2 < before.bytes:
            raise InputError(
                f"{last.source} lost over half of its data, so its last snapshot may be of a new disk. Choose one:\n"
                f"  --at {before}, from before the loss\n  --at {last}, the last"
            )
    return last


def _end_of(written: str) -> datetime:
    """A day, a minute or a second includes all that happened in it."""
    colons = re.sub(r"(?<=:\d\d)[+-].*", "", written).count(":")
    step = timedelta(days=1) if len(written) <= len("2026-01-31") else timedelta(seconds=1 if colons > 1 else 60)
    return parse_time(written) + step


def parse_time(written: str) -> datetime:
    try:
        time = datetime.fromisoformat(written)
    except ValueError:
        time = None
    if time is None or not 1970 < time.year < 9999:
        raise InputError(f"{written!r} is not a time such as 2026-01-31 or 2026-01-31T14:00. Times are in UTC.")
    return time if time.tzinfo else time.replace(tzinfo=UTC)
