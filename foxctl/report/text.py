"""Markdown cut to a size, with what matters most kept."""

from collections.abc import Sequence
from dataclasses import dataclass

_ROOM_FOR_A_NOTICE = 130
"""With the markup of a fold."""


@dataclass(frozen=True)
class Section:
    heading: str
    entries: Sequence[str]
    """Each is kept or dropped whole."""
    rank: int
    """Sections of a lower rank get their room first."""
    folded: bool = False


def fitted(sections: Sequence[Section], most_bytes: int) -> str:
    sections = [section for section in sections if section.entries]
    room = most_bytes - sum(_size(section.heading) + _ROOM_FOR_A_NOTICE for section in sections)
    kept: dict[int, list[str]] = {}
    for position, section in sorted(enumerate(sections), key=lambda pair: pair[1].rank):
        kept[position] = []
        for entry in section.entries:
            if _size(entry) <= room:
                kept[position].append(entry)
                room -= _size(entry)
        if dropped := len(section.entries) - len(kept[position]):
            kept[position].append(f"\n*Cut to fit GitLab's limit: {dropped} more. The job's report.md has all.*")
    return "\n\n".join(_text(section, "\n".join(kept[position])) for position, section in enumerate(sections)) + "\n"


def _text(section: Section, body: str) -> str:
    if section.folded:
        return f"<details><summary>{section.heading}</summary>\n\n{body}\n\n</details>"
    return f"{section.heading}\n\n{body}".lstrip()


def _size(text: str) -> int:
    return len(text.encode()) + 1
