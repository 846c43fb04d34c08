"""The tables that nsys prints for people: `column`, its default, and `table`.

Cells are told apart by their shape. Their place is not to be trusted, since pasting and logging shift it.
"""

import re
from collections.abc import Sequence

from foxcore.errors import InputError
from foxctl.profiles.figures import GROUP_MARKS
from foxctl.profiles.table import NSYS_MESSAGE, Header, Records

_TITLE = re.compile(r"(?:total time|num calls|kernel name|nvtx range|[a-z]+)(?: ?\([^)]*\))?")
_RULER = re.compile(r"[\s|+:]*---[-\s|+:]*")
_ROW_START = re.compile(r"[ \t|]*\d{1,3}[.,]\d+%?[ \t|]+\d")
# nsys clips a figure that is wider than those of the first hundred rows.
_FIGURE = rf"\d[\d.,eE+\-%\N{{HORIZONTAL ELLIPSIS}}{GROUP_MARKS.replace(' ', '')}]*+"
_NAME = r"(?![\d.,]+(?:\s|$))([^\s|].*)"


def printed_titles(line: str) -> list[str]:
    text = " ".join(line.lower().replace("|", " ").split())
    return [] if _TITLE.sub("", text).strip() else _TITLE.findall(text)


def printed_records(lines: Sequence[str], header: Header, source: str) -> Records:
    """`lines` follow the header. Other output may stand between the rows; `Time (%)` shows if any are lost."""
    if header.positions("name") != [len(header.titles) - 1]:
        raise InputError(f"{source}:{header.index + 1}: This table does not end with the names, as nsys prints it.")
    # Two spaces part the cells, and one may group digits, unless the spaces were squeezed into one.
    aligned = _row(header, rf"{_FIGURE}(?: \d{{3}}(?!\d)(?:[.,]\d+)?)*+", r"(?:[ \t|]{2,}+|\t)")
    squeezed = _row(header, _FIGURE, r"[ \t|]++")
    double_spaced = bool(lines) and not lines[0].strip()
    begun = False
    for number, line in enumerate(lines, header.index + 2):
        if row := aligned.match(line) or squeezed.match(line):
            *figures, name = row.groups()
            begun = True
            yield number, [*figures, name.rstrip().removesuffix("|")]
        elif _ROW_START.match(line):
            raise InputError(f"{source}:{number}: The table is cut off or damaged here: the row is not whole.")
        elif NSYS_MESSAGE.match(line) or (begun and (_RULER.fullmatch(line) or not (line.strip() or double_spaced))):
            return


def _row(header: Header, figure: str, gap: str) -> re.Pattern[str]:
    cells = (r"\d+ +\d+ +\d+" if title.endswith("xyz") else figure for title in header.titles[:-1])
    return re.compile(r"[ \t|]*+" + "".join(f"({cell}){gap}" for cell in cells) + _NAME)
