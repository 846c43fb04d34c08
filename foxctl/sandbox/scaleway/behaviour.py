"""What Scaleway fills in and what it refuses, type by type, as its documentation and its provider's source say."""

import re
from collections.abc import Callable

from foxcore.catalog.node_types import canonical, catalog, region_of
from foxcore.objects.manifest import Json
from foxctl import replacement as types
from foxctl.sandbox.scaleway.model import (
    DEFAULT_REGION,
    DEFAULT_ZONE,
    PROJECT_ID,
    Account,
    RefusalError,
    Resource,
    SimulatedNode,
)

_REGIONAL = {"region": DEFAULT_REGION, "projectId": PROJECT_ID}
_ZONAL = {"zone": DEFAULT_ZONE, "projectId": PROJECT_ID}
DEFAULTS: dict[str, Json] = {
    types.VPC: _REGIONAL,
    types.PRIVATE_NETWORK: _REGIONAL,
    types.CLUSTER: {**_REGIONAL, "type": "kapsule", "autoUpgrade": None, "autoscalerConfig": None},
    types.ACL: {"region": DEFAULT_REGION},
    types.POOL: {
        "region": DEFAULT_REGION,
        "zone": DEFAULT_ZONE,
        "rootVolumeType": "sbs_5k",
        "rootVolumeSizeInGb": 20,
        "containerRuntime": "containerd",
        "minSize": None,
        "maxSize": None,
        "version": None,
    },
    types.VOLUME: {**_ZONAL, "sizeInGb": None},
    types.SNAPSHOT: _ZONAL,
    types.REGISTRY: _REGIONAL,
    types.IAM_APPLICATION: {},
    types.IAM_POLICY: {},
    types.IAM_API_KEY: {},
    types.PROJECT: {},
    types.BUCKET: _REGIONAL,
    types.BUCKET_POLICY: _REGIONAL,
}
"""Every simulated type, with the fields that Scaleway chooses if they are left out. Those then never show as a diff."""

_OLDEST_VERSION = (1, 35)
_TAINT_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")


def settle(account: Account, resource: Resource, before: Json | None) -> None:
    """Completes a new or changed resource as Scaleway would, or raises RefusalError. `before` is None on creation."""
    _require(not account.is_lost(resource), f"zone {resource.properties.get('zone')} is lost")
    if rule := _RULES.get(resource.type):
        rule(account, resource, before)


def _require(condition: object, message: str) -> None:
    if not condition:
        raise RefusalError(message)


def _cluster(account: Account, cluster: Resource, before: Json | None) -> None:
    fields = cluster.properties
    _require(before or not account.all(types.CLUSTER), "the sandbox has one control plane, and a cluster has it")
    _require(fields.get("privateNetworkId"), "a Kapsule cluster needs a private network")
    account.get(types.PRIVATE_NETWORK, fields["privateNetworkId"])
    version = str(fields.get("version"))
    if (fields.get("autoUpgrade") or {}).get("enable"):
        _require(re.fullmatch(r"\d+\.\d+", version), f"with auto upgrade the version must be x.y, not {version}")
    else:
        _require(re.fullmatch(r"\d+\.\d+\.\d+", version), f"without auto upgrade the version must be x.y.z: {version}")
    is_kept = before and version == before["version"]
    _require(is_kept or _numbers(version) >= _OLDEST_VERSION, f"version {version} is no longer offered")
    if before and not is_kept:
        _require(_numbers(version)[:2] >= _numbers(before["version"])[:2], "a cluster cannot be downgraded")
        if fields.get("upgradePools", True):
            for pool in account.all(types.POOL):
                upgrade_pool(account, pool, account.exact_version(cluster))


def upgrade_pool(account: Account, pool: Resource, version: str) -> None:
    """What Scaleway does for a pool that has the version already is not known. This takes the worst case: it drains."""
    exact = account.exact_version(account.get(types.CLUSTER, pool.properties["clusterId"]))
    _require(version == exact, f"a pool can be upgraded only to the cluster's version, {exact}, and not to {version}")
    pool.properties["version"] = version
    pool.upgrades += 1


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split("."))


def _pool(account: Account, pool: Resource, before: Json | None) -> None:
    fields = pool.properties
    cluster = account.get(types.CLUSTER, fields["clusterId"])
    for taint in fields.get("taints") or []:
        _require(
            taint.get("key") and "value" in taint and taint.get("effect") in _TAINT_EFFECTS,
            f"a taint needs a key, a value and one of the effects {', '.join(_TAINT_EFFECTS)}",
        )
    if before is None:
        _new_pool(account, pool, cluster)
    size = fields["size"] if before is None or not fields.get("autoscaling") else len(pool.nodes)
    if fields.get("autoscaling"):
        _require(fields["maxSize"] >= 1, "max_size must be at least 1")
        _require(fields["minSize"] <= fields["maxSize"], "min_size must not be above max_size")
        size = min(max(size, fields["minSize"]), fields["maxSize"])
    else:
        fields["minSize"] = fields["maxSize"] = size
    pool.nodes = [*pool.nodes, *(SimulatedNode() for _ in range(size - len(pool.nodes)))][:size]


def _new_pool(account: Account, pool: Resource, cluster: Resource) -> None:
    fields, others = pool.properties, account.all(types.POOL)
    zone, node_type = fields["zone"], account.node_type(fields["nodeType"])
    _require(all(other.name != pool.name for other in others), f"the cluster already has a pool named {pool.name}")
    _require(region_of(zone) == cluster.properties["region"], f"zone {zone} is outside the cluster's region")
    _require(
        zone in (*node_type.hourly_eur, *catalog().unrecorded_zones) or not node_type.hourly_eur,
        f"{zone} does not offer node type {fields['nodeType']}",
    )
    _require(20 <= fields["rootVolumeSizeInGb"] <= 10_000, "a root volume must be between 20 GB and 10 TB")
    _require(fields["rootVolumeType"] != "b_ssd", "b_ssd root volumes are closed to new pools")
    _require(
        fields["size"] or any(other.nodes for other in others),
        "a pool of size 0 needs another pool of the cluster to have a node",
    )
    fields["version"] = account.exact_version(cluster)  # Whatever was asked for.
    fields["nodeType"] = canonical(fields["nodeType"]).lower().replace("-", "_")
    # The provider takes a minimum of 0 for unset, unless the size is 0 too.
    fields["minSize"] = fields.get("minSize") or min(fields["size"], 1)
    fields.setdefault("maxSize", fields["size"])


def _acl(account: Account, acl: Resource, before: Json | None) -> None:
    fields = acl.properties
    _require(
        bool(fields.get("aclRules")) != bool(fields.get("noIpAllowed")), "give exactly one of acl_rules, no_ip_allowed"
    )
    acl.id = account.get(types.CLUSTER, fields["clusterId"]).id
    if before is None:
        account.resources = [resource for resource in account.resources if resource.type != types.ACL]


def _volume(account: Account, volume: Resource, before: Json | None) -> None:
    fields = volume.properties
    if fields.get("snapshotId") and before is None:
        snapshot = account.get(types.SNAPSHOT, fields["snapshotId"]).properties
        _require(snapshot["zone"] == fields["zone"], "a snapshot cannot be restored into another zone")
        fields.setdefault("sizeInGb", snapshot.get("sizeInGb"))
    _require(1 <= (fields.get("sizeInGb") or 0) <= 10_000, "a volume must be between 1 GB and 10 TB")
    _require(not before or fields["sizeInGb"] >= before["sizeInGb"], "a volume cannot shrink")


def _snapshot(account: Account, snapshot: Resource, before: Json | None) -> None:
    fields = snapshot.properties
    if fields.get("volumeId") and before is None:
        volume = account.get(types.VOLUME, fields["volumeId"]).properties
        _require(volume["zone"] == fields["zone"], "a snapshot must be in its volume's zone")
        fields["sizeInGb"] = volume["sizeInGb"]


def _bucket(account: Account, bucket: Resource, before: Json | None) -> None:
    fields = bucket.properties
    bucket.id = f"{fields['region']}/{bucket.name}"
    is_free = all(other.name != bucket.name for other in account.all(types.BUCKET))
    _require(before or is_free, f"BucketAlreadyOwnedByYou: the bucket {bucket.name} exists")


def _bucket_policy(account: Account, policy: Resource, before: Json | None) -> None:
    """A bucket has one, and a new one takes its place."""
    policy.id = account.get(types.BUCKET, policy.properties["bucket"]).id
    if before is None:
        account.resources = [each for each in account.resources if (each.type, each.id) != (policy.type, policy.id)]


_RULES: dict[str, Callable[[Account, Resource, Json | None], None]] = {
    types.CLUSTER: _cluster,
    types.POOL: _pool,
    types.ACL: _acl,
    types.VOLUME: _volume,
    types.SNAPSHOT: _snapshot,
    types.BUCKET: _bucket,
    types.BUCKET_POLICY: _bucket_policy,
}
