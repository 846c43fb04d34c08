"""The organization's quota of a node type, less what other servers use, against the pools' minimum and maximum."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from foxcore.catalog.node_types import canonical, catalog, region_of
from foxcore.catalog.quotas import default_nodes
from foxcore.placement.pool import Pool
from foxcore.rules.finding import listing
from foxctl.live.scaleway_calls import ApiError
from foxctl.preflight.inquiry import Inquiry, Outcome

CONSOLE = "console.scaleway.com/organization/quotas"
_PREFIX = "cp_servers_type_"
_WITHOUT_A_SERVER = ("creation_error", "deleted")


def quota(inquiry: Inquiry, pools: Sequence[Pool]) -> Iterator[Outcome]:
    """`pools` share a node type and a zone. A limit that is wider than the zone takes in the stack's other pools."""
    name, zone = pools[0].node_type.name, pools[0].zone
    found = _limit(inquiry.quota(), name, zone)
    if found is None:
        yield Outcome("not checked", "Scaleway lists no quota for it.", f"Look at {CONSOLE}.")
        return
    limit, scope = found
    if limit is None:
        yield Outcome("pass", "Unlimited.")
        return

    def counts(other: str) -> bool:
        return scope in ("all zones", other, region_of(other))

    sharing = [pool for pool in inquiry.platform.pools.values() if pool.node_type.name == name and counts(pool.zone)]
    least, most = sum(pool.min_nodes for pool in sharing), sum(pool.max_nodes for pool in sharing)
    offering = [
        *(each for each in catalog().zones if each in pools[0].node_type.hourly_eur),
        *(p.zone for p in sharing),
    ]
    zones, said = [each for each in dict.fromkeys(offering) if counts(each)], f"The quota is {limit} in {scope}"
    try:
        own = _own_nodes(inquiry, name, zones)
        others = max(0, sum(inquiry.servers(each).get(name, 0) for each in zones) - own.total())
        said += f", and other servers use {others}." if others else "."
    except ApiError as error:
        if most <= limit:
            yield Outcome("not checked", f"{said}, but not what is left of it. {error.problem}", error.fix)
            return
        own, others, said = Counter(), 0, f"{said}; how much is in use could not be read."

    room, names = max(0, limit - others), listing(pool.name for pool in sharing)
    ask = f"ask for {most + others} at {CONSOLE}"
    verifying_helps = (default := default_nodes(name)) and limit < default.verified
    ask = f"Verify the organization's identity, or {ask}" if verifying_helps else ask.replace("ask", "Ask", 1)
    if least > max(room, own.total()):
        fix = f"{ask}. Or give {names} a lower `min` or another nodeType."
        yield Outcome("fail", f"{said} The minimum of {names} is {least}, so `up` cannot get its nodes.", fix)
    elif most > room:
        message = f"{said} The maximum of {names} is {most}: pods that need more than {room} would stay Pending."
        held = sum(max(pool.min_nodes, min(own[pool.name], pool.max_nodes)) for pool in sharing)
        if held > room and (short := [pool.name for pool in sharing if own[pool.name] < pool.min_nodes]):
            message += f" Until another pool shrinks, `up` cannot give {listing(short)} its minimum."
        elif any(pool.max_nodes > room and inquiry.is_new(pool) for pool in sharing):
            message += " Scaleway may also refuse to create a pool whose `max` is above its quota."
        fix = f"{ask}. Or {'lower `max`' if room >= len(sharing) else 'have fewer pools of this type'}."
        yield Outcome("warn", message, fix)
    else:
        yield Outcome("pass", f"{said} The pools need {least} to {most}.")


def _limit(quotas: Sequence[Any], node_type: str, zone: str) -> tuple[int | None, str] | None:
    """The narrowest limit that holds in the zone, with where it holds. The SDK gives an unlimited one a limit of 0."""
    for quotum in (each for each in quotas if canonical(each.name) == canonical(_PREFIX + node_type)):
        by_scope = {each.zone or each.region or "all zones": each for each in quotum.limits}
        if not by_scope and (quotum.unlimited or quotum.limit is not None):  # The older shape.
            scopes = {"zone": zone, "region": region_of(zone)}
            by_scope = {scopes.get(str(quotum.locality_type), "all zones"): quotum}
        for scope in (zone, region_of(zone), "all zones"):
            if entry := by_scope.get(scope):
                return None if entry.unlimited else int(entry.limit), scope
    return None


def _own_nodes(inquiry: Inquiry, node_type: str, zones: Sequence[str]) -> Counter[str]:
    """By pool. Scaleway counts these among the servers in use. A pool that the stack lacks is not its own."""
    own_pools = {
        pool.id: pool.name
        for pool in inquiry.pools()
        if pool.name in inquiry.platform.pools and canonical(pool.node_type) == node_type and pool.zone in zones
    }
    servers = [node for node in inquiry.nodes() if str(node.status) not in _WITHOUT_A_SERVER]
    return Counter(own_pools[node.pool_id] for node in servers if node.pool_id in own_pools)
