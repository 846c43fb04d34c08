"""Runs every rule on what the stack ships."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from components.rules import catalog as rules
from components.rules.finding import Finding
from components.rules.waivers import apply_waivers
from components.site import Site


def check(platform: Any) -> list[Finding]:
    """The findings that no waiver accepts, errors first."""
    findings = apply_waivers(_within_quota(platform.site), platform.settings.waivers, platform.stack_file)
    return sorted(findings, key=lambda finding: (not finding.is_error, finding.location))


def _within_quota(site: Site) -> Iterator[Finding]:
    nodes: Counter[str] = Counter()
    for pool in site.pools.values():
        nodes[pool.node_type.name] += pool.max_nodes
    for node_type, quota in site.gpu_quota.items():
        if nodes[node_type] > quota:
            yield rules.GPU_QUOTA.about(
                "gpuQuota",
                site.stack_file.at("gpuQuota", node_type),
                node_type,
                f"The pools can ask for {nodes[node_type]} {node_type} nodes, and the quota is {quota}.",
                "Lower the pools' max, or ask Scaleway for more quota.",
            )
