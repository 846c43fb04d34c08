"""A stand-in for the cluster autoscaler: it adds a node for a pod that fits the pool, and removes idle nodes.

It only chooses the pool. The real scheduler then decides whether the pod lands there.
"""

import time

from lightkube import Client

from foxcore.objects.manifest import Json
from foxctl.replacement import POOL
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.scaleway.model import Account
from foxctl.sandbox.simulation.fit import Room
from foxctl.sandbox.simulation.nodes import node_of
from foxctl.sandbox.simulation.view import View, is_finished, record_event, unschedulable_message

_SOURCE = "cluster-autoscaler"


class Autoscaler:
    def __init__(self, client: Client, cloud: Cloud) -> None:
        self._client = client
        self._cloud = cloud
        self._idle_since: dict[str, float] = {}

    def scale_up(self, view: View, account: Account) -> None:
        """Adds one node at most. The next look sees it, and books the waiting pods onto it."""
        waiting = [pod for pod in view.pods.values() if unschedulable_message(pod) is not None]
        if not waiting:
            return
        rooms = [Room(view, node, _pods_on(view, name)) for name, node in view.nodes.items()]
        can_grow = [
            pool
            for pool in account.all(POOL)
            if pool.properties.get("autoscaling") and len(pool.nodes) < pool.properties["maxSize"]
            if not account.is_lost(pool)
        ]
        for pod in waiting:
            if any(room.book(pod) for room in rooms):
                continue
            for pool in can_grow:
                # An empty pool has no node to copy, and nothing shows that Scaleway's template has the CSI label.
                template = node_of(account, pool, csi_plugin_ready=pool.csi_plugin_ready and bool(pool.nodes))
                if Room(view, template, []).book(pod):
                    self._cloud.add_node(pool.id)
                    self._tell(pod, "TriggeredScaleUp", f"pod triggered scale-up of pool {pool.name}")
                    return
            self._tell(pod, "NotTriggerScaleUp", "pod didn't trigger scale-up: it fits no pool that can grow")

    def scale_down(self, view: View, account: Account, idle_seconds: float) -> float | None:
        """Returns the seconds until the next idle node is due, if there is one."""
        now = time.monotonic()
        spare = [
            pool.node_name(node)
            for pool in account.all(POOL)
            if pool.properties.get("autoscaling") and len(pool.nodes) > pool.properties["minSize"]
            for node in pool.nodes
        ]
        idle = [name for name in spare if all(_belongs_to_daemon_set(pod) for pod in _pods_on(view, name))]
        self._idle_since = {name: self._idle_since.get(name, now) for name in idle}
        if not idle:
            return None
        longest = min(idle, key=self._idle_since.__getitem__)
        due_in = self._idle_since[longest] + idle_seconds - now
        if due_in <= 0:
            self._cloud.remove_node(longest)
        return max(due_in, 0)

    def _tell(self, pod: Json, reason: str, message: str) -> None:
        record_event(self._client, "Pod", pod, _SOURCE, reason, message)


def _pods_on(view: View, node: str) -> list[Json]:
    return [pod for pod in view.pods.values() if pod["spec"].get("nodeName") == node and not is_finished(pod)]


def _belongs_to_daemon_set(pod: Json) -> bool:
    return any(owner["kind"] == "DaemonSet" for owner in pod["metadata"].get("ownerReferences", []))
