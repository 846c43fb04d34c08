"""What a pod asks of the pods around it: affinity, anti-affinity, topology spread and host ports."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from foxcore.objects.field import Field
from foxcore.placement.labels import Requirement
from foxcore.placement.pool import POOL_LABEL
from foxcore.placement.selectors import Answer, Labels, Selector
from foxcore.pods.pod import REQUIRED, Pod

HOSTNAME = "kubernetes.io/hostname"
_SAME_DOMAINS = {"k8s.scaleway.com/node": HOSTNAME, "k8s.scaleway.com/pool": POOL_LABEL}
_REVISION_LABELS = {"pod-template-hash", "controller-revision-hash"}
_EVERY_ADDRESS = "0.0.0.0"


@dataclass(frozen=True, eq=False)
class Term:
    """A required term of pod affinity or anti-affinity, or a spread constraint."""

    at: Field
    owner: Pod
    selector: Selector | None
    """None selects nothing."""

    @property
    def topology(self) -> str:
        key = self.at["topologyKey"].text
        return _SAME_DOMAINS.get(key, key)

    @cached_property
    def _is_of_one_revision(self) -> bool:
        return any(key.text in _REVISION_LABELS for key in self.at["matchLabelKeys"])

    @cached_property
    def namespaces(self) -> list[str] | None:
        """None if a selector chooses them."""
        if self.at["namespaceSelector"].is_set:
            return None
        return [each.text for each in self.at["namespaces"]] or [self.owner.namespace]

    def selects(self, pod: Pod, by_labels: Answer | None = None) -> Answer:
        """`by_labels` is the selector's own answer for the pod, if that is at hand."""
        is_own = pod is self.owner
        if self.selector is None or (not is_own and self._is_of_one_revision):
            return Answer.NO
        if by_labels is not None and not is_own:
            return min(self._covers(pod.namespace), by_labels)
        # A value that only the run knows is the same in a pod's own label and in its own selector.
        own = {key: value.text for key, value in pod.labels.entries().items()} if is_own and pod.labels else {}
        rest = (each for each in self.selector.requirements if each.operator != "In" or not each.holds(own))
        return min(self._covers(pod.namespace), Selector(tuple(rest)).selects(Labels.of(pod.labels)))

    def _covers(self, namespace: str) -> Answer:
        if namespace in (self.namespaces or [each.text for each in self.at["namespaces"]]):
            return Answer.YES
        known = Labels.of_namespace(namespace)
        return Selector.of(self.at["namespaceSelector"]).selects(known) if self.namespaces is None else Answer.NO

    def __str__(self) -> str:
        return "no `labelSelector`" if self.selector is None else str(self.selector) or "any labels"


def affinity_terms(pod: Pod, kind: str) -> list[Term]:
    return [_term(each, pod) for each in pod.spec["affinity"][kind][REQUIRED]]


def spread_terms(pod: Pod) -> list[Term]:
    constraints = pod.spec["topologySpreadConstraints"]
    return [_term(each, pod) for each in constraints if each["whenUnsatisfiable"].text == "DoNotSchedule"]


def _term(at: Field, pod: Pod) -> Term:
    if not at["labelSelector"].is_set:
        return Term(at, pod, None)
    labels = pod.labels or at.nothing()
    own = (
        Requirement(key.text, operator, (labels[key.text].text,))
        for section, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn"))
        for key in at[section]
        if key.text in labels
    )
    return Term(at, pod, Selector((*Selector.of(at["labelSelector"]).requirements, *own)))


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
