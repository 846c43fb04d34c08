"""The cost as `foxctl preview` prints it."""

from rich.table import Column, Table

from components.cost.estimate import Cost
from foxctl.console import stdout


def print_cost(cost: Cost) -> None:
    money = [Column(title, justify="right") for title in ("Idle month", "Month at maximum")]
    table = Table("Cost", "", *money, box=None, pad_edge=False)
    for item in cost.items:
        table.add_row(item.name, item.detail, str(item.idle), str(item.most))
    table.add_row("total", "", str(cost.idle), str(cost.most), style="bold")
    console = stdout()
    console.print(table)
    console.print(f"List prices before tax ({cost.prices_as_of}).", style="dim")
    if cost.unknown_prices:
        console.print(f"Some prices are unknown. To give them, set: {', '.join(cost.unknown_prices)}", style="yellow")
