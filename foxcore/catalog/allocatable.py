"""What is left of a node for our pods.

Scaleway publishes no figures for what the kubelet reserves or what its DaemonSets request, so this is an estimate
that leans towards refusing. A measured figure can be set for each node type in the stack file.
"""

from dataclasses import dataclass

from foxcore.catalog.node_types import NodeType


@dataclass(frozen=True)
class Allocatable:
    millicpus: int
    memory_bytes: int
    gpus: int
    ephemeral_bytes: int
    volumes: int
    pods: int = 110


def estimate_allocatable(node_type: NodeType, root_volume_gb: int) -> Allocatable:
    reserved_millicpus = 500 + 10 * node_type.cpus
    reserved_gib = 1 + 0.06 * node_type.memory_gib
    return Allocatable(
        millicpus=node_type.cpus * 1000 - reserved_millicpus,
        memory_bytes=max(0, int((node_type.memory_gib - reserved_gib) * 1024)) * 2**20,
        gpus=node_type.gpus,
        ephemeral_bytes=root_volume_gb * 10**9 * 8 // 10,
        # An instance takes 16 disks, its root volume and any scratch disk among them.
        volumes=14 if node_type.scratch_gb else 15,
    )
