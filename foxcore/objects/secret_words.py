"""What a secret looks like. `check`, `adopt` and `report` share these words, and differ in what they do in doubt."""

import re

WORD = (
    r"(?:passw(?:or)?d|passphrase|(?<![a-z])pass|token|secret|credentials?"
    r"|(?:secret|private|api)[-_.]?(?:access[-_.]?)?key)"
)
"""Ends the name of a secret, in any case."""
TOKEN = r"\b(?:gl(?:pat|rt|rtr|dt|ptt|cbt|oas|ft|imt|agent|soat|ffct|wt)-[\w.-]{8,}|GR1348941[\w-]+|gh[pousr]_\w{30,})"
"""GitLab's and GitHub's tokens say what they are."""
PRIVATE_KEY = "PRIVATE KEY-----"

_NAME = re.compile(rf"{WORD}$|^\.dockerconfigjson$|^tls\.key$", re.IGNORECASE)
_URL_PASSWORD = r"://[^\s/:@]{0,200}:(?![$%{<])[^\s/@]{1,200}@"
_SHAPE = re.compile(rf"{TOKEN}|{PRIVATE_KEY}\s+[A-Za-z0-9+/]|{_URL_PASSWORD}")


def names_a_secret(name: str) -> bool:
    return bool(_NAME.search(name))


def holds_a_secret(text: str) -> bool:
    """Whether it has a token, a private key or an address with a password in it, whatever its name."""
    return bool(_SHAPE.search(text))
