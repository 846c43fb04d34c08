"""The table of kernels by rows, as the first release offered it. `compare` reads columns, which is quicker."""

from dataclasses import dataclass

from foxctl.profiles.csv_table import Tables


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    unit: str | None
    rows: list[Row]


def find_kernel_table(content: bytes, source: str) -> Table:
    table = Tables(content, source).kernels()
    cells = (dict(zip(table.columns, row, strict=True)) for row in zip(*table.columns.values(), strict=True))
    return Table(table.unit, list(map(Row, table.lines, cells)))
