"""A stand-in for the parts of Scaleway's HTTP API that foxctl reads, over the simulated account.

It lets the official SDK run unchanged. It answers GET alone, and pages its lists as the real one does.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import SplitResult, parse_qsl, urlsplit
from uuid import uuid4

from pydantic.alias_generators import to_snake
from scaleway import Client  # type: ignore[import-untyped]

from foxcore.catalog.node_types import NodeType
from foxcore.objects.manifest import Json
from foxctl import replacement as types
from foxctl.sandbox.control_plane import LOOPBACK
from foxctl.sandbox.scaleway import offers
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.scaleway.model import PROJECT_ID, Account, NotFoundError, Resource, uuid_of
from foxctl.sandbox.scaleway.offers import ORGANIZATION_ID, Conditions
from foxctl.sandbox.stored import Stored

ACCESS_KEY = "SCW" + "SIMULATED".ljust(17, "0")
_DEFAULT_PAGE, _DEFAULT_INSTANCE_PAGE, _LARGEST_PAGE = 20, 50, 100
_AUTOSCALER = {
    "scale_down_delay_after_add": "10m",
    "scale_down_unneeded_time": "10m",
    "scale_down_utilization_threshold": 0.5,
    "expander": "random",
    "ignore_daemonsets_utilization": False,
    "balance_similar_node_groups": False,
    "expendable_pods_priority_cutoff": 0,
    "max_graceful_termination_sec": 0,
}


@contextmanager
def simulated_api(cloud: Cloud) -> Iterator[Client]:
    """Serves on loopback for the length of the block, and gives a client that holds its throwaway key."""
    secret_key = str(uuid4())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            has_key = self.headers.get("x-auth-token") == secret_key
            self.rfile.read(int(self.headers.get("Content-Length", 0)))  # Left unread, it can reset the connection.
            status, headers, body = _respond(cloud, urlsplit(self.path), has_key=has_key)
            self.send_response(status)
            for name, value in (headers | ({"Content-Type": "application/json"} if body else {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode() if body else b"")

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            url = f"http://{LOOPBACK}:{server.server_port}"
            yield Client(ACCESS_KEY, secret_key, url, default_organization_id=ORGANIZATION_ID)
        finally:
            server.shutdown()


def conditions_of(cloud: Cloud) -> Stored[Conditions]:
    return Stored(cloud.stored.file.with_name("scaleway-conditions.json"), Conditions)


def _respond(cloud: Cloud, url: SplitResult, *, has_key: bool) -> tuple[int, dict[str, str], Json | None]:
    conditions = conditions_of(cloud).read()
    faults = [status for part, status in conditions.faults.items() if part in url.path]
    if not has_key or HTTPStatus.UNAUTHORIZED in faults:
        body = {"type": "denied_authentication", "reason": "not_found", "message": "simulated: denied"}
        return HTTPStatus.UNAUTHORIZED, {}, body
    if HTTPStatus.FORBIDDEN in faults:
        return HTTPStatus.FORBIDDEN, {}, {"type": "permissions_denied", "message": "simulated: not permitted"}
    if faults:
        return faults[0], {}, None
    try:
        answer = _answer(cloud.stored.read(), conditions, url.path, dict(parse_qsl(url.query)))
    except NotFoundError as error:
        return HTTPStatus.NOT_FOUND, {}, {"type": "not_found", "message": f"simulated: {error}"}
    # The Instance API alone gives its total in a header.
    return HTTPStatus.OK, {"X-Total-Count": str(answer.pop("total_count"))} if "servers" in answer else {}, answer


def _page(query: dict[str, str], key: str, items: list[Json], default_size: int = _DEFAULT_PAGE) -> Json:
    size = min(int(query.get("page_size") or query.get("per_page") or default_size), _LARGEST_PAGE)
    start = (int(query.get("page", 1)) - 1) * size
    return {key: items[start : start + size], "total_count": len(items)}


def _answer(account: Account, conditions: Conditions, path: str, query: dict[str, str]) -> Json:
    page = partial(_page, query)

    def in_region(region: str, type_token: str, render: Callable[[Resource], Json]) -> list[Json]:
        """As at Scaleway, a name matches every name that contains it."""
        here = [each for each in account.all(type_token) if each.properties["region"] == region]
        found = [render(each) for each in here if query.get("name", "") in each.name]
        return [each for each in found if query.get("project_id") in (None, each["project_id"])]

    def in_zone(zone: str, type_token: str, render: Callable[[Resource], Json]) -> list[Json]:
        found = [render(each) for each in account.all(type_token) if each.properties["zone"] == zone]
        return [each for each in found if query.get("project_id") in (None, each["project_id"])]

    match path.strip("/").split("/"):
        case ["k8s", "v1", "regions", region, "clusters", uuid]:
            return _cluster(account.get(types.CLUSTER, f"{region}/{uuid}"))
        case ["k8s", "v1", "regions", _, "clusters", _, "pools"]:
            return page("pools", [_pool(each) for each in account.all(types.POOL)])
        case ["k8s", "v1", "regions", _, "clusters", _, "acls"]:
            lists = [each.properties.get("aclRules", []) for each in account.all(types.ACL)] or [[{"ip": "0.0.0.0/0"}]]
            return page("rules", [_snake(rule) for rule in lists[0]])
        case ["vpc", "v2", "regions", region, "private-networks", uuid]:
            return _plain(account.get(types.PRIVATE_NETWORK, f"{region}/{uuid}"))
        case ["block", "v1", "zones", zone, "volumes"]:
            return page("volumes", in_zone(zone, types.VOLUME, _volume))
        case ["block", "v1", "zones", zone, "snapshots"]:
            return page("snapshots", in_zone(zone, types.SNAPSHOT, _snapshot))
        case ["k8s", "v1", "regions", region, "clusters"]:
            return page("clusters", in_region(region, types.CLUSTER, _cluster))
        case ["k8s", "v1", "regions", _, "clusters", _, "nodes"]:
            return page("nodes", [node for pool in account.all(types.POOL) for node in _nodes(account, pool)])
        case ["vpc", "v2", "regions", region, "private-networks"]:
            return page("private_networks", in_region(region, types.PRIVATE_NETWORK, _plain))
        case ["k8s", "v1", "regions", _, "pools", uuid, "user-data"]:
            return {"user_data": [{"key": key} for key in account.get(types.POOL, uuid).properties.get("userData", {})]}
        case ["instance", "v1", "zones", _, "security_groups", uuid] if uuid in account.security_groups:
            return {"security_group": {"id": uuid, "name": account.security_groups[uuid]}}
        case ["vpc", "v2", "regions", _, "vpcs"]:
            return page("vpcs", [])
        case ["registry", "v1", "regions", region, "namespaces"]:
            return page("namespaces", in_region(region, types.REGISTRY, _plain))
    return _offer(account, conditions, path, query)


def _offer(account: Account, conditions: Conditions, path: str, query: dict[str, str]) -> Json:
    page = partial(_page, query)

    def by_name(zone: str, render: Callable[[NodeType], Json]) -> Json:
        items = [{"name": each.name, "facts": render(each)} for each in offers.offered(account, zone)]
        listed = page("servers", items, _DEFAULT_INSTANCE_PAGE)
        return listed | {"servers": {each["name"]: each["facts"] for each in listed["servers"]}}

    match path.strip("/").split("/"):
        case ["instance", "v1", "zones", zone, "products", "servers"]:
            return by_name(zone, offers.server_type)
        case ["instance", "v1", "zones", zone, "products", "servers", "availability"]:
            stock = conditions.stock.get(zone, {})
            return by_name(zone, lambda each: {"availability": stock.get(each.name, "available")})
        case ["instance", "v1", "zones", zone, "dashboard"]:
            return {"dashboard": offers.dashboard(account, conditions, zone, query.get("project"))}
        case ["product-catalog", "v2alpha1", "public-catalog", "products"]:
            zone = query.get("zone", "")
            wanted = [each for each in offers.offered(account, zone) if query.get("api_ids") in (None, each.name)]
            return page("products", [offers.product(each, zone) for each in wanted])
        case ["k8s", "v1", "regions", region, "versions"]:
            return {"versions": offers.versions(conditions, region)}
        case ["k8s", "v1", "regions", _, "cluster-types"]:
            return page("cluster_types", offers.cluster_types())
        case ["iam", "v1alpha1", "quota"]:
            return page("quota", offers.quota(conditions))
        case ["iam", "v1alpha1", "api-keys", access_key]:
            return offers.api_key(conditions, access_key)
        case ["iam", "v1alpha1", "groups"]:
            return page("groups", [])
        case ["iam", "v1alpha1", "policies"]:
            return page("policies", [offers.policy()])
        case ["iam", "v1alpha1", "rules"]:
            return page("rules", [offers.rule(conditions)])
    raise NotFoundError(f"the sandbox does not serve {path}")


def _snake(fields: Json) -> Json:
    return {to_snake(key): value for key, value in fields.items()}


def _plain(resource: Resource) -> Json:
    known = {"id": resource.uuid, "project_id": PROJECT_ID, "created_at": resource.created_at.isoformat()}
    return {**_snake(resource.properties), **known}


def _cluster(cluster: Resource) -> Json:
    fields = _plain(cluster)
    upgrade, autoscaler = fields.get("auto_upgrade") or {}, _snake(fields.get("autoscaler_config") or {})
    window = {
        "day": upgrade.get("maintenanceWindowDay", "any"),
        "start_hour": upgrade.get("maintenanceWindowStartHour", 0),
    }
    return fields | {
        "status": "ready",
        "version": _with_patch(fields["version"]),
        "private_network_id": uuid_of(fields["private_network_id"]),
        "auto_upgrade": {"enabled": upgrade.get("enable", False), "maintenance_window": window},
        "autoscaler_config": _AUTOSCALER
        | autoscaler
        | {"scale_down_disabled": bool(autoscaler.get("disable_scale_down"))},
        "acl_available": True,
    }


def _pool(pool: Resource) -> Json:
    fields = _plain(pool)
    return fields | {
        "status": fields.get("status", "ready"),
        "size": len(pool.nodes),
        "upgrade_policy": _snake(fields.get("upgrade_policy") or {"maxUnavailable": 1, "maxSurge": 0}),
        "version": _with_patch(fields["version"]),
        "root_volume_size": fields["root_volume_size_in_gb"] * 10**9,
    }


def _with_patch(version: str) -> str:
    return version if version.count(".") == 2 else f"{version}.0"


def _nodes(account: Account, pool: Resource) -> list[Json]:
    status = "not_ready" if account.is_lost(pool) else "ready"
    return [
        {"id": node.id, "pool_id": pool.uuid, "name": pool.node_name(node), "status": status} for node in pool.nodes
    ]


def _volume(volume: Resource) -> Json:
    fields = _plain(volume)
    specs = {"class": "sbs", "perf_iops": fields.get("iops")}
    return {"status": "available", **fields, "size": fields["size_in_gb"] * 10**9, "specs": specs}


def _snapshot(snapshot: Resource) -> Json:
    fields = _plain(snapshot)
    parent = {"id": uuid_of(fields["volume_id"])} if fields.get("volume_id") else None
    return {"status": "available", **fields, "parent_volume": parent}
