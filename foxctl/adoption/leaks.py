"""Finds secrets in what is about to be written to a repository. In doubt it says yes: the object then stays live."""

import base64
import re
from collections.abc import Iterable, Iterator
from typing import Any

from foxctl.live.objects import Live

_SENSITIVE = r"password|passwd|passphrase|token|client[-_]?secret|(?:secret|private|api)[-_.]?(?:access[-_.]?)?key"
_SENSITIVE_NAME = re.compile(rf"(?:{_SENSITIVE})$", re.IGNORECASE)
_ASSIGNMENT = re.compile(rf"""(?:{_SENSITIVE})["']?[ \t]*[=:][ \t]*["']?([^\s"']{{8,}})""", re.IGNORECASE)
_KNOWN_SHAPE = re.compile(r"\bgl(?:rt|pat|dt)-[\w-]{8}|PRIVATE KEY-----|://[^\s/:@]{0,200}:(?![$%{<])[^\s/@]{1,200}@")
_NOT_A_VALUE = re.compile(r"(?:true|false|/.*)?|.*(?:\{\{|[$(`\[]).*", re.IGNORECASE | re.DOTALL)
_SHORTEST = 8


def value_of(secret: Live, key: str) -> str:
    return base64.b64decode((secret.body.get("data") or {}).get(key, "")).decode(errors="replace")


class SecretFinder:
    def __init__(self, live_secrets: Iterable[Live]) -> None:
        fields = [(secret, key) for secret in live_secrets for key in secret.body.get("data") or {}]
        values = {value_of(secret, key).strip() for secret, key in fields if _SENSITIVE_NAME.search(key)}
        self._values = {value for value in values if len(value) >= _SHORTEST}
        self._names = {name for secret, key in fields for name in (secret.name, key)}

    def find(self, data: Any) -> str | None:
        """The path of the first value that is, or holds, a secret."""
        for path, name, text in _texts(data):
            assigned = [*([text] if _SENSITIVE_NAME.search(name) else []), *_ASSIGNMENT.findall(text)]
            if (
                any(value in text for value in self._values)
                or _KNOWN_SHAPE.search(text)
                or any(value not in self._names and not _NOT_A_VALUE.fullmatch(value) for value in assigned)
            ):
                return path
        return None


def _texts(data: Any, path: str = "", name: str = "") -> Iterator[tuple[str, str, str]]:
    """Each string with its path and its name: its key, or for a variable's `value` the variable's name."""
    match data:
        case str():
            yield path.removeprefix("."), name, data
        case dict():
            for key, value in data.items():
                yield from _texts(value, f"{path}.{key}", str(data.get("name", "")) if key == "value" else key)
        case list():
            for index, value in enumerate(data):
                yield from _texts(value, f"{path}[{index}]")
