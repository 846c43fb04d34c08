"""Why a live pod is Pending, in plain words.

The scheduler says "didn't match PersistentVolume's node affinity" for three different causes. Only one is a wrong zone.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from foxcore.objects.manifest import Json
from foxcore.placement.fit import Demand, Obstacle, obstacles
from foxcore.placement.labels import ZONE_LABELS
from foxcore.placement.landing import node_of
from foxcore.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, Pool
from foxctl.live.connection import Connection
from foxctl.live.inventory import Inventory
from foxctl.live.objects import LiveNode, Pod
from foxctl.live.scheduling import demand_of, occupied, when_ready

_STARTING = ("ContainerCreating", "PodInitializing")


class Cause(StrEnum):
    WRONG_ZONE = "wrong-zone"
    """The pod's pool is in one zone, and its volume or its own selector in another. This never clears by itself."""
    UNLABELLED_NODE = "unlabelled-node"
    """A node in the right zone does not have the CSI zone label yet."""
    UNLABELLED_POOL = "unlabelled-pool"
    """An empty pool in the right zone does not promise that label, so the autoscaler does not wake it."""
    NO_POOL = "no-pool"
    NO_ROOM = "no-room"
    MISSING_CLAIM = "missing-claim"
    CANNOT_START = "cannot-start"
    WAITING = "waiting"
    """Nothing is known to be wrong."""


@dataclass(frozen=True)
class Reason:
    cause: Cause
    text: str
    where: str = ""
    """The pool or the node that the cause is about."""


@dataclass(frozen=True)
class _Refusal:
    pool: str
    zone: str
    found: list[Obstacle]

    @property
    def only_for_its_zone(self) -> bool:
        return all(each.kind == "volume" or each.subject in ZONE_LABELS for each in self.found)

    @property
    def distance(self) -> tuple[bool, bool, bool, int]:
        other_pool = any(each.subject == POOL_LABEL for each in self.found)
        unselected = any(each.kind in ("selector", "affinity") for each in self.found)
        return other_pool, not self.only_for_its_zone, unselected, len(self.found)


def why_pending(connection: Connection, pod: Json, pools: Mapping[str, Pool] | None = None) -> str | None:
    """None if the pod is not Pending. It says less when it may not read nodes or volumes."""
    cluster = Inventory(connection, pod["metadata"]["namespace"], tolerant=True)
    reason = diagnose(Pod(pod), cluster, pools or {})
    return reason.text if reason else None


def diagnose(pod: Pod, cluster: Inventory, pools: Mapping[str, Pool]) -> Reason | None:
    """`pools` tells of the nodes that the autoscaler could add."""
    if pod.phase != "Pending":
        return None
    if pod.node:
        return _on_its_node(pod, cluster)
    if gates := [gate["name"] for gate in pod.spec.get("schedulingGates", [])]:
        return Reason(Cause.WAITING, f"It is held back by {', '.join(gates)}.")
    verdict = pod.condition("PodScheduled").get("message", "")
    if not verdict:
        return Reason(Cause.WAITING, "The scheduler has not judged it yet.")
    for claim in pod.claims:
        if claim not in cluster.claims and "not found" in verdict:
            return Reason(Cause.MISSING_CLAIM, f"It mounts the claim {claim}, which does not exist.")
    if not cluster.nodes or any(claim not in cluster.claims for claim in pod.claims):
        return _without_seeing_nodes(pod, pools, verdict)
    demand = demand_of(pod, cluster)
    return _held_up(demand, cluster, pools, verdict) or _refused(demand, cluster, pools)


def _without_seeing_nodes(pod: Pod, pools: Mapping[str, Pool], verdict: str) -> Reason:
    """An engineer's Role ends at the namespace."""
    text = f"The scheduler says: {verdict.partition(' preemption: ')[0]}"
    if pool := pools.get(pod.spec.get("nodeSelector", {}).get(POOL_LABEL, "")):
        text = (
            f"No node of pool {pool.name} can take it yet, and a new one takes some minutes. If none comes, the pool "
            f"may be at its maximum of {pool.max_nodes}, {pool.zone} out of {pool.node_type.name}, or the account "
            f"out of quota. {text}"
        )
    return Reason(Cause.WAITING, text)


def _on_its_node(pod: Pod, cluster: Inventory) -> Reason:
    for status in (*pod.status.get("initContainerStatuses", []), *pod.status.get("containerStatuses", [])):
        waiting = status.get("state", {}).get("waiting") or {}
        if waiting.get("reason") in ("ErrImagePull", "ImagePullBackOff", "InvalidImageName"):
            text = f"Its node cannot pull {status['image']}. Check the name and the pull secret."
            return Reason(Cause.CANNOT_START, f"{text} {waiting.get('message', '')}".strip())
        if waiting.get("reason") not in (None, *_STARTING):
            problem = waiting.get("message") or waiting["reason"]
            return Reason(Cause.CANNOT_START, f"Its container {status['name']} cannot start: {problem}")
    for claim in pod.claims:
        modes = cluster.claims[claim].spec["accessModes"] if claim in cluster.claims else []
        holders = [each for each in cluster.users_of(claim) if each.phase == "Running"]
        if modes == ["ReadWriteOnce"] and (holder := next((each for each in holders if each.node != pod.node), None)):
            text = f"The volume of {claim} attaches to one node at a time, and {holder} holds it on {holder.node}."
            return Reason(Cause.CANNOT_START, text)
    if problems := [each for each in cluster.warnings_about(pod) if each.get("reason") != "FailedScheduling"]:
        return Reason(Cause.CANNOT_START, f"It is on {pod.node}, which reports: {problems[-1].get('message')}")
    return Reason(Cause.WAITING, f"It is starting on {pod.node}.")


def _held_up(demand: Demand, cluster: Inventory, pools: Mapping[str, Pool], verdict: str) -> Reason | None:
    """None unless some node, present or to come, suits the pod."""
    suited = [node for node in cluster.nodes if not any(obstacles(demand, when_ready(node)))]
    needs_label = any(each.key == CSI_ZONE_LABEL for _, tie in demand.volumes for each in tie.requirements)
    for node in suited:
        if needs_label and CSI_ZONE_LABEL not in node.labels and not node.spec.get("unschedulable"):
            text = (
                f"Node {node.name} is in the right zone, but the CSI plugin has not given it the label "
                f"{CSI_ZONE_LABEL} yet. On a new node this clears by itself in a minute or two."
            )
            return Reason(Cause.UNLABELLED_NODE, text, node.name)
    growing = [
        pool
        for pool in pools.values()
        if len(cluster.nodes_of(pool.name)) < pool.max_nodes and not any(obstacles(demand, node_of(pool)))
    ]
    for pool in growing:
        if not needs_label or CSI_ZONE_LABEL in pool.labels or cluster.nodes_of(pool.name):
            text = (
                f"It waits for pool {pool.name} to add a node, which takes some minutes. If none comes, "
                f"{pool.zone} may be out of {pool.node_type.name}, or the account out of quota."
            )
            return Reason(Cause.WAITING, text, pool.name)
    if growing:
        text = (
            f"Pool {growing[0].name} is in the right zone, but it is empty and does not declare the label "
            f"{CSI_ZONE_LABEL}. The autoscaler cannot tell that a new node would reach the volume, so it adds none."
        )
        return Reason(Cause.UNLABELLED_POOL, text, growing[0].name)
    return _no_room(demand, suited, cluster, verdict) if suited else None


def _no_room(demand: Demand, suited: list[LiveNode], cluster: Inventory, verdict: str) -> Reason:
    node = max(suited, key=lambda each: each.is_usable)
    if not node.is_usable:
        state = "cordoned" if node.spec.get("unschedulable") else "not ready"
        return Reason(Cause.NO_ROOM, f"Node {node.name} would suit it, but is {state}.", node.pool or "")
    left = occupied(when_ready(node), cluster.pods_on(node))
    lacking = next(obstacles(demand, left), None)
    detail = f"Beside its other pods, {node.name} {lacking.reason}." if lacking else f"The scheduler says: {verdict}"
    return Reason(Cause.NO_ROOM, f"No node that suits it has room, and no pool can add one. {detail}", node.pool or "")


def _refused(demand: Demand, cluster: Inventory, pools: Mapping[str, Pool]) -> Reason:
    places = [(node.pool or node.name, node.zone, when_ready(node)) for node in cluster.nodes]
    places += [(pool.name, pool.zone, node_of(pool)) for pool in pools.values() if not cluster.nodes_of(pool.name)]
    refusals = [_Refusal(pool, zone, list(obstacles(demand, room))) for pool, zone, room in places]
    closest = min(refusals, key=lambda refusal: refusal.distance)
    if not closest.found:
        return Reason(Cause.NO_ROOM, f"Pool {closest.pool} would suit it, but has no node and cannot add one.")
    if closest.only_for_its_zone:
        return _wrong_zone(demand, closest)
    if named := [each for each in closest.found if each.subject == POOL_LABEL]:
        wanted = next(each.values[0] for each in demand.selector if each.key == named[0].subject)
        missing = "does not exist" if pools else "has no node: it is empty, or does not exist"
        return Reason(Cause.NO_POOL, f"It selects the pool {wanted}, which {missing}.")
    return Reason(Cause.NO_POOL, f"No pool suits it. The closest, {closest.pool}, {closest.found[0].reason}.")


def _wrong_zone(demand: Demand, refusal: _Refusal) -> Reason:
    first = min(refusal.found, key=lambda each: each.kind != "volume")
    reason = Reason(Cause.WRONG_ZONE, "", refusal.pool)
    if first.kind != "volume":
        wanted = next(each.values[0] for each in demand.selector if each.key == first.subject)
        problem = f"it also selects the zone {wanted}. A selector cannot move a pool"
    elif zones := dict(demand.volumes)[first.subject].zones:
        problem = f"the volume of {first.subject} is in {' or '.join(sorted(zones))}. Neither can change zone"
    else:
        return Reason(Cause.NO_POOL, f"Pool {refusal.pool} {first.reason}.")
    return replace(
        reason, text=f"Its pool, {refusal.pool}, is in {refusal.zone}, and {problem}, so this will not clear."
    )
