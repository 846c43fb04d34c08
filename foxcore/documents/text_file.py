"""A text file as an editor saved it: with or without a byte order mark, in UTF-8 or UTF-16."""

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from foxcore.errors import InputError

MAX_FILE_MIB = 32
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def display_name(path: Path) -> str:
    """Relative to the working directory when inside it, so that editors and CI can follow it."""
    for candidate in (path.absolute(), path.resolve()):
        if candidate.is_relative_to(Path.cwd()):
            return candidate.relative_to(Path.cwd()).as_posix()
    return str(path)


@dataclass(frozen=True)
class TextFile:
    name: str
    text: str
    """Line ends are as they were saved."""
    mark: bytes = b""

    @classmethod
    def read(cls, path: Path) -> Self:
        name = display_name(path)
        try:
            with path.open("rb") as file:
                content = file.read(MAX_FILE_MIB * 2**20 + 1)
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}.") from None
        if len(content) > MAX_FILE_MIB * 2**20:
            raise InputError(f"{name}: The file is larger than the limit of {MAX_FILE_MIB} MiB. Split it.")
        mark = next((mark for mark in _MARKS if content.startswith(mark)), b"")
        content, encoding = content[len(mark) :], _MARKS.get(mark, "utf-8")
        try:
            return cls(name, content.decode(encoding), mark)
        except UnicodeDecodeError as error:
            line = content[: error.start].decode(encoding).count("\n") + 1
            raise InputError(f"{name}:{line}: This is not {encoding.upper()} text. Save the file as UTF-8.") from None

    def encode(self) -> bytes:
        return self.mark + self.text.encode(_MARKS.get(self.mark, "utf-8"))
