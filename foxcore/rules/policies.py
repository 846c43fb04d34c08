"""The objects that govern admission, and what they add to a pod before the scheduler sees it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from foxcore.objects.field import Field
from foxcore.pods.plan import with_pods
from foxcore.pods.pod import Pod
from foxcore.pods.requests import requested
from foxcore.pods.workload import Workload, namespace_of
from foxcore.rules.flavors import KUEUE, Assignment, Queues

_IN_A_NAMESPACE = {("", "LimitRange"), ("", "ResourceQuota"), (KUEUE, "LocalQueue")}
_CLUSTER_WIDE = {
    ("", "Namespace"),
    ("scheduling.k8s.io", "PriorityClass"),
    ("node.k8s.io", "RuntimeClass"),
    (KUEUE, "ClusterQueue"),
    (KUEUE, "ResourceFlavor"),
}


class Policies:
    def __init__(self, objects: Iterable[Field], namespace: str) -> None:
        self._shelves: defaultdict[tuple[str, str], dict[str, Field]] = defaultdict(dict)
        for body in objects:
            group, kind = body["apiVersion"].text.rpartition("/")[0], body["kind"].text
            if (group, kind) in _IN_A_NAMESPACE:
                self._shelves[kind, namespace_of(body, namespace)][body["metadata"]["name"].text] = body
            elif (group, kind) in _CLUSTER_WIDE:
                self._shelves[kind, ""][body["metadata"]["name"].text] = body
        self._queues = Queues(self.named)
        self.assignments: dict[Pod, Assignment] = {}
        """What Kueue makes of each admitted pod that names a queue."""
        self.written: dict[Pod, Pod] = {}
        """Each pod that admission changed, as it was before."""

    def named(self, kind: str, name: str, namespace: str = "") -> Field | None:
        return self._shelves.get((kind, namespace), {}).get(name)

    def every(self, kind: str, namespace: str = "") -> Iterable[Field]:
        return self._shelves.get((kind, namespace), {}).values()

    def limits(self, namespace: str, of_type: str) -> Iterator[Field]:
        """The entries of the namespace's LimitRanges for a Container, a Pod or a PersistentVolumeClaim."""
        for body in self.every("LimitRange", namespace):
            yield from (entry for entry in body["spec"]["limits"] if entry["type"].text == of_type)

    @cached_property
    def default_priority_classes(self) -> list[Field]:
        return [each for each in self.every("PriorityClass") if each["globalDefault"].value is True]

    def priority_class_of(self, pod: Pod) -> str:
        defaults = (each["metadata"]["name"].text for each in self.default_priority_classes)
        return pod.spec["priorityClassName"].text or next(defaults, "")

    def admitted(self, workload: Workload) -> Workload:
        changed = {pod: new for pod in workload.pods if (new := self._admit(pod)) is not pod}
        if not changed:
            return workload
        self.written |= {new: pod for pod, new in changed.items()}
        plans, others = with_pods(changed, workload.plans, workload.other_plans)
        return replace(workload, plans=plans, other_plans=others)

    def _admit(self, pod: Pod) -> Pod:
        spec = pod.spec
        if entries := list(self.limits(pod.namespace, "Container")):
            lists = ("initContainers", "containers")
            spec = spec.updated({key: [_with_defaults(each, entries) for each in spec[key]] for key in lists})
        if runtime := self.named("RuntimeClass", spec["runtimeClassName"].text):
            spec = _steered(spec, runtime["scheduling"]["nodeSelector"], runtime["scheduling"]["tolerations"])
            spec = spec.updated({"overhead": runtime["overhead"]["podFixed"]})
        pod = pod if spec is pod.spec else replace(pod, spec=spec)
        if assignment := self._queues.assign(pod):
            pod = with_flavors(pod, assignment.first_choice)
            self.assignments[pod] = assignment
        return pod


def defaults_of(entry: Field) -> dict[str, dict[str, Field]]:
    """As the API server stores them: `max` stands in for a default limit, and that or `min` for a default request."""
    limits = entry["max"].entries() | entry["default"].entries()
    return {"limits": limits, "requests": entry["min"].entries() | limits | entry["defaultRequest"].entries()}


def with_flavors(pod: Pod, flavors: Iterable[Field]) -> Pod:
    for flavor in flavors:
        pod = replace(pod, spec=_steered(pod.spec, flavor["spec"]["nodeLabels"], flavor["spec"]["tolerations"]))
    return pod


def _with_defaults(container: Field, entries: list[Field]) -> Field:
    """A container's own limit has become its request before any default is looked at."""
    resources = container["resources"]
    limits, requests = resources["limits"].entries(), requested(resources)
    for defaults in map(defaults_of, entries):
        limits, requests = defaults["limits"] | limits, defaults["requests"] | requests
    return container.updated({"resources": resources.updated({"limits": limits, "requests": requests})})


def _steered(spec: Field, labels: Field, tolerations: Field) -> Field:
    selector, own = spec["nodeSelector"], spec["tolerations"]
    return spec.updated(
        {
            "nodeSelector": (selector or labels).holding(labels.entries() | selector.entries()),
            "tolerations": own.holding([*own, *tolerations]),
        }
    )
