"""A document that several processes share through a file."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

Document = TypeVar("Document", bound=BaseModel)


@dataclass(frozen=True)
class Stored(Generic[Document]):
    file: Path
    model: type[Document]

    def text(self) -> str:
        return self.file.read_text() if self.file.exists() else "{}"

    def read(self) -> Document:
        return self.model.model_validate_json(self.text())

    @contextmanager
    def edit(self) -> Iterator[Document]:
        """One writer at a time. An exception leaves the file as it was, and readers never see half of it."""
        with self.file.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            document = self.read()
            yield document
            draft = self.file.with_suffix(".draft")
            draft.write_text(document.model_dump_json(indent=1))
            draft.replace(self.file)
