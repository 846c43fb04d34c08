"""Which fields of a resource differ, and how much of their values may be shown."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, Literal

from foxcore.objects.manifest import Json
from foxctl.report.change import FieldChange
from foxctl.report.privacy import is_secret_path, scrubbed

Shown = Literal["values", "release", "amounts", "paths"]
"""Of a release's Helm values, which can hold a token under any key, only new amounts and switches are shown."""

SECRET_START = "[secret"
LONGEST_VALUE = 160
MOST_LINES = 12
_MOST_LINES_COMPARED = 2000
_AMOUNT = re.compile(r"True|False|[\d.]{1,6}[a-zA-Z]{0,2}")
_RUNNER_CONFIG = "values.runners.config"


def field_changes(old: Json, new: Json, shown: Shown) -> tuple[FieldChange, ...]:
    return tuple(described(path, before, after, shown) for path, before, after in differences(old, new))


def differences(old: Any, new: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The smallest values that differ, by path. A list of named items is compared by name."""
    if _same(old, new):
        return
    if path == _RUNNER_CONFIG:
        old, new = _parsed_toml(old, new)
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            if not key.startswith("__"):  # Providers keep notes of their own among the inputs.
                yield from differences(old.get(key), new.get(key), joined(path, key))
    elif (before := _by_name(old)) is not None and (after := _by_name(new)) is not None:
        for name in before | after:
            yield from differences(before.get(name), after.get(name), f"{path}[{name}]")
        if [name for name in before if name in after] != [name for name in after if name in before]:
            yield f"{path} (order)", list(before), list(after)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and not _is_flat(old + new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    else:
        yield path, old, new


def _same(old: Any, new: Any) -> bool:
    return bool(old == new and isinstance(old, bool) == isinstance(new, bool))


def joined(path: str, key: str) -> str:
    return f"{path}.{key}".removeprefix(".") if re.fullmatch(r"[\w-]+", key) else f"{path}[{json.dumps(key)}]"


def _by_name(items: Any) -> dict[str, Json] | None:
    if not isinstance(items, list) or not all(isinstance(item, dict) and "name" in item for item in items):
        return None
    named = {str(item["name"]): item for item in items}
    return named if len(named) == len(items) else None


def _parsed_toml(old: Any, new: Any) -> tuple[Any, Any]:
    try:
        parsed = tomllib.loads(old), tomllib.loads(new)
    except (tomllib.TOMLDecodeError, TypeError, AttributeError):
        return old, new
    return parsed if parsed[0] != parsed[1] else (old, new)


def _is_flat(value: Any) -> bool:
    """Whether it reads well on one line."""
    if isinstance(value, list):
        return all(not isinstance(item, list) and _is_flat(item) for item in value)
    return not isinstance(value, dict) and "\n" not in str(value)


def described(path: str, old: Any, new: Any, shown: Shown) -> FieldChange:
    what: Literal["changed", "added", "removed"] = "added" if old is None else "removed" if new is None else "changed"
    named = FieldChange(_short(scrubbed(path)), what)
    if shown == "paths" or is_secret_path(path) or SECRET_START in f"{old}{new}":
        return named
    if shown == "amounts" or (shown == "release" and path.startswith("values")):
        return replace(named, new=_value(new)) if _AMOUNT.fullmatch(str(new)) else named
    if isinstance(old, str) and isinstance(new, str) and "\n" in old + new:
        return replace(named, lines=_changed_lines(scrubbed(old), scrubbed(new)))
    before, after = _value(old), _value(new)
    return replace(named, old=before and _short(before, [after or ""]), new=after and _short(after, [before or ""]))


def _value(value: Any) -> str | None:
    """A structure is named and not shown: only a path can tell whether a value is a secret."""
    if value is None or not _is_flat(value):
        return None
    if isinstance(value, list):
        return scrubbed(" ".join(map(str, value))) or "[]"
    return scrubbed(value if isinstance(value, str) and value else json.dumps(value))


def _changed_lines(old: str, new: str) -> tuple[str, ...]:
    before, after = old.lstrip("\n").splitlines(), new.lstrip("\n").splitlines()
    if len(before) + len(after) > _MOST_LINES_COMPARED:
        return ()
    lines = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            removed, added = before[old_start:old_end], after[new_start:new_end]
            lines += [f"- {_short(line, added[:MOST_LINES]).strip()}" for line in removed]
            lines += [f"+ {_short(line, removed[:MOST_LINES]).strip()}" for line in added]
    more = [f"and {len(lines) - MOST_LINES} more lines"] if len(lines) > MOST_LINES else []
    return (*lines[:MOST_LINES], *more)


def _short(text: str, others: Iterable[str] = ()) -> str:
    """A long text is shown from just before it departs from `others`."""
    shared = max((len(os.path.commonprefix([text, other])) for other in others), default=0)  # noqa: RUF071
    if len(text) > LONGEST_VALUE and shared > LONGEST_VALUE // 2:
        text = f"…{text[shared - LONGEST_VALUE // 4 :]}"
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 1]}…"
