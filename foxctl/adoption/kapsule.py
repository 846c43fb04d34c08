"""The network, the cluster and the pools, described so that importing them changes none."""

import re

from components.cluster.settings import AutoscalerSettings, is_supported
from foxcore.catalog.node_types import catalog
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, without_empty
from foxcore.placement.pool import CSI_ZONE_LABEL, GPU, Taint, is_scaleway_label
from foxctl.adoption.plan import Plan
from foxctl.live.account import Account, KapsulePool


def adopt_kapsule(plan: Plan, account: Account) -> None:
    cluster = account.cluster
    if not cluster["type"].startswith("kapsule") or "network" not in cluster:
        raise InputError(f"Only a Kapsule cluster on a private network can be adopted, and {account.id} is not one.")
    defaults = AutoscalerSettings().model_dump(by_alias=True)
    autoscaler = {
        key: value for key, value in cluster.get("autoscaler", {}).items() if value not in (None, defaults[key])
    }
    # Taking the label off a pool would take it off its nodes, and their volumes with it.
    csi_label = any(CSI_ZONE_LABEL in pool.labels for pool in account.pools.values())
    own = {"network": without_empty(cluster["network"]), "autoscaler": autoscaler, "csiZoneLabel": csi_label}
    plan.settings |= {"projectId": account.project_id, "cluster": without_empty(cluster | own), "pools": {}}
    if not is_supported(cluster["version"]):
        plan.notes.append(f"Scaleway no longer supports {cluster['version']}. Upgrade once the cluster is adopted.")
    for name, pool in sorted(account.pools.items()):
        if pool.trouble:
            plan.notes.append(f"{pool.trouble} The import does not wait for it, and does not fix it.")
        if problem := why_not_declarable(pool):
            plan.unmanaged[f"Pool {name}"] = problem
            continue
        plan.settings["pools"][name] = pool_settings(pool, plan.settings["zone"])
        if facts := node_type_settings(pool):
            known = plan.settings.setdefault("nodeTypes", {}).setdefault(pool.node_type.name, facts)
            known.setdefault("hourlyEur", {}).setdefault(pool.zone, facts["hourlyEur"][pool.zone])
    if account.allowed_ips is not None:
        plan.unmanaged[f"The API allow-list ({', '.join(account.allowed_ips) or 'empty'})"] = (
            "setting cluster.allowedIps would overwrite it, and removing that again would open the API to all"
        )


def why_not_declarable(pool: KapsulePool) -> str | None:
    if not re.fullmatch(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", pool.name):
        return "the stack takes only lower-case letters, digits and hyphens in a pool's name"
    if len({taint.key for taint in pool.taints}) < len(pool.taints):
        return "it has two taints of one key, and the stack takes one"
    return None


def pool_settings(pool: KapsulePool, stack_zone: str) -> Json:
    """Whatever could replace or upgrade the nodes is spelt out, even where it is the default."""
    sized = pool.as_pool()
    usual_taint = bool(pool.node_type.gpus) and Taint(GPU, "true") in pool.taints
    taints = [taint for taint in pool.taints if not (usual_taint and taint.key == GPU)]
    most = max(sized.max_nodes, 1)
    return without_empty(
        {
            "zone": None if pool.zone == stack_zone else pool.zone,
            "nodeType": pool.node_type.name,
            "min": sized.min_nodes,
            "max": most,
            "autoscaling": None if pool.autoscaling == (sized.min_nodes < most) else pool.autoscaling,
            "autohealing": None if pool.autohealing else False,
            "gpuTaint": False if pool.node_type.gpus and not usual_taint else None,
            "taints": {taint.key: taint_setting(taint) for taint in taints},
            "labels": {key: value for key, value in pool.labels.items() if is_declarable(key, value, pool)},
            "rootVolumeGb": pool.root_volume_gb,
            "rootVolumeType": pool.root_volume_type,
            "publicIp": None if pool.public_ip else False,
            "kubeletArgs": dict(pool.kubelet_args),
            "version": pool.version,
            "tags": list(pool.tags),
            "importId": pool.id,
        }
    )


def is_declarable(label: str, value: str, pool: KapsulePool) -> bool:
    return not is_scaleway_label(label) or pool.tag_labels.get(label) == value


def taint_setting(taint: Taint) -> str:
    return taint.value if taint.effect == "NoSchedule" else f"{taint.value}:{taint.effect}"


def node_type_settings(pool: KapsulePool) -> Json:
    """What the catalog must be told for the pool to be valid; usually nothing."""
    node_type, listed = pool.node_type, catalog().node_types.get(pool.node_type.name)
    offered = {"hourlyEur": {pool.zone: node_type.hourly_eur.get(pool.zone)}}
    if listed:
        return offered if listed.hourly_eur and pool.zone not in listed.hourly_eur else {}
    size = {"cpus": node_type.cpus, "memoryGib": max(1, int(node_type.memory_gib))}
    return {**size, "arch": node_type.arch, "gpus": node_type.gpus, **offered}
