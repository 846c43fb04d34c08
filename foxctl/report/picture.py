"""A Mermaid chart of each zone: its pools, the workloads that land on them, and the volumes that those mount."""

import re
from collections import defaultdict
from collections.abc import Sequence

from components.platform import Platform
from foxcore.cost.monthly import pool_size
from foxcore.rules.landings import WorkloadLanding

MOST_LINKS = 500
"""Mermaid refuses a chart with more. Past it, the workloads are left out."""


def picture(platform: Platform, landings: Sequence[WorkloadLanding]) -> str:
    ids: dict[tuple[str, ...], str] = {}
    zones: dict[str, dict[str, str]] = defaultdict(dict)

    def node(zone: str, key: tuple[str, ...], shape: str, *lines: str) -> str:
        """Names appear only in labels, so none can be read as Mermaid."""
        name = ids.setdefault(key, f"n{len(ids)}")
        zones[zone][name] = name + shape.format('"' + "<br>".join(map(_plain, lines)) + '"')
        return name

    for name, pool in sorted(platform.pools.items()):
        node(pool.zone, ("pool", name), "[{}]", name, pool_size(pool))
    for name, claim in sorted(platform.site.claims.items()):
        node(claim.zone, ("claim", name), "[({})]", name, claim.size)

    links: dict[str, None] = {}
    uses = [(landing.workload, use) for landing in landings for use in landing.pools]
    for workload, use in uses if sum(1 + len(use.claims) for _, use in uses) <= MOST_LINKS else ():
        step = node(use.zone, ("workload", workload, use.zone), "([{}])", workload)
        links[f"{ids['pool', use.pool]} {'---' if use.is_default else '-.-'} {step}"] = None
        for claim_name in use.claims:
            volume = ids.get(("claim", claim_name)) or node(use.zone, ("claim", claim_name), "[({})]", claim_name)
            links[f"{step} --> {volume}"] = None

    lines = ["flowchart LR"]
    for number, (zone, nodes) in enumerate(sorted(zones.items())):
        lines += [f'  subgraph z{number}["{_plain(zone)}"]', *(f"    {each}" for each in nodes.values()), "  end"]
    return "\n".join([*lines, *(f"  {link}" for link in links)])


def _plain(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9 ./-]", lambda char: f"#{ord(char[0])};", text)
