"""What NetworkPolicies let through. They add up, and a connection needs both its ends to allow it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from foxcore.objects.field import Field
from foxcore.placement.selectors import Answer, Labels, Selector

Direction = Literal["egress", "ingress"]
_PEER_KEYS: dict[Direction, str] = {"egress": "to", "ingress": "from"}


@dataclass(frozen=True, eq=False)
class End:
    """One end of a connection."""

    namespace: str | None
    """None for what is outside the pods' network."""
    labels: Labels = field(default_factory=Labels)
    namespace_labels: Labels = field(default_factory=Labels)
    ports: dict[tuple[str, str], int] | None = None
    """The number of each named port, by name and protocol. None if they are not known."""
    is_on_host: bool = False
    """Kubernetes leaves it to the network plugin what policies do to such a pod."""


class Port(NamedTuple):
    number: int | None
    """None if it is not known."""
    protocol: str = "TCP"


class _Peer(NamedTuple):
    """One entry under `to` or `from`."""

    is_block: bool
    namespaces: Selector | None
    pods: Selector

    @classmethod
    def of(cls, entry: Field) -> "_Peer":
        namespaces = Selector.of(entry["namespaceSelector"]) if entry["namespaceSelector"].is_set else None
        return cls(bool(entry["ipBlock"]), namespaces, Selector.of(entry["podSelector"]))


@dataclass(frozen=True, eq=False)
class Policy:
    body: Field
    namespace: str

    @cached_property
    def selector(self) -> Selector:
        return Selector.of(self.body["spec"]["podSelector"])

    def isolates(self, direction: Direction) -> bool:
        return direction in self._isolated

    def allows(self, direction: Direction, peer: End, server: End, port: Port) -> Answer:
        answers = [Answer.NO]
        for peers, ports in self._rules[direction]:
            if is_named := max((self._names(each, peer) for each in peers), default=Answer.YES):
                answers.append(min(is_named, max((_opens(each, server, port) for each in ports), default=Answer.YES)))
        return max(answers)

    @cached_property
    def _isolated(self) -> set[Direction]:
        spec = self.body["spec"]
        types = [each.text for each in spec["policyTypes"]] or ["Ingress", "Egress" if spec["egress"] else ""]
        return {direction for direction in _PEER_KEYS if direction.title() in types}

    @cached_property
    def _rules(self) -> dict[Direction, list[tuple[list[_Peer], list[Field]]]]:
        return {
            direction: [(list(map(_Peer.of, rule[key])), list(rule["ports"])) for rule in self.body["spec"][direction]]
            for direction, key in _PEER_KEYS.items()
        }

    def _names(self, entry: _Peer, peer: End) -> Answer:
        if entry.is_block:
            # A pod's address is not known, and Cilium never matches one against a block.
            return Answer.MAYBE if peer.namespace else Answer.YES
        if peer.namespace is None:
            return Answer.NO
        if entry.namespaces:
            is_there = entry.namespaces.selects(peer.namespace_labels)
        else:
            is_there = Answer.of(peer.namespace == self.namespace)
        return is_there and min(is_there, entry.pods.selects(peer.labels))


def _opens(entry: Field, server: End, port: Port) -> Answer:
    """A policy speaks of the pod's port, and not of the Service's."""
    if (entry["protocol"].text or "TCP") != port.protocol:
        return Answer.NO
    if not entry["port"].is_set:
        return Answer.YES
    if port.number is None:
        return Answer.MAYBE
    if (first := entry["port"].integer) is not None:
        return Answer.of(first <= port.number <= (entry["endPort"].integer or first))
    if server.ports is None:
        return Answer.MAYBE
    return Answer.of(server.ports.get((entry["port"].text, port.protocol)) == port.number)
