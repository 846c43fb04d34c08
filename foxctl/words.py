"""Small pieces of the text that several commands write."""

import re


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def code(text: object) -> str:
    """A Markdown code span. GitLab finds no markup, mention or link in one, and on a single line no quick action."""
    line = " ".join("".join(char if char.isprintable() or char.isspace() else "\ufffd" for char in str(text)).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"`{line}`" if line and fence == "`" else f"{fence} {line} {fence}"
