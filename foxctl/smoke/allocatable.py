"""What a real node leaves for the stack's pods, against what the rules assume."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from components.platform import Platform
from foxcore.placement.pool import GPU, Pool
from foxcore.pods.requests import Amounts, describe_amount
from foxcore.rules.check import check
from foxctl.checklist import Item, Verdict
from foxctl.live.inventory import Inventory
from foxctl.live.objects import LiveNode
from foxctl.live.scheduling import occupied, when_ready

_MI = 2**20
_MEMORY_STEP = 32 * _MI
"""Nodes of one type differ by a few Mi, so the figure is rounded down to this."""


def room_on(node: LiveNode, cluster: Inventory, platform: Platform) -> Amounts:
    """Less Kapsule's DaemonSets, as the estimate is. The rules count those of the stack themselves."""
    declared = {(each.namespace, each.name) for each in platform.objects if each.kind == "DaemonSet"}
    daemons = [pod for pod in cluster.pods_on(node) if pod.belongs_to_node]
    others = [pod for pod in daemons if (pod.namespace, pod.owner["name"]) not in declared]
    return occupied(when_ready(node), others).allocatable


def compare_allocatable(platform: Platform, pools: list[Pool], rooms: Mapping[str, Amounts]) -> Iterator[Item]:
    """`rooms` has what was measured, by pool. The setting is for a node type, so its smallest node counts."""
    for node_type in dict.fromkeys(pool.node_type.name for pool in pools):
        measured = [pool for pool in pools if pool.node_type.name == node_type and pool.name in rooms]
        if not measured:
            yield Item("allocatable", node_type, "not checked", "No pod ran on such a node.")
            continue
        cpu, memory = (min(rooms[pool.name].get(each, 0) for pool in measured) for each in ("cpu", "memory"))
        yield _Size(cpu, memory).judged(measured[0], platform)
        for pool in measured:
            yield from _other_shortfalls(pool, rooms[pool.name])


@dataclass(frozen=True)
class _Size:
    cpu: int
    memory: int

    def __str__(self) -> str:
        return f"{describe_amount('cpu', self.cpu)} and {describe_amount('memory', self.memory)}"

    def judged(self, pool: Pool, platform: Platform) -> Item:
        name, assumed = pool.node_type.name, _Size(pool.allocatable.millicpus, pool.allocatable.memory_bytes)
        if self.cpu == assumed.cpu and 0 <= self.memory - assumed.memory < 2 * _MEMORY_STEP:
            return Item("allocatable", name, "pass", f"A node leaves {self}, as the rules assume.")
        message = f"A node leaves {self}, and the rules assume {assumed}."
        verdict: Verdict = "warn" if self.cpu < assumed.cpu or self.memory < assumed.memory else "pass"
        if verdict == "warn" and (errors := self._new_errors(name, platform)):
            verdict, message = "fail", f"{message} {errors[0]}"
        memory = self.memory // _MEMORY_STEP * _MEMORY_STEP // _MI
        lines = f"foxhunt:nodeTypes:\n  {name}: {{allocatableCpu: {self.cpu}m, allocatableMemory: {memory}Mi}}"
        return Item("allocatable", name, verdict, message, f"Put this in the stack file:\n{lines}")

    def _new_errors(self, node_type: str, platform: Platform) -> list[str]:
        pools = {
            name: replace(pool, allocatable=replace(pool.allocatable, millicpus=self.cpu, memory_bytes=self.memory))
            for name, pool in platform.pools.items()
            if pool.node_type.name == node_type
        }
        known = {(each.rule, each.location) for each in check(platform)}
        found = check(replace(platform, pools={**platform.pools, **pools}))
        return [each.message for each in found if each.is_error and (each.rule, each.location) not in known]


def _other_shortfalls(pool: Pool, room: Amounts) -> Iterator[Item]:
    for resource, assumed in [("ephemeral-storage", pool.allocatable.ephemeral_bytes), (GPU, pool.allocatable.gpus)]:
        if (real := room.get(resource, 0)) < assumed:
            amounts = describe_amount(resource, real), describe_amount(resource, assumed)
            message = "A node leaves {}, and the rules assume {}.".format(*amounts)
            yield Item("allocatable", pool.name, "warn", message, "Keep each pod's request below that.")
