"""Each node type in its zone: whether it is offered and in stock, and whether its size and price are the catalog's."""

import json
from collections.abc import Iterator, Sequence
from math import isclose

from foxcore.catalog.node_types import canonical, catalog, region_of
from foxcore.objects.manifest import Json
from foxcore.placement.pool import Pool
from foxcore.rules.finding import listing
from foxctl.checklist import Verdict
from foxctl.live.scaleway import node_type_from
from foxctl.live.scaleway_calls import ApiError
from foxctl.preflight.inquiry import Inquiry, Outcome

TOLERANCE = 0.01
_IN_AN_HOUR = {"hour": 1, "minute": 60, "second": 3600}
_SIZES = {"cpus": "cpus", "memory_gib": "memoryGib", "gpus": "gpus", "arch": "arch"}

# Each check takes the pools that share a node type and a zone.


def offered(inquiry: Inquiry, pools: Sequence[Pool]) -> Iterator[Outcome]:
    name, zone = pools[0].node_type.name, pools[0].zone
    listed, names = inquiry.node_types(zone).get(name), listing(pool.name for pool in pools)
    if listed is None:
        verdict: Verdict = "fail" if any(map(inquiry.is_new, pools)) else "warn"
        fix = f"Give {names} another nodeType or zone. {_elsewhere(inquiry, pools[0])}"
        yield Outcome(verdict, f"{zone} does not offer it, so {names} can get no new node.", fix)
    elif listed.end_of_service:
        yield Outcome("warn", "Scaleway is ending its service.", f"Move {names} to another node type.")
    else:
        yield Outcome("pass", "Offered.")


def stock(inquiry: Inquiry, pools: Sequence[Pool]) -> Iterator[Outcome]:
    level = inquiry.stock(pools[0].zone).get(pools[0].node_type.name)
    if level == "available":
        yield Outcome("pass", "In stock now.")
    elif level in ("scarce", "shortage"):
        names = listing(pool.name for pool in pools)
        message = f"{'Scarce' if level == 'scarce' else 'Out of stock (shortage)'}: {names} may wait for a node."
        if needed_now := [pool.name for pool in pools if pool.min_nodes and inquiry.is_new(pool)]:
            message += f" `up` fails if {listing(needed_now, 'or')} gets none."
        yield Outcome("warn", message, f"Wait, or choose another type or zone. {_elsewhere(inquiry, pools[0])}")
    else:
        yield Outcome("not checked", f"Scaleway gives its stock as {level}." if level else "Scaleway lists no stock.")


def _elsewhere(inquiry: Inquiry, pool: Pool) -> str:
    """Asks the region's other zones, and those beyond it where the catalog has the type."""
    near = [zone for zone in catalog().zones if region_of(zone) == inquiry.region]
    has_it, unknown = [], []
    for zone in (zone for zone in dict.fromkeys([*near, *pool.node_type.hourly_eur]) if zone != pool.zone):
        try:
            level = inquiry.stock(zone).get(pool.node_type.name)
        except ApiError:
            unknown.append(zone)
            continue
        if level in ("available", "scarce"):
            has_it.append(f"{zone} ({level}{'' if zone in near else ', in another region'})")
    said = [f"It is in {listing(has_it, most=12)}. A pool must stay in the zone of its volumes."] if has_it else []
    said += [f"The stock in {listing(unknown)} could not be read."] if unknown else []
    return " ".join(said) or "No other zone has it."


def size(inquiry: Inquiry, pools: Sequence[Pool]) -> Iterator[Outcome]:
    ours, zone = pools[0].node_type, pools[0].zone
    if not (listed := inquiry.node_types(zone).get(ours.name)):
        yield Outcome("not checked", "Scaleway lists no size for it.")
        return
    real = node_type_from(ours.name, listed, zone)
    today = {field: getattr(real, field) for field in _SIZES} | {"memory_gib": int(real.memory_gib)}
    assumed = {field: getattr(ours, field) for field in _SIZES} | {"memory_gib": int(ours.memory_gib)}
    if changed := [field for field in _SIZES if today[field] != assumed[field]]:
        differences = listing(f"{_SIZES[field]} {today[field]}, not {assumed[field]}" for field in changed)
        fix = _correction(ours.name, {_SIZES[field]: today[field] for field in changed})
        yield Outcome("warn", f"Scaleway lists {differences}, so the preview placed pods on the wrong size.", fix)
    else:
        yield Outcome("pass", "As the preview assumes.")


def price(inquiry: Inquiry, pools: Sequence[Pool]) -> Iterator[Outcome]:
    name, zone = pools[0].node_type.name, pools[0].zone
    ours, today = pools[0].node_type.hourly_eur.get(zone), _hourly_eur(inquiry, name, zone)
    if today is None:
        yield Outcome("not checked", "Scaleway's catalog has no single price for it by the hour or minute, in EUR.")
    elif ours is not None and isclose(ours, today, rel_tol=TOLERANCE):
        yield Outcome("pass", f"EUR {today:g} an hour, as in the estimate.")
    else:
        message = f"EUR {today:g} an hour, and the estimate has {'no price' if ours is None else ours}."
        yield Outcome("warn", message, _correction(name, {"hourlyEur": {zone: today}}))


def _hourly_eur(inquiry: Inquiry, name: str, zone: str) -> float | None:
    prices = set()
    for product in inquiry.products(name, zone):
        offer = product.properties and product.properties.instance and product.properties.instance.offer_id
        money, measure = product.price and product.price.retail_price, product.unit_of_measure
        is_it = canonical(offer or product.product) == name and product.locality and product.locality.zone == zone
        if is_it and money and money.currency_code == "EUR" and measure and str(measure.unit) in _IN_AN_HOUR:
            for_a_unit = (money.units + money.nanos / 10**9) / (measure.size or 1)
            prices.add(round(for_a_unit * _IN_AN_HOUR[str(measure.unit)], 6))
    return (prices.pop() or None) if len(prices) == 1 else None


def _correction(name: str, facts: Json) -> str:
    flow_yaml = json.dumps(facts).replace('"', "")
    return f"Under foxhunt:nodeTypes in the stack file, write:\n  {name}: {flow_yaml}"
