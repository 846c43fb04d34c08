"""Where a value was written, so that errors and findings can point at it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True, order=True)
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Origin:
    """The place of a document, and of each key and list item inside it.

    An object that the stack generates has no inner lines: all of it points at the setting that asked for it.
    """

    file: str
    line: int = 1
    lines: Mapping[KeyPath, int] = field(default_factory=dict, repr=False, compare=False)

    def at(self, *path: str | int) -> Location:
        """The line of `path`, or of its nearest ancestor that was written down."""
        while path and path not in self.lines:
            path = path[:-1]
        return Location(self.file, self.lines.get(path, self.line))

    def of(self, *path: str | int) -> "Origin":
        """The origin of something generated from the value at `path`."""
        return Origin(self.file, self.at(*path).line)
