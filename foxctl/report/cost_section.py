"""The change in cost, from the JSON form of two estimates."""

from collections.abc import Iterator

from foxcore.cost.amount import euros
from foxcore.objects.manifest import Json
from foxcore.rules.finding import listing
from foxctl.words import code

_MONTHS = {"idleMonthlyEur": "Idle month", "maxMonthlyEur": "Month at maximum"}
_NOT_COUNTED_THEN = (
    "- The base's estimate leaves out the nodes that services keep awake. If they were awake then, they add nothing."
)


def cost_in_brief(before: Json | None, after: Json | None) -> str:
    if before is None or after is None:
        return ""
    if all(before[key] == after[key] is not None for key in _MONTHS):
        return "The monthly cost stays the same."
    idle, most = (_about(before[key], after[key]) for key in _MONTHS)
    return f"It costs {idle}." if idle == most else f"It costs {idle} when idle, and {most} at maximum."


def cost_of_item(name: str, before: Json | None, after: Json | None) -> str:
    """Of one that is new, such as "pool h100"."""
    if name in _items(before) or not (item := _items(after).get(name)):
        return ""
    idle, most = (_money(item[key]) for key in _MONTHS)
    return f"A month costs {idle} idle, and {most} at maximum."


def cost_changes(before: Json | None, after: Json | None) -> Iterator[str]:
    if before is None or after is None:
        return
    nothing, old, new = dict.fromkeys(_MONTHS, 0), _items(before), _items(after)
    for name in new | old:
        pairs = [(old.get(name, nothing)[key], new.get(name, nothing)[key]) for key in _MONTHS]
        if any(first != second for first, second in pairs):
            keepers = new.get(name, {}).get("keptAwakeBy")
            why = f", kept awake by {listing(map(code, keepers))}" if keepers else ""
            yield f"- {code(name)}: {_difference(*pairs[0])} idle, {_difference(*pairs[1])} at maximum{why}"
    if any(item.get("keptAwakeBy") and name in old and "keptAwakeBy" not in old[name] for name, item in new.items()):
        yield _NOT_COUNTED_THEN
    yield from _changed_runs(before, after)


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
    if after["unknownPrices"]:
        yield f"Some prices are unknown. To give them, set {code(', '.join(after['unknownPrices']))}.\n"
    yield f"*List prices before tax* ({code(after['pricesAsOf'])})."


def _items(cost: Json | None) -> dict[str, Json]:
    return {item["name"]: item for item in cost["items"]} if cost else {}


def _changed_runs(before: Json, after: Json) -> Iterator[str]:
    old, new = ({run["name"]: _most(run) for run in cost["runs"]} for cost in (before, after))
    changed = [
        f"{code(name)} {f'{old[name]} → ' if name in old else ''}{most}"
        for name, most in new.items()
        if old.get(name) != most
    ]
    if changed:
        yield f"- One run, at most: {'; '.join(changed)}"


def _most(run: Json) -> str:
    if run["maxEur"] is None and run["hourlyEur"] is not None:
        return f"no limit, {euros(run['hourlyEur'])} an hour"
    return _money(run["maxEur"])


def _money(eur: float | None) -> str:
    return "unknown" if eur is None else euros(eur)


def _about(before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return "an unknown amount"
    if before == after:
        return "the same"
    gap = abs(after - before)
    return f"**about {f'€{gap:,.0f}' if gap >= 1 else euros(gap)} a month {'more' if after > before else 'less'}**"


def _difference(before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return "unknown"
    return f"{'+' if after >= before else '-'}{euros(abs(after - before))}"
