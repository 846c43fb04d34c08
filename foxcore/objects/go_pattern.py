"""Go's regular expressions, which the runner and Argo use, on Python's engine."""

import re

_CLASSES = {"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "digit": "0-9", "lower": "a-z", "upper": "A-Z", "word": r"\w"}
_MAX_REPEATS = 5


def compile_go_pattern(text: str) -> re.Pattern[str] | None:
    """Raises re.error for what Go refuses. None for a pattern on which Python, unlike Go, could take for ever."""
    unescaped = re.sub(r"\\[^1-9]", "x", text)
    if re.search(r"\(\?<?[=!]|\\[1-9]", unescaped):
        raise re.error("Go has no look-ahead, look-behind or back-reference")
    translated = re.sub(r"\[:(\w+):\]", lambda name: _CLASSES.get(name[1], r"\S"), text).replace(r"\z", r"\Z")
    pattern = re.compile(translated)
    backtracks = re.search(r"\)[*+{]", unescaped) or len(re.findall("[*+]", unescaped)) > _MAX_REPEATS
    return None if backtracks else pattern
