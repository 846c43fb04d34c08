"""The SQL of a run: setup.sql, and one file for each query."""

import os
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Suite:
    tables: Path
    setup: list[str]
    queries: dict[str, str]


def load_suite() -> Suite:
    """Raises ValueError if the `queries` parameter names one that does not exist."""
    scale_factor = os.environ["SCALE_FACTOR"]
    tables = Path(os.environ["DATA_DIR"], os.environ["DIRECTORY"], f"sf{scale_factor}")
    files = {
        path.stem: path.read_text("utf-8-sig").replace("{tables}", str(tables)).replace("{scale_factor}", scale_factor)
        for path in Path(os.environ["SQL_DIR"]).glob("*.sql")
    }
    setup = [statement.strip() for statement in re.split(r";\s*$", files.pop("setup", ""), flags=re.MULTILINE)]
    names = _chosen(os.environ["QUERIES"], sorted(files, key=lambda name: (len(name), name)))
    return Suite(tables, list(filter(None, setup)), {name: files[name].strip().rstrip(";") for name in names})


def _chosen(wanted: str, known: list[str]) -> list[str]:
    by_folded = {name.lower(): name for name in known}
    words = known if wanted.strip() == "all" else [word.strip() for word in wanted.split(",") if word.strip()]
    if not words:
        raise ValueError("queries names no query.")
    chosen = []
    for word in words:
        name = by_folded.get(word.lower()) or by_folded.get("q" + word.lower().lstrip("q0"))
        if not name:
            raise ValueError(f"queries cannot hold {word!r}. Choose from: {', '.join(known)}.")
        chosen.append(name)
    return list(dict.fromkeys(chosen))
