"""Plain aligned tables: nothing is folded or cut, so a name can be copied and a line can be searched for."""

from collections.abc import Iterable, Sequence
from operator import call

import typer


def printable(text: str) -> str:
    """Names come from users' files, and must not reach the terminal as control codes."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, figures: int = 0) -> None:
    """Prints nothing if there are no rows. The last `figures` columns are aligned to the right."""
    lines = [list(headings), *([printable(str(cell)) for cell in row] for row in rows)]
    if len(lines) == 1:
        return
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.ljust] * (len(widths) - figures) + [str.rjust] * figures
    heading, *body = ("  ".join(map(call, pads, line, widths)).rstrip() for line in lines)
    typer.echo("\n".join([typer.style(heading, bold=True), *body, ""]))
