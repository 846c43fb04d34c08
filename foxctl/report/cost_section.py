"""The change in cost, from the JSON form of two estimates."""

from collections.abc import Iterator

from foxcore.cost.amount import euros
from foxcore.objects.manifest import Json
from foxctl.report.text import code

_MONTHS = {"idleMonthlyEur": "Idle month", "maxMonthlyEur": "Month at maximum"}


def cost_in_brief(before: Json | None, after: Json | None) -> str:
    if before is None or after is None:
        return ""
    if all(before[key] == after[key] is not None for key in _MONTHS):
        return "The monthly cost stays the same."
    idle, most = (_difference(before[key], after[key]) for key in _MONTHS)
    return f"Monthly cost: {idle} idle, {most} at maximum."


def cost_entries(before: Json | None, after: Json | None) -> Iterator[str]:
    if after is None:
        return
    if before is None:
        rows = [f"| {title} | {_money(after[key])} |" for key, title in _MONTHS.items()]
        yield "\n".join(["| | After |", "|---|--:|", *rows, ""])
    else:
        rows = [
            f"| {title} | {_money(before[key])} | {_money(after[key])} | {_difference(before[key], after[key])} |"
            for key, title in _MONTHS.items()
        ]
        yield "\n".join(["| | Before | After | Change |", "|---|--:|--:|--:|", *rows, ""])
        yield from _changed_items(before, after)
        yield from _changed_runs(before, after)
    if after["unknownPrices"]:
        yield f"- Some prices are unknown. To give them, set {code(', '.join(after['unknownPrices']))}."
    yield f"\n*List prices before tax* ({code(after['pricesAsOf'])})."


def _changed_items(before: Json, after: Json) -> Iterator[str]:
    nothing = dict.fromkeys(_MONTHS, 0)
    old, new = ({item["name"]: item for item in cost["items"]} for cost in (before, after))
    for name in new | old:
        pairs = [(old.get(name, nothing)[key], new.get(name, nothing)[key]) for key in _MONTHS]
        if any(first != second for first, second in pairs):
            yield f"- {code(name)}: {_difference(*pairs[0])} idle, {_difference(*pairs[1])} at maximum"


def _changed_runs(before: Json, after: Json) -> Iterator[str]:
    old, new = ({run["name"]: _most(run) for run in cost["runs"]} for cost in (before, after))
    for name, most in new.items():
        if old.get(name) != most:
            yield f"- One run of {code(name)}, at most: {f'{old[name]} → ' if name in old else ''}{most}"


def _most(run: Json) -> str:
    if run["maxEur"] is None and run["hourlyEur"] is not None:
        return f"no limit, {euros(run['hourlyEur'])} an hour"
    return _money(run["maxEur"])


def _money(eur: float | None) -> str:
    return "unknown" if eur is None else euros(eur)


def _difference(before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return "unknown"
    return f"{'+' if after >= before else '-'}{euros(abs(after - before))}"
