"""What a pod asks of the pods around it: affinity, anti-affinity, topology spread and host ports."""

from collections.abc import Iterator
from dataclasses import dataclass

from foxcore.objects.field import Field
from foxcore.placement.labels import Requirement
from foxcore.placement.pool import POOL_LABEL
from foxcore.pods.pod import Pod

HOSTNAME = "kubernetes.io/hostname"
_SAME_DOMAINS = {"k8s.scaleway.com/node": HOSTNAME, "k8s.scaleway.com/pool": POOL_LABEL}
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_REVISION_LABELS = {"pod-template-hash", "controller-revision-hash"}
_NAMESPACE_LABEL = "kubernetes.io/metadata.name"
_EVERY_ADDRESS = "0.0.0.0"


@dataclass(frozen=True)
class Selector:
    """A label selector. Where a value is known only at run time, so may the answer be: it is then None."""

    requirements: tuple[Requirement, ...] | None
    """None selects nothing."""

    @classmethod
    def read(cls, field: Field) -> "Selector":
        if not isinstance(field.value, dict):
            return cls(None)
        exact = (Requirement(key, "In", (value.text,)) for key, value in field["matchLabels"].entries().items())
        others = (
            Requirement(each["key"].text, each["operator"].text, tuple(value.text for value in each["values"]))
            for each in field["matchExpressions"]
        )
        return cls((*exact, *others))

    def matches(self, labels: Field | None, *, are_its_own: bool = False) -> bool | None:
        if self.requirements is None:
            return False
        if labels is None:
            return None if self.requirements else True
        return _all([_meets(labels, each, are_its_own) for each in self.requirements])

    def __str__(self) -> str:
        return ", ".join(map(str, self.requirements or ())) or ("no selector" if self.requirements is None else "any")


def _meets(labels: Field, requirement: Requirement, are_its_own: bool) -> bool | None:
    if requirement.key not in labels:
        return None if "{{" in requirement.key else requirement.holds({})
    value = labels[requirement.key].text
    is_open = requirement.values and any("{{" in text for text in (value, *requirement.values))
    if is_open and not (are_its_own and value in requirement.values):
        return None
    return requirement.holds({requirement.key: value})


def _all(answers: list[bool | None]) -> bool | None:
    return False if False in answers else None if None in answers else True


@dataclass(frozen=True, eq=False)
class Term:
    """A required term of pod affinity or anti-affinity, or a spread constraint."""

    at: Field
    owner: Pod
    selector: Selector

    @property
    def topology(self) -> str:
        key = self.at["topologyKey"].text
        return _SAME_DOMAINS.get(key, key)

    @property
    def namespaces(self) -> list[str] | None:
        """None if a selector chooses them."""
        if self.at["namespaceSelector"].is_set:
            return None
        return [each.text for each in self.at["namespaces"]] or [self.owner.namespace]

    def selects(self, pod: Pod) -> bool | None:
        is_own = pod is self.owner
        if not is_own and _REVISION_LABELS & {key.text for key in self.at["matchLabelKeys"]}:
            return False
        return _all([self._covers(pod.namespace), self.selector.matches(pod.labels, are_its_own=is_own)])

    def _covers(self, namespace: str) -> bool | None:
        if namespace in (self.namespaces or [each.text for each in self.at["namespaces"]]):
            return True
        wanted = Selector.read(self.at["namespaceSelector"]).requirements
        named = {_NAMESPACE_LABEL: namespace}
        return wanted is not None and _all([each.holds(named) if each.key in named else None for each in wanted])


def affinity_terms(pod: Pod, kind: str) -> list[Term]:
    return [_term(each, pod) for each in pod.spec["affinity"][kind][_REQUIRED]]


def spread_terms(pod: Pod) -> list[Term]:
    constraints = pod.spec["topologySpreadConstraints"]
    return [_term(each, pod) for each in constraints if each["whenUnsatisfiable"].text == "DoNotSchedule"]


def _term(at: Field, pod: Pod) -> Term:
    selector = Selector.read(at["labelSelector"])
    if selector.requirements is not None and pod.labels is not None:
        own = (
            Requirement(key.text, operator, (pod.labels[key.text].text,))
            for section, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn"))
            for key in at[section]
            if key.text in pod.labels
        )
        selector = Selector((*selector.requirements, *own))
    return Term(at, pod, selector)


@dataclass(frozen=True, eq=False)
class HostPort:
    at: Field
    name: str
    """Such as 80/TCP."""
    address: str

    def collides_with(self, other: "HostPort") -> bool:
        return self.name == other.name and (
            _EVERY_ADDRESS in (self.address, other.address) or self.address == other.address
        )


def host_ports(pod: Pod) -> Iterator[HostPort]:
    """On the host's network every port is one. An init container that ends holds none."""
    sidecars = (each for each in pod.spec["initContainers"] if each["restartPolicy"].text == "Always")
    for port in (port for container in (*sidecars, *pod.spec["containers"]) for port in container["ports"]):
        number = port["hostPort"] or port["containerPort" if pod.spec["hostNetwork"].value is True else "hostPort"]
        if number.integer:
            name = f"{number.integer}/{port['protocol'].text or 'TCP'}"
            yield HostPort(number, name, port["hostIP"].text or _EVERY_ADDRESS)
