"""What a secret looks like. `check`, `adopt` and `report` share these words, and differ in what they do in doubt."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

WORD = (
    r"(?:passw(?:or)?d|passphrase|(?<![a-z])pass|token|secret|credentials?"
    r"|(?:secret|private|api)[-_.]?(?:access[-_.]?)?key)"
)
"""Ends the name of a secret, in any case."""
TOKEN = r"\b(?:gl(?:pat|rt|rtr|dt|ptt|cbt|oas|ft|imt|agent|soat|ffct|wt)-[\w.-]{8,}|GR1348941[\w-]+|gh[pousr]_\w{30,})"
"""GitLab's and GitHub's tokens say what they are."""
PRIVATE_KEY = "PRIVATE KEY-----"

_NAME = re.compile(rf"{WORD}$|^\.dockerconfigjson$|^tls\.key$", re.IGNORECASE)
_URL_PASSWORD = r"://[^\s/:@]{0,200}:(?![$%{<])([^\s/@]{1,200})@"
_SHAPE = re.compile(rf"({TOKEN})|{PRIVATE_KEY}\s+([A-Za-z0-9+/][^-]*)|{_URL_PASSWORD}")
_SHORTEST_INSIDE = 8
HIDDEN = "[secret]"


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    return bool(_NAME.search(name))


@lru_cache(maxsize=4096)
def holds_a_secret(text: str) -> bool:
    """Whether it has a token, a private key or an address with a password in it, whatever its name."""
    return bool(_SHAPE.search(text))


def secrets_in(text: str) -> list[str]:
    return ["".join(groups) for groups in _SHAPE.findall(text)]


def hidden(data: Any, secrets: Collection[str] = (), name: str = "") -> Any:
    """Text or plain data without `secrets`, nor anything of a secret's shape.

    A short secret may be an ordinary word too, so it goes only where its name says what it is.
    """
    if isinstance(data, dict):
        own = str(data.get("name", ""))
        return {key: hidden(inner, secrets, own if key == "value" else key) for key, inner in data.items()}
    if isinstance(data, list | tuple):
        return [hidden(inner, secrets) for inner in data]
    if isinstance(data, str | int) and str(data) in secrets and names_a_secret(name):
        return HIDDEN
    if isinstance(data, str):
        data = _SHAPE.sub(lambda found: found[0].replace(found[found.lastindex or 0], HIDDEN), data)
        for secret in (secret for secret in secrets if len(secret) >= _SHORTEST_INSIDE):
            data = data.replace(secret, HIDDEN)
    return data
