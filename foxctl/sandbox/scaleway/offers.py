"""What the simulated Scaleway offers and allows: node types, stock, prices, versions, quota and a key's rights.

Sizes and prices are the catalog's, and quotas the documented defaults. The rest is made up. Only the API's answers
follow these: the simulated provider and autoscaler know neither stock nor quota.
"""

from collections import Counter
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from components.cluster.settings import NEWEST_KNOWN_MINOR, OLDEST_SUPPORTED_MINOR
from foxcore.catalog.node_types import NodeType, canonical, catalog
from foxcore.catalog.quotas import default_nodes
from foxcore.objects.manifest import Json
from foxctl.replacement import POOL
from foxctl.sandbox.scaleway.model import PROJECT_ID, Account

ORGANIZATION_ID = "00000000-0000-4000-8000-00000000beef"
_APPLICATION_ID = "00000000-0000-4000-8000-00000000face"
_KUBELET_ARGS = """containerLogMaxFiles containerLogMaxSize cpuCFSQuota cpuCFSQuotaPeriod cpuManagerPolicy
cpuManagerPolicyOptions enableDebuggingHandlers evictionHard evictionMinimumReclaim imageGCHighThresholdPercent
imageGCLowThresholdPercent maxParallelImagePulls maxPods registryBurst registryPullQPS serializeImagePulls"""


class Conditions(BaseModel):
    """How the simulated Scaleway differs from a good day's. The maps of maps go by zone, then by node type."""

    stock: dict[str, dict[str, str]] = {}
    other_servers: dict[str, dict[str, int]] = {}
    quota: dict[str, list[Json]] = {}
    """By node type, its `limits` as the API gives them."""
    days_of_support: dict[str, int] = {}
    """By minor version, such as "1.36"."""
    key_expires_at: datetime | None = None
    permission_sets: list[str] = ["AllProductsFullAccess", "IAMManager"]
    faults: dict[str, int] = {}
    """The status with which to refuse each path that contains the key."""


def offered(account: Account, zone: str) -> list[NodeType]:
    every = {**catalog().node_types, **account.node_types}
    return [each for _, each in sorted(every.items()) if zone in each.hourly_eur or zone in catalog().unrecorded_zones]


def server_type(node_type: NodeType) -> Json:
    return {
        "ncpus": node_type.cpus,
        "ram": int(node_type.memory_gib * 2**30),
        "gpu": node_type.gpus,
        "arch": "x86_64" if node_type.arch == "amd64" else node_type.arch,
        "hourly_price": 0.0,
        "end_of_service": False,
    }


def product(node_type: NodeType, zone: str) -> Json:
    unit, in_an_hour = ("minute", 60) if node_type.gpus else ("hour", 1)
    units, nanos = divmod(round((node_type.hourly_eur.get(zone) or 0) / in_an_hour * 10**9), 10**9)
    return {
        "product": node_type.name,
        "locality": {"zone": zone},
        "price": {"retail_price": {"currency_code": "EUR", "units": units, "nanos": nanos}},
        "properties": {"instance": {"offer_id": node_type.name}},
        "unit_of_measure": {"unit": unit, "size": 1},
        "status": "general_availability",
    }


def versions(conditions: Conditions, region: str) -> list[Json]:
    found = []
    for minor in range(NEWEST_KNOWN_MINOR, OLDEST_SUPPORTED_MINOR - 1, -1):
        end = datetime.now(UTC) + timedelta(days=conditions.days_of_support.get(f"1.{minor}", 365))
        found.append(
            {
                "region": region,
                "name": f"1.{minor}.0",
                "available_cnis": ["cilium", "cilium_native", "calico"],
                "available_kubelet_args": dict.fromkeys(_KUBELET_ARGS.split(), "simulated"),
                "deprecated_at": (end - timedelta(days=60)).isoformat(),
                "end_of_life_at": end.isoformat(),
            }
        )
    return found


def cluster_types() -> list[Json]:
    nodes = {"kapsule": 150, "kapsule-dedicated-4": 250, "kapsule-dedicated-8": 500, "kapsule-dedicated-16": 500}
    return [{"name": name, "availability": "available", "max_nodes": most} for name, most in nodes.items()]


def quota(conditions: Conditions) -> list[Json]:
    limits = {
        name: [{"zone": zone, "limit": default.verified} for zone in catalog().zones]
        for name in catalog().node_types
        if (default := default_nodes(name))
    }
    return [
        {"name": "cp_servers_type_" + name.replace("-", "_"), "limits": each}
        for name, each in (limits | conditions.quota).items()
    ]


def dashboard(account: Account, conditions: Conditions, zone: str, project: str | None) -> Json:
    """The other servers are in another project of the organization."""
    servers = Counter({} if project else conditions.other_servers.get(zone, {}))
    for pool in account.all(POOL):
        if pool.properties["zone"] == zone:
            servers[canonical(pool.properties["nodeType"])] += len(pool.nodes)
    return {"servers_by_types": dict(+servers), "servers_count": servers.total()}


def api_key(conditions: Conditions, access_key: str) -> Json:
    expiry = conditions.key_expires_at and conditions.key_expires_at.isoformat()
    owner = {"application_id": _APPLICATION_ID, "default_project_id": PROJECT_ID}
    return {"access_key": access_key, "expires_at": expiry, **owner}


def policy() -> Json:
    return {"id": _APPLICATION_ID, "name": "simulated", "application_id": _APPLICATION_ID}


def rule(conditions: Conditions) -> Json:
    return {
        "id": _APPLICATION_ID,
        "permission_set_names": conditions.permission_sets,
        "organization_id": ORGANIZATION_ID,
    }
