"""Live pods and nodes, in the terms in which the rules judge whether one fits the other."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from foxcore.objects.field import Field
from foxcore.placement import fit
from foxcore.placement.labels import Affinity, allowed_topologies, is_resource_name, node_affinity
from foxcore.placement.pool import CSI_ZONE_LABEL
from foxcore.pods.requests import amounts, pod_requests
from foxctl.live.inventory import Inventory
from foxctl.live.objects import LiveNode, Pod


def demand_of(pod: Pod, cluster: Inventory, moved: Mapping[str, Affinity] | None = None) -> fit.Demand:
    """`moved` says where some claims' volumes will be, in place of where they are."""
    ties = {claim: (moved or {}).get(claim) or _tie(claim, cluster) for claim in pod.claims}
    return fit.Demand.of(pod.spec, {claim: affinity for claim, affinity in ties.items() if affinity})


def gpus_of(pod: Pod) -> int:
    """How many GPUs it asks for, whole or shared."""
    return sum(amount for name, amount in pod_requests(Field.unplaced(pod.spec)).items() if is_resource_name(name))


def when_ready(node: LiveNode) -> fit.Node:
    """The node with no pod on it, once Cilium and the CSI plugin have started there."""
    labels = {CSI_ZONE_LABEL: node.zone, **node.labels}
    return fit.Node(node.name, labels, node.taints, amounts(Field.unplaced(node.status.get("allocatable"))))


def occupied(room: fit.Node, pods: Iterable[Pod]) -> fit.Node:
    """What is left of a node that runs these pods too."""
    free = Counter(room.allocatable)
    for pod in pods:
        free.subtract({**pod_requests(Field.unplaced(pod.spec)), "pods": 1})
    return replace(room, allocatable={resource: max(amount, 0) for resource, amount in free.items()})


def _tie(claim: str, cluster: Inventory) -> Affinity | None:
    if volume := cluster.volume_of(claim):
        return node_affinity(Field.unplaced({"nodeSelectorTerms": volume.node_terms})) if volume.node_terms else None
    wanted = cluster.claims[claim].spec.get("storageClassName") if claim in cluster.claims else None
    return allowed_topologies(Field.unplaced(cluster.classes[wanted].body)) if wanted in cluster.classes else None
