"""The cost as `foxctl preview` prints it."""

from rich.table import Column, Table

from components.cost.estimate import Cost
from components.cost.runs import RunCost
from foxctl.console import stdout


def print_cost(cost: Cost) -> None:
    money = [Column(title, justify="right") for title in ("Idle month", "Month at maximum")]
    table = Table("Cost", "", *money, box=None, pad_edge=False)
    for item in cost.items:
        table.add_row(item.name, item.detail, str(item.idle), str(item.most))
    table.add_row("total", "", str(cost.idle), str(cost.most), style="bold")
    console = stdout()
    console.print(table)
    if cost.runs:
        console.print("", _runs(cost.runs), sep="\n")
    console.print(f"List prices before tax ({cost.prices_as_of}).", style="dim")
    if cost.unknown_prices:
        console.print(f"Some prices are unknown. To give them, set: {', '.join(cost.unknown_prices)}", style="yellow")


def _runs(runs: list[RunCost]) -> Table:
    money = [Column(title, justify="right") for title in ("Deadline", "At most")]
    table = Table("One run of", "Nodes that it can wake", *money, box=None, pad_edge=False)
    for run in runs:
        nodes = ", ".join(f"{count} in {pool}" for pool, count in run.nodes.items()) or "none"
        deadline = f"{run.deadline_seconds / 3600:.3g} h" if run.deadline_seconds else "none"
        table.add_row(run.template, nodes, deadline, str(run.most or f"no limit, {run.hourly} an hour"))
    return table
