"""How many of a file's pool selectors have a zone beside them, and adding the ones that are missing."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from components.platform import Platform
from foxcore.documents.text_file import TextFile, display_name
from foxcore.documents.yaml_reader import parse_yaml
from foxcore.errors import InputError
from foxcore.objects.field import Field, Source
from foxcore.objects.loading import manifest_files
from foxcore.objects.manifest import Json
from foxcore.parts.bundle import Bundle
from foxcore.parts.chart_pods import values_of
from foxcore.placement.pairing import PoolSelector, pool_selectors
from foxcore.placement.pool import POOL_LABEL, Pool
from foxcore.placement.zone_lines import add_zone_lines
from foxcore.pods.workload import kind_of
from foxcore.rules.accept.shapes import KINDS


@dataclass(frozen=True)
class Coverage:
    file: str
    pool: int
    paired: int

    def to_json(self) -> Json:
        return {"file": self.file, "pool": self.pool, "paired": self.paired}


def coverage(paths: Iterable[Path], team: Bundle) -> list[Coverage]:
    """`team` is what these files hold, as it was written."""
    paired: dict[str, list[bool]] = {display_name(path): [] for path in paths}
    for body in (*map(Field.of, team.manifests), *map(values_of, team.releases)):
        paired[body.source.origin.file] += [each.is_paired for each in _selectors_in(body)]
    return [Coverage(file, len(found), sum(found)) for file, found in paired.items()]


def fixable(paths: Sequence[Path], platform: Platform) -> list[Path]:
    return [file for file in manifest_files(paths) if display_name(file) not in platform.untouchable_files]


def add_zones(path: Path, pools: Mapping[str, Pool]) -> bool:
    """Whether the file changed."""
    file = TextFile.read(path)
    text = add_zone_lines(file.text, lambda text: [each.entry(pools) for each in _selectors(replace(file, text=text))])
    if text == file.text:
        return False
    try:
        _replace_content(path.resolve(), replace(file, text=text).encode())
    except OSError as error:
        raise InputError(f"{file.name} cannot be fixed: {error.strerror}.") from None
    return True


def _selectors(file: TextFile) -> list[PoolSelector]:
    documents = parse_yaml(file.text, file.name) if POOL_LABEL in file.text else []
    roots = (Field(document.data, Source(file.name, document.origin)) for document in documents)
    return [selector for root in roots for selector in _selectors_in(root)]


def _selectors_in(root: Field) -> Iterator[PoolSelector]:
    """Unknown kinds are left as they are. A runner's values have no kind."""
    for item in (*root, *root["items"]):
        yield from _selectors_in(item)
    if kind_of(root) in KINDS or (isinstance(root.value, dict) and "kind" not in root):
        yield from pool_selectors(root)


def _replace_content(path: Path, content: bytes) -> None:
    """A failure half-way leaves the old file whole."""
    if not os.access(path, os.W_OK):
        raise PermissionError(0, "it is read-only")
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as handle:
        draft = Path(handle.name)
    try:
        draft.write_bytes(content)
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
