"""Turns the simulated account's pools into Node objects. No machine stands behind them."""

import json
from collections.abc import Mapping, Sequence

from lightkube import Client
from lightkube.resources.core_v1 import Node
from lightkube.types import PatchType

from foxcore.catalog.allocatable import Allocatable, estimate_allocatable
from foxcore.objects.manifest import Json
from foxcore.placement.pool import CSI_ZONE_LABEL, GPU, POOL_LABEL, Pool, Taint
from foxctl.replacement import POOL
from foxctl.sandbox.clock import now
from foxctl.sandbox.control_plane import LOOPBACK
from foxctl.sandbox.scaleway.model import Account, Resource, uuid_of
from foxctl.sandbox.simulation.view import View, create_if_missing

_SCALEWAY_PREFIX = POOL_LABEL.partition("/")[0]
_DECLARED = "sandbox.foxhunt/simulated-node"
"""Marks the simulator's nodes, and holds the labels and taints that it last gave them."""


def add_node(
    client: Client,
    name: str,
    labels: Mapping[str, str],
    taints: Sequence[Json],
    allocatable: Mapping[str, str],
    *,
    annotations: Mapping[str, str] | None = None,
    kubelet_port: int = 0,
) -> None:
    """Creates a Ready node. `allocatable` holds quantities, by resource name."""
    resources = {"pods": "110", **allocatable}
    ready = {"type": "Ready", "status": "True", "reason": "Simulated", "lastTransitionTime": now()}
    node = {
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **labels}, "annotations": annotations},
        "status": {
            "capacity": resources,
            "allocatable": resources,
            "conditions": [ready],
            "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet_port}},
        },
    }
    create_if_missing(client, Node.from_dict(node))
    # The API server taints every new node as not ready.
    client.patch(Node, name, {"spec": {"taints": list(taints)}}, patch_type=PatchType.MERGE)


def quantities(allocatable: Allocatable) -> dict[str, str]:
    return {
        "cpu": f"{allocatable.millicpus}m",
        "memory": str(allocatable.memory_bytes),
        "ephemeral-storage": str(allocatable.ephemeral_bytes),
        "pods": str(allocatable.pods),
        **({GPU: str(allocatable.gpus)} if allocatable.gpus else {}),
    }


def node_of(account: Account, resource: Resource, *, csi_plugin_ready: bool) -> Json:
    """What any node of this pool looks like. Until the CSI plugin is ready, only the pool can give it its label."""
    fields = resource.properties
    node_type = account.node_type(fields["nodeType"])
    own_labels = {key: value for key, value in fields.get("labels", {}).items() if _SCALEWAY_PREFIX not in key}
    pool = Pool(
        name=resource.name,
        zone=fields["zone"],
        node_type=node_type,
        min_nodes=fields["minSize"],
        max_nodes=fields["maxSize"],
        root_volume_gb=fields["rootVolumeSizeInGb"],
        allocatable=estimate_allocatable(node_type, fields["rootVolumeSizeInGb"]),
        taints=tuple(Taint(**taint) for taint in fields.get("taints", [])),
        labels=own_labels,
    )
    labels = {
        **pool.node_labels,
        f"{_SCALEWAY_PREFIX}/pool": resource.uuid,
        f"{_SCALEWAY_PREFIX}/kapsule": uuid_of(fields["clusterId"]),
    }
    if not csi_plugin_ready and CSI_ZONE_LABEL not in own_labels:
        del labels[CSI_ZONE_LABEL]
    return {
        "metadata": {"name": "", "labels": labels},
        "spec": {"taints": [vars(taint) for taint in pool.taints]},
        "status": {"allocatable": quantities(pool.allocatable)},
    }


def sync_nodes(client: Client, view: View, account: Account, kubelet_port: int) -> bool:
    """Makes the Node objects match the pools, and says whether that took a change. Other nodes are left alone."""
    declared_before = {
        name: declared
        for name, node in view.nodes.items()
        if (declared := node["metadata"].get("annotations", {}).get(_DECLARED))
    }
    changed = False
    for pool in account.all(POOL):
        template = node_of(account, pool, csi_plugin_ready=pool.csi_plugin_ready)
        for node in pool.nodes:
            name, taints = pool.node_name(node), template["spec"]["taints"]
            labels = {**template["metadata"]["labels"], f"{_SCALEWAY_PREFIX}/node": node.id}
            annotations = {_DECLARED: json.dumps({"labels": labels, "taints": taints}, sort_keys=True)}
            before = declared_before.pop(name, None)
            changed |= before != annotations[_DECLARED]
            if before is None:
                resources = template["status"]["allocatable"]
                add_node(client, name, labels, taints, resources, annotations=annotations, kubelet_port=kubelet_port)
            elif before != annotations[_DECLARED]:
                metadata = {"labels": dict.fromkeys(json.loads(before)["labels"]) | labels, "annotations": annotations}
                client.patch(Node, name, {"metadata": metadata, "spec": {"taints": taints}}, patch_type=PatchType.MERGE)
    for name in declared_before:
        client.delete(Node, name)
    return changed or bool(declared_before)
