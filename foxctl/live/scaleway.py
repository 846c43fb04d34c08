"""Reads a cluster, its pools and its block storage through Scaleway's SDK. Nothing here writes."""

# mypy: disable-error-code="import-untyped"

import os
import re
from http import HTTPStatus
from pathlib import Path
from typing import Any

import yaml
from pydantic.alias_generators import to_camel, to_pascal
from scaleway import Client
from scaleway.block.v1 import BlockV1API
from scaleway.k8s.v1 import K8SV1API
from scaleway.vpc.v2 import VpcV2API
from scaleway_core.profile.env import ENV_VARIABLES_TO_PROFILE
from scaleway_core.profile.file import CONFIG_PROPERTIES_TO_PROFILE

from components.cluster.settings import AutoscalerSettings
from foxcore.catalog.node_types import NodeType, canonical, catalog, region_of
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, map_at
from foxcore.placement.pool import Taint
from foxctl.live.account import Account, Disk, KapsulePool, Snapshot
from foxctl.live.inventory import Inventory
from foxctl.live.objects import CLUSTER_LABEL
from foxctl.live.pool_extras import extras_of
from foxctl.live.scaleway_calls import ApiError, Calls, by_server_type

NO_KEYS = "there are no Scaleway keys. Set SCW_ACCESS_KEY and SCW_SECRET_KEY, or run `scw init`"
DEADLINE_SECONDS = 120
_KAPSULE_ADDRESS = re.compile(r"https://([0-9a-f-]{36})\.api\.k8s\.([a-z]+-[a-z]+)\.scw\.cloud\b")
_PAGE = 100
_UNSET = (None, "", "~", "null")


def client_from_environment() -> Client | None:
    """From the SCW_ variables and scw's own config file. None if neither holds a key."""
    file = Path(Client.get_default_config_file_path())
    config = _scw_config(file)
    # The SDK's own reader ignores `active_profile`, and takes a file that it cannot read for an empty one.
    name = os.environ.get("SCW_PROFILE") or str(config.get("active_profile") or "default")
    profile = config if name == "default" else map_at(config, "profiles", name)
    client = Client()
    for layer in (config, profile) if profile else ():
        for key, attribute in CONFIG_PROPERTIES_TO_PROFILE.items():
            if layer.get(key) not in _UNSET:
                setattr(client, attribute, str(layer[key]))
    for variable, attribute in ENV_VARIABLES_TO_PROFILE.items():
        setattr(client, attribute, os.environ.get(variable, getattr(client, attribute)))
    client.api_url = client.api_url or Client().api_url
    if not (client.access_key or client.secret_key):
        if config and not profile:
            raise InputError(f"{file} has no profile {name!r}. Check SCW_PROFILE, and active_profile in that file.")
        return None
    try:
        client.validate()
    except ValueError as error:
        # The SDK quotes the value that it refuses, which may be the secret key.
        problem = re.sub(r" '.*'", "", str(error)).partition(". See ")[0]
        raise InputError(f"The Scaleway keys cannot be used: {problem}.") from None
    return client


def _scw_config(file: Path) -> Json:
    """Every scalar stays text, as it does for scw."""
    try:
        config = yaml.load(file.read_bytes(), yaml.BaseLoader) or {}
    except OSError:
        return {}
    except yaml.YAMLError:  # Its message quotes the line, which may hold the secret key.
        config = None
    if not isinstance(config, dict) and not os.environ.get("SCW_SECRET_KEY"):
        raise InputError(f"{file} is not valid YAML with keys and values. Correct it, or run `scw init`.")
    return map_at(config)


def cluster_id(cluster: Inventory, server: str) -> str:
    """REGION/UUID of the Kapsule cluster that the kubeconfig points at."""
    for node in cluster.nodes:
        if node.cluster:
            return node.cluster
    if address := _KAPSULE_ADDRESS.match(server):
        return f"{address[2]}/{address[1]}"
    raise InputError(f"The cluster at {server} is not a Kapsule cluster: no node has the label {CLUSTER_LABEL}.")


def read_account(client: Client, regional_id: str) -> Account:
    try:
        return _account(Calls(client, DEADLINE_SECONDS), *regional_id.split("/"))
    except ApiError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        raise InputError(f"{error} Is the key from the organization that owns the cluster {regional_id}?") from None


def _account(calls: Calls, region: str, uuid: str) -> Account:
    kapsule, block = calls.api(K8SV1API), calls.api(BlockV1API)
    cluster = kapsule.get_cluster(region=region, cluster_id=uuid)
    pools = kapsule.list_pools_all(region=region, cluster_id=uuid, page_size=_PAGE)
    zones = sorted({zone for zone in catalog().zones if region_of(zone) == region} | {pool.zone for pool in pools})
    # The project is the cluster's, which need not be the key's default one.
    calls.client.default_organization_id, calls.client.default_project_id = None, cluster.project_id
    listing: Json = {"include_deleted": False, "page_size": _PAGE}
    rules = kapsule.list_cluster_acl_rules_all(region=region, cluster_id=uuid) if cluster.acl_available else None
    allowed = tuple(rule.ip or "Scaleway's ranges" for rule in rules or [])
    return Account(
        id=f"{region}/{uuid}",
        project_id=cluster.project_id,
        cluster=_cluster(calls, cluster),
        pools={pool.name: _pool(calls, pool, cluster.private_network_id) for pool in pools},
        disks=tuple(_disk(each) for zone in zones for each in block.list_volumes_all(zone=zone, **listing)),
        snapshots=tuple(_snapshot(each) for zone in zones for each in block.list_snapshots_all(zone=zone, **listing)),
        allowed_ips=None if rules is None or "0.0.0.0/0" in allowed else allowed,
    )


def _cluster(calls: Calls, cluster: Any) -> Json:
    upgrade = cluster.auto_upgrade
    minor = ".".join(cluster.version.split(".")[:2])
    described = {
        "name": cluster.name,
        "version": minor if upgrade and upgrade.enabled else cluster.version,
        "type": cluster.type_,
        "cni": str(cluster.cni),
        "tags": cluster.tags or [],
        "importId": f"{cluster.region}/{cluster.id}",
    }
    if window := upgrade and upgrade.maintenance_window:
        described |= {"maintenanceDay": str(window.day), "maintenanceHour": window.start_hour}
    if config := cluster.autoscaler_config:
        live = {**vars(config), "disable_scale_down": config.scale_down_disabled, "expander": str(config.expander)}
        live["scale_down_utilization_threshold"] = round(config.scale_down_utilization_threshold or 0, 6)  # A float32.
        described["autoscaler"] = {to_camel(name): live[name] for name in AutoscalerSettings.model_fields}
    if cluster.private_network_id:
        api, region = calls.api(VpcV2API), cluster.region
        network = api.get_private_network(region=region, private_network_id=cluster.private_network_id)
        described["network"] = {"name": network.name, "tags": network.tags or [], "importId": f"{region}/{network.id}"}
    return described


def _pool(calls: Calls, pool: Any, cluster_network: str | None) -> KapsulePool:
    return KapsulePool(
        id=f"{pool.region}/{pool.id}",
        name=pool.name,
        zone=pool.zone,
        node_type=catalog().node_types.get(canonical(pool.node_type)) or _node_type(calls, pool),
        version=pool.version,
        size=pool.size or 0,
        min_size=pool.min_size or 0,
        max_size=pool.max_size or 0,
        autoscaling=bool(pool.autoscaling),
        autohealing=bool(pool.autohealing),
        root_volume_type=str(pool.root_volume_type),
        root_volume_gb=(pool.root_volume_size or 20 * 10**9) // 10**9,
        taints=tuple(Taint(each.key, each.value or "", _effect(str(each.effect))) for each in pool.taints or []),
        labels=pool.labels or {},
        tags=tuple(pool.tags or []),
        kubelet_args=pool.kubelet_args or {},
        public_ip=not pool.public_ip_disabled,
        extras=tuple(extras_of(calls, pool, cluster_network)),
        status=str(pool.status),
        error_message=pool.error_message or "",
    )


def _effect(spelling: str) -> str:
    return to_pascal(spelling) if "_" in spelling else spelling


def _node_type(calls: Calls, pool: Any) -> NodeType:
    from scaleway.instance.v1 import InstanceV1API

    name = canonical(pool.node_type)
    if found := by_server_type(calls.api(InstanceV1API).list_servers_types, pool.zone).get(name):
        return node_type_from(name, found, pool.zone)
    raise InputError(f"Pool {pool.name} has the node type {name}, which Scaleway does not list in {pool.zone}.")


def node_type_from(name: str, listed: Any, zone: str) -> NodeType:
    arch = "amd64" if str(listed.arch) == "x86_64" else "arm64"
    return NodeType(name, listed.ncpus, listed.ram / 2**30, {zone: listed.hourly_price or None}, arch, listed.gpu or 0)


def _disk(volume: Any) -> Disk:
    iops = volume.specs and volume.specs.perf_iops
    return Disk(volume.id, volume.zone, volume.name, str(volume.status), iops or 5000, volume.last_detached_at)


def _snapshot(snapshot: Any) -> Snapshot:
    disk = snapshot.parent_volume and snapshot.parent_volume.id
    return Snapshot(snapshot.id, snapshot.zone, snapshot.name, snapshot.created_at, disk, str(snapshot.status))
