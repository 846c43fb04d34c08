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
    gaps = [_gap(before, after, key) for key in _MONTHS]
    is_partial = None not in gaps and any(after[key] is None for key in _MONTHS)
    but = ", not counting what has no price" if is_partial else ""
    if gaps == [0, 0]:
        return f"The monthly cost stays the same{but}."
    idle, most = map(_about, gaps)
    return f"It costs {idle}{but}." if idle == most else f"It costs {idle} when idle, and {most} at maximum{but}."


def cost_of_item(name: str, before: Json | None, after: Json | None) -> str:
    """Of one that is new, such as "pool h100"."""
    if name in _items(before) or not (item := _items(after).get(name)):
        return ""
    idle, most = (_money(item[key]) for key in _MONTHS)
    return f"A month costs {idle} idle, and {most} at maximum."


def cost_changes(before: Json | None, after: Json | None) -> Iterator[str]:
    if before is None or after is None:
        return
    for name, (first, second) in _changed_items(before, after).items():
        idle, most = (_difference(first[key], second[key]) for key in _MONTHS)
        keepers = second.get("keptAwakeBy")
        why = f", kept awake by {listing(map(code, keepers))}" if keepers else ""
        yield f"- {code(name)}: {idle} idle, {most} at maximum{why}"
    old, new = _items(before), _items(after)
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


def _changed_items(before: Json, after: Json) -> dict[str, tuple[Json, Json]]:
    """Where a price is missing, only the item's detail shows that it changed."""
    nothing, old, new = dict.fromkeys(_MONTHS, 0), _items(before), _items(after)
    pairs = {name: (old.get(name, nothing), new.get(name, nothing)) for name in new | old}
    return {
        name: (first, second)
        for name, (first, second) in pairs.items()
        if any(first[key] != second[key] for key in _MONTHS)
        or (None in map(second.get, _MONTHS) and first.get("detail") != second.get("detail"))
    }


def _gap(before: Json, after: Json, key: str) -> float | None:
    """Of the totals, or else of the items that changed. None if one of those has no price."""
    totals = [(before, after)] if None not in (before[key], after[key]) else _changed_items(before, after).values()
    amounts = [(first[key], second[key]) for first, second in totals]
    return None if any(None in pair for pair in amounts) else round(sum(new - old for old, new in amounts), 2)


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


def _about(gap: float | None) -> str:
    if not gap:
        return "an unknown amount" if gap is None else "the same"
    size = abs(gap)
    return f"**about {f'€{size:,.0f}' if size >= 1 else euros(size)} a month {'more' if gap > 0 else 'less'}**"


def _difference(before: float | None, after: float | None) -> str:
    if before is None or after is None:
        return "unknown"
    return f"{'+' if after >= before else '-'}{euros(abs(after - before))}"
