"""Why a pod cannot run on a node, as the scheduler judges it. The node may be live, or one that a pool would add."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from foxcore.objects.field import Field
from foxcore.objects.manifest import Json
from foxcore.placement.labels import Affinity, Requirement, node_affinity, node_selector
from foxcore.placement.pool import GPU, Taint
from foxcore.pods.requests import Amounts, amounts, describe_amount, pod_requests

VOLUMES = "block volumes"
"""Counted like a resource, on a node that says how many it takes."""


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    labels: Mapping[str, str]
    taints: tuple[Taint, ...]
    allocatable: Amounts

    @classmethod
    def live(cls, body: Json) -> Self:
        """From a Node object. Its allocatable is the whole node's: other pods are not subtracted."""
        node = Field.unplaced(body)
        labels = {key: value.text for key, value in node["metadata"]["labels"].entries().items()}
        taints = tuple(Taint(t["key"].text, t["value"].text, t["effect"].text) for t in node["spec"]["taints"])
        return cls(node["metadata"]["name"].text, labels, taints, amounts(node["status"]["allocatable"]))


@dataclass(frozen=True)
class Toleration:
    key: str
    value: str | None
    """None tolerates any value."""
    effect: str

    @classmethod
    def read(cls, field: Field) -> Self:
        """A part that is known only at run time is taken to match."""
        key, value, effect = (field[part].known_text for part in ("key", "value", "effect"))
        any_value = field["operator"].text == "Exists" or field["operator"].is_open or field["value"].is_open
        return cls(key, None if any_value else value, effect)

    def covers(self, taint: Taint) -> bool:
        return self.key in ("", taint.key) and self.value in (None, taint.value) and self.effect in ("", taint.effect)


@dataclass(frozen=True)
class Demand:
    """What a pod asks of a node."""

    selector: tuple[Requirement, ...] = ()
    affinity: Affinity | None = None
    tolerations: tuple[Toleration, ...] = ()
    requests: tuple[tuple[str, int], ...] = ()
    volumes: tuple[tuple[str, Affinity], ...] = ()
    """Each claim whose volume is tied to some nodes."""

    @classmethod
    def of(cls, spec: Field | Json, volumes: Mapping[str, Affinity] | None = None, block_volumes: int = 0) -> Self:
        spec = spec if isinstance(spec, Field) else Field.unplaced(spec)
        return cls(
            selector=node_selector(spec["nodeSelector"]),
            affinity=node_affinity(spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]),
            tolerations=tuple(map(Toleration.read, spec["tolerations"])),
            requests=(*pod_requests(spec).items(), *([(VOLUMES, block_volumes)] if block_volumes else [])),
            volumes=tuple((volumes or {}).items()),
        )

    @property
    def gpus(self) -> int:
        return dict(self.requests).get(GPU, 0)


@dataclass(frozen=True)
class Obstacle:
    kind: Literal["selector", "affinity", "taint", "resource", "volume"]
    subject: str
    """The label, taint, resource or claim."""
    reason: str
    """Completes a sentence that starts with the node's or the pool's name."""


def obstacles(demand: Demand, node: Node) -> Iterator[Obstacle]:
    """Everything that keeps the pod off an otherwise empty node, the most basic first."""
    for requirement in demand.selector:
        if not requirement.holds(node.labels):
            has = f"has {requirement.key}={node.labels[requirement.key]}" if requirement.key in node.labels else ""
            yield Obstacle("selector", requirement.key, has or f"lacks the label {requirement.key}")
    if demand.affinity and not demand.affinity.holds(node.labels, node.name):
        yield Obstacle("affinity", "nodeAffinity", f"does not match the affinity {demand.affinity}")
    for taint in node.taints:
        if taint.effect != "PreferNoSchedule" and not any(each.covers(taint) for each in demand.tolerations):
            yield Obstacle("taint", taint.key, f"has the taint {taint}")
    for resource, amount in demand.requests:
        free = node.allocatable.get(resource, amount if resource == VOLUMES else 0)
        if amount > free:
            reason = (
                f"can allocate {describe_amount(resource, free)}, and the pod needs {describe_amount(resource, amount)}"
            )
            yield Obstacle("resource", resource, reason)
    for claim, affinity in demand.volumes:
        if not affinity.holds(node.labels, node.name):
            yield Obstacle("volume", claim, f"cannot attach {claim}, whose volume needs {affinity}")


def how_many_fit(demands: Iterable[tuple[Demand, int]], node: Node) -> int:
    """How many times an empty node holds all of these pods, each in its number."""
    total = {"pods": 0}
    for demand, count in demands:
        for resource, amount in (*demand.requests, ("pods", 1)):
            total[resource] = total.get(resource, 0) + amount * count
    total.pop(VOLUMES, None)  # Pods that share a claim attach it once.
    return min(node.allocatable.get(resource, 0) // amount for resource, amount in total.items() if amount)
