"""Where the stack asks for more than Scaleway's default quotas. Only notes: the account may have been given more."""

from collections import Counter
from collections.abc import Iterator

from components.site import Site
from foxcore.catalog.quotas import default_block_gb, default_nodes
from foxcore.objects.quantity import parse_quantity
from foxcore.rules.finding import listing


def block_gb(site: Site) -> int:
    """The stack's volumes, and the root volumes of every pool at its maximum."""
    roots = sum(
        pool.root_volume_gb * pool.max_nodes for pool in site.pools.values() if pool.root_volume_type != "l_ssd"
    )
    return roots + round(sum(parse_quantity(claim.size) for claim in site.claims.values()) / 10**9)


def quota_notes(site: Site, *, is_adopted: bool) -> Iterator[str]:
    """A node type whose quota the stack file states is left to the rule `gpu-quota`."""
    wanted: Counter[tuple[str, str]] = Counter()
    for pool in site.pools.values():
        if pool.max_nodes and pool.node_type.name not in site.gpu_quota:
            wanted[pool.node_type.name, pool.zone] += pool.max_nodes
    above, closed, gb, storage = [], {}, block_gb(site), default_block_gb()
    for (name, zone), nodes in sorted(wanted.items()):
        default = default_nodes(name)
        if default is None or nodes > default.verified:
            allowed = f"default {default.verified}" if default else "no documented default"
            above.append(f"{nodes} {name} in {zone} ({allowed})")
        if default and nodes > default.unverified:
            closed[name] = f"{default.unverified or 'no'} {name}"
    if above:
        yield (
            f"The pools can ask for more than Scaleway's default quota: {listing(above, most=12)}. Ask Scaleway for "
            "more, or lower `max`, and write what you have under nodeQuota. `foxctl preflight` reads the real quota."
        )
    if gb > storage.verified:
        yield f"The stack can take {gb:,} GB of block storage. Scaleway's default quota is {storage.verified:,} GB."
    limits = [*closed.values()]
    if wanted and gb > storage.unverified:
        limits.append(f"{storage.unverified} of the {gb:,} GB of block storage that the stack can take")
    if limits and not is_adopted:
        yield f"Until Scaleway has verified the organization's identity, its quota is {listing(limits, most=12)}."
