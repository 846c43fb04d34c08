"""Plain aligned tables: nothing is folded or cut, so a name can be copied and a line can be searched for."""

from collections.abc import Iterable, Sequence

import typer


def printable(text: str) -> str:
    """Names come from users' files, and must not reach the terminal as control codes."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints nothing if there are no rows."""
    lines = [list(headings), *([printable(str(cell)) for cell in row] for row in rows)]
    if len(lines) == 1:
        return
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    heading, *body = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    typer.echo("\n".join([typer.style(heading, bold=True), *body, ""]))
