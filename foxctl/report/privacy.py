"""A second line of defence, for secrets that nobody marked as such. Marked ones never reach the report."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from foxcore.objects.secret_words import PRIVATE_KEY, TOKEN, WORD

HIDDEN = "[hidden]"

_SECRET_WORD = rf"(?:{WORD}|access[-_]?key)"  # In doubt it hides, so a key's id goes too.
_SECRET_PATH = re.compile(
    rf"{_SECRET_WORD}(?:\]\.value|\"\])?$|last-applied-configuration|^(?:kubeconfig|userData)", re.IGNORECASE
)
_SECRET_TEXT = [
    re.compile(rf"()(?:{TOKEN}|\bSCW[A-Z0-9]{{17}})"),
    re.compile(r"(://)[^\s/@]{1,500}(?=@)"),
    re.compile(
        rf"({_SECRET_WORD}[\"']? ?=\s?|{_SECRET_WORD}\": ?|Bearer )(?:\"[^\"\n]*\"|'[^'\n]*'|\S+)", re.IGNORECASE
    ),
    re.compile(
        rf"(^[ \t+-]*[\w.-]{{0,80}}{_SECRET_WORD}: |--[\w-]{{0,80}}{_SECRET_WORD} )\S.*", re.IGNORECASE | re.MULTILINE
    ),
    re.compile(rf"({PRIVATE_KEY}).+", re.DOTALL),
]
_WORD = re.compile(r"[\w+/.-]{7,}[\w+/]")


def is_secret_path(path: str) -> bool:
    return bool(_SECRET_PATH.search(path))


def scrubbed(text: str, private_words: Collection[str] = ()) -> str:
    """Without `private_words`, nor anything that is written the way secrets are."""
    if private_words:
        text = _WORD.sub(lambda word: HIDDEN if word[0] in private_words else word[0], text)
    for pattern in _SECRET_TEXT:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text


def words_in(data: Any) -> set[str]:
    """The words of every string inside `data` that are long enough to be a secret."""
    return {word for text in strings_in(data) for word in _WORD.findall(text)}


def strings_in(data: Any) -> Iterator[str]:
    match data:
        case str():
            yield data
        case dict():
            yield from strings_in(list(data.values()))
        case list():
            for item in data:
                yield from strings_in(item)
