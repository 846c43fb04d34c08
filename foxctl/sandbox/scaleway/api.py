"""A stand-in for the parts of Scaleway's HTTP API that foxctl reads, over the simulated account.

It lets the official SDK run unchanged. It answers GET alone, and pages its lists as the real one does.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from pydantic.alias_generators import to_snake
from scaleway import Client  # type: ignore[import-untyped]

from foxcore.catalog.node_types import catalog
from foxcore.objects.manifest import Json
from foxctl import replacement as types
from foxctl.sandbox.control_plane import LOOPBACK
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.scaleway.model import PROJECT_ID, Account, NotFoundError, Resource, uuid_of

ACCESS_KEY = "SCW" + "SIMULATED".ljust(17, "0")
_DEFAULT_PAGE, _LARGEST_PAGE = 20, 100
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
            url = urlsplit(self.path)
            status, body = HTTPStatus.UNAUTHORIZED, {"type": "denied_authentication", "message": "simulated: denied"}
            if self.headers.get("x-auth-token") == secret_key:
                try:
                    status, body = HTTPStatus.OK, _answer(cloud.stored.read(), url.path, dict(parse_qsl(url.query)))
                except NotFoundError as error:
                    status, body = HTTPStatus.NOT_FOUND, {"type": "not_found", "message": f"simulated: {error}"}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield Client(ACCESS_KEY, secret_key, api_url=f"http://{LOOPBACK}:{server.server_port}")
        finally:
            server.shutdown()


def _answer(account: Account, path: str, query: dict[str, str]) -> Json:
    def page(key: str, items: list[Json]) -> Json:
        size = min(int(query.get("page_size") or query.get("per_page") or _DEFAULT_PAGE), _LARGEST_PAGE)
        start = (int(query.get("page", 1)) - 1) * size
        return {key: items[start : start + size], "total_count": len(items)}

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
        case ["instance", "v1", "zones", zone, "products", "servers"]:
            offered = [
                each for each in {**catalog().node_types, **account.node_types}.values() if zone in each.hourly_eur
            ]
            facts = [
                {"name": each.name, "ncpus": each.cpus, "ram": int(each.memory_gib * 2**30), "gpu": each.gpus}
                | {"arch": "x86_64" if each.arch == "amd64" else each.arch, "hourly_price": 0}
                for each in offered
            ]
            return {"servers": {each["name"]: each for each in page("servers", facts)["servers"]}}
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
        "version": _with_patch(fields["version"]),
        "root_volume_size": fields["root_volume_size_in_gb"] * 10**9,
    }


def _with_patch(version: str) -> str:
    return version if version.count(".") == 2 else f"{version}.0"


def _volume(volume: Resource) -> Json:
    fields = _plain(volume)
    specs = {"class": "sbs", "perf_iops": fields.get("iops")}
    return {"status": "available", **fields, "size": fields["size_in_gb"] * 10**9, "specs": specs}


def _snapshot(snapshot: Resource) -> Json:
    fields = _plain(snapshot)
    parent = {"id": uuid_of(fields["volume_id"])} if fields.get("volume_id") else None
    return {"status": "available", **fields, "parent_volume": parent}
