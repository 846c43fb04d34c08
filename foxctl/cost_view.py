"""The cost as `foxctl preview` prints it."""

from collections.abc import Sequence

from foxcore.cost.estimate import Cost
from foxcore.cost.runs import RunCost
from foxcore.rules.finding import listing
from foxctl.tables import print_table, printable


def print_cost(cost: Cost) -> None:
    months = [(item.name, item.detail, item.idle, item.most) for item in cost.items]
    print_table(
        ["COST", "", "IDLE MONTH", "MONTH AT MAXIMUM"], [*months, ("total", "", cost.idle, cost.most)], figures=2
    )
    for item in cost.items:
        if item.kept_awake_by:
            print(f"The {item.name} is kept above its `min` by {printable(listing(item.kept_awake_by))}.\n")
    print_table(["ONE RUN OF", "NODES THAT IT CAN WAKE", "DEADLINE", "AT MOST"], map(_run, cost.runs), figures=2)
    print(f"List prices before tax ({cost.prices_as_of}).")
    if cost.unknown_prices:
        print(f"Some prices are unknown. To give them, set: {printable(', '.join(cost.unknown_prices))}")
    print()


def _run(run: RunCost) -> Sequence[object]:
    nodes = ", ".join(f"{count} in {pool}" for pool, count in run.nodes.items()) or "none"
    deadline = f"{round(run.deadline_seconds / 3600, 2):g} h" if run.deadline_seconds else "none"
    return run.template, nodes, deadline, run.most or f"no limit, {run.hourly} an hour"
