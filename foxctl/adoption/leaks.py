"""Finds secrets in what is about to be written to a repository. In doubt it says yes: the object then stays live."""

import base64
import re
from collections.abc import Iterable, Iterator
from typing import Any

from foxcore.objects.secret_words import WORD, holds_a_secret, names_a_secret
from foxctl.live.objects import Live

_ASSIGNMENT = re.compile(rf"""{WORD}["']?[ \t]*[=:][ \t]*["']?([^\s"']{{8,}})""", re.IGNORECASE)
_NOT_A_VALUE = re.compile(r"(?:true|false|/.*)?|.*(?:\{\{|[$(`\[]).*", re.IGNORECASE | re.DOTALL)
_NAMES_AN_OBJECT = re.compile(r"secret|(?!client)[a-z]\w*Secret")
"""Under such a key, Helm values and manifests hold the name of a Secret."""
_SHORTEST = 8


def value_of(secret: Live, key: str) -> str:
    return base64.b64decode((secret.body.get("data") or {}).get(key, "")).decode(errors="replace")


class SecretFinder:
    def __init__(self, live_secrets: Iterable[Live]) -> None:
        fields = [(secret, key) for secret in live_secrets for key in secret.body.get("data") or {}]
        values = {value_of(secret, key).strip() for secret, key in fields if names_a_secret(key)}
        self._values = {value for value in values if len(value) >= _SHORTEST}
        self._names = {name for secret, key in fields for name in (secret.name, key)}

    def find(self, data: Any) -> str | None:
        """The path of the first value that is, or holds, a secret."""
        for path, name, text in _texts(data):
            assigned = [
                *([text] if names_a_secret(name) and not _NAMES_AN_OBJECT.fullmatch(name) else []),
                *_ASSIGNMENT.findall(text),
            ]
            if (
                any(value in text for value in self._values)
                or holds_a_secret(text)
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
