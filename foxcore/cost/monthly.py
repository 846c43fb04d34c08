"""A month with only the nodes that never go, and one with every pool at its maximum."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from foxcore.cost.amount import Amount, total
from foxcore.cost.rates import Rates
from foxcore.design import PricedDesign
from foxcore.objects.field import Field
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import Pool
from foxcore.rules.place.awake import Awake

HOURS_IN_A_MONTH = 730


@dataclass(frozen=True)
class MonthlyItem:
    name: str
    detail: str
    idle: Amount
    most: Amount
    kept_awake_by: tuple[str, ...] = ()
    """The services that hold a pool above its minimum."""


def monthly_items(
    platform: PricedDesign, rates: Rates, awake: Mapping[str, Awake] | None = None
) -> Iterator[MonthlyItem]:
    def item(name: str, detail: str, hourly: Amount, fewest: int = 1, most: int = 1) -> MonthlyItem:
        month = hourly * HOURS_IN_A_MONTH
        return MonthlyItem(name, detail, month * fewest, month * most)

    for name, pool in sorted(platform.pools.items()):
        held = (awake or {}).get(name, Awake())
        detail = pool_size(pool) + (f", {len(held.nodes)} awake" if held.nodes else "")
        nodes = item(f"pool {name}", detail, rates.node(pool), len(held.nodes) or pool.min_nodes, pool.max_nodes)
        yield replace(nodes, kept_awake_by=tuple(sorted({each.pod.name for each in held.keepers})))

    objects = [Field.of(manifest) for manifest in platform.objects]
    claims = [claim for body in objects for claim in _claims(body, platform)]
    hourly = total(rates.claimed_gb(claim.storage_class, claim.zone) * claim.gb for claim in claims)
    yield item("claims", f"{sum(claim.gb for claim in claims):,.0f} GB", hourly)

    for data in (data for part in platform.parts for data in part.off_site):
        kept, read = rates.off_site(data)
        month = kept * (data.gb * HOURS_IN_A_MONTH) + read * data.gb_read_monthly
        yield MonthlyItem(data.name, f"{data.gb:,.0f} GB if the volumes are full", month, month)

    if balancers := sum(
        body["kind"].text == "Service" and body["spec"]["type"].text == "LoadBalancer" for body in objects
    ):
        yield item("load balancers", str(balancers), rates.load_balancer() * balancers)
    yield item("control plane", platform.billing.control_plane, rates.control_plane())


def pool_size(pool: Pool) -> str:
    count = f"{pool.min_nodes}-{pool.max_nodes}" if pool.min_nodes < pool.max_nodes else pool.max_nodes
    return f"{count} x {pool.node_type.name}"


@dataclass(frozen=True)
class _Disk:
    storage_class: str | None
    zone: str
    gb: float


def _disk_of(claim_spec: Field, zone: str, copies: int = 1) -> _Disk:
    try:
        size = parse_quantity(claim_spec["resources"]["requests"]["storage"].text)
    except ValueError:
        size = parse_quantity(0)  # The API server refuses such a claim, so no disk is billed.
    return _Disk(claim_spec["storageClassName"].text or None, zone, float(size * copies / 10**9))


def _claims(body: Field, platform: PricedDesign) -> list[_Disk]:
    spec, zone = body["spec"], platform.billing.zone
    match body["kind"].text:
        case "PersistentVolumeClaim":
            declared = platform.claims.get(body["metadata"]["name"].text)
            return [_disk_of(spec, declared.zone if declared else zone)]
        case "StatefulSet":
            replicas = 1 if spec["replicas"].integer is None else spec["replicas"].integer
            return [_disk_of(template["spec"], zone, replicas) for template in spec["volumeClaimTemplates"]]
    return []
