"""Node selectors and node affinity, of pods, volumes and storage classes alike."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from foxcore.objects.field import Field
from foxcore.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, REGION_LABEL, ZONE_LABEL

NODE_NAME = "metadata.name"
OLD_SPELLINGS = {
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
    "failure-domain.beta.kubernetes.io/zone": ZONE_LABEL,
    "failure-domain.beta.kubernetes.io/region": REGION_LABEL,
}
ZONE_LABELS = (ZONE_LABEL, CSI_ZONE_LABEL, "failure-domain.beta.kubernetes.io/zone")
_SET_ON_THE_NODE = re.compile(
    r"metadata\.name|kubernetes\.io/hostname|k8s\.scaleway\.com/(pool|kapsule|node|runtime|managed|gpu)"
    r"|(nvidia\.com|feature\.node\.kubernetes\.io)/.+"
)


def is_late_label(key: str) -> bool:
    """Whether Scaleway or the GPU operator sets the label once a node exists, so that no pool can promise it."""
    return bool(_SET_ON_THE_NODE.fullmatch(key)) and not is_resource_name(key)


def is_resource_name(key: str) -> bool:
    """The GPU operator's labels only start like these, as nvidia.com/gpu.present does."""
    return bool(re.fullmatch(r"nvidia\.com/(gpu|gpu\.shared|mig-[0-9]+g\.[0-9]+gb)", key))


@dataclass(frozen=True)
class Requirement:
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def holds(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        match self.operator, self.values:
            case "In", _:
                return value in self.values
            case "NotIn", _:
                return value not in self.values
            case "Exists", _:
                return value is not None
            case "DoesNotExist", _:
                return value is None
            case "Gt" | "Lt", [bound] if value and all(re.fullmatch(r"[-+]?[0-9]{1,18}", n) for n in (value, bound)):
                return int(value) > int(bound) if self.operator == "Gt" else int(value) < int(bound)
        return False

    def __str__(self) -> str:
        if self.operator == "In":
            return f"{self.key}={'|'.join(self.values)}"
        return f"{self.key} {self.operator} {'|'.join(self.values)}".strip()


@dataclass(frozen=True)
class Affinity:
    terms: tuple[tuple[Requirement, ...], ...]
    """A node must meet every requirement of any one term."""

    def holds(self, labels: Mapping[str, str], node_name: str) -> bool:
        named = {NODE_NAME: node_name}
        return any(all(each.holds(named if each.key == NODE_NAME else labels) for each in term) for term in self.terms)

    def without(self, keys: set[str]) -> "Affinity":
        return replace(self, terms=tuple(tuple(each for each in term if each.key not in keys) for term in self.terms))

    @property
    def requirements(self) -> Iterator[Requirement]:
        return (requirement for term in self.terms for requirement in term)

    @property
    def zones(self) -> frozenset[str]:
        """The zones that it is confined to. Empty if any term leaves the zone open."""
        named = [[each for each in term if each.key in ZONE_LABELS and each.operator == "In"] for term in self.terms]
        return frozenset(zone for term in named for zone in term[0].values) if all(named) else frozenset()

    def __str__(self) -> str:
        return " or ".join(" and ".join(map(str, term)) for term in self.terms) or "with no term"


def in_zone(zone: str) -> Affinity:
    return Affinity(((Requirement(CSI_ZONE_LABEL, "In", (zone,)),),))


def node_selector(selector: Field) -> tuple[Requirement, ...]:
    """The pool comes first. An entry that is known only at run time is left out."""
    entries = sorted(selector.entries().items(), key=lambda entry: entry[0] != POOL_LABEL)
    return tuple(Requirement(key, "In", (value.text,)) for key, value in entries if not (value.is_open or "{{" in key))


def node_affinity(required: Field) -> Affinity | None:
    """From the map that holds `nodeSelectorTerms`. A term with nothing in it matches no node."""
    if not isinstance(required.value, dict):
        return None
    terms = [[*term["matchExpressions"], *term["matchFields"]] for term in required["nodeSelectorTerms"]]
    return Affinity(tuple(_requirements(term) for term in terms if term))


def allowed_topologies(storage_class: Field) -> Affinity | None:
    terms = [list(term["matchLabelExpressions"]) for term in storage_class["allowedTopologies"]]
    return Affinity(tuple(_requirements(term) for term in terms if term)) if terms else None


def _requirements(expressions: list[Field]) -> tuple[Requirement, ...]:
    return tuple(
        Requirement(each["key"].text, each["operator"].text or "In", tuple(value.text for value in each["values"]))
        for each in expressions
        if not each.is_partly_open
    )
