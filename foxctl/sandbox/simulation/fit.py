"""Whether a live pod would fit a node, as the simulated autoscaler judges it: selectors, taints, room and volumes.

This shares nothing with the rules, on purpose: the sandbox is there to catch their mistakes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from foxcore.objects.manifest import Json
from foxcore.objects.quantity import parse_quantity
from foxctl.sandbox.simulation.view import View


class Room:
    """A node, and what is left of it."""

    def __init__(self, view: View, node: Json, pods: Sequence[Json]) -> None:
        self._view = view
        self._node = node
        self._free = _thousandths(node["status"].get("allocatable", {}))
        for pod in pods:
            self._free.subtract(_requests(pod["spec"]))

    def book(self, pod: Json) -> bool:
        """Takes the pod's share of the node, if it fits."""
        spec, node_spec = pod["spec"], self._node.get("spec", {})
        requests = _requests(spec)
        fits = (
            not node_spec.get("unschedulable")
            and all(_tolerates(spec, taint) for taint in node_spec.get("taints", []))
            and all(any(self._matches(term) for term in terms) for terms in self._constraints(pod))
            and all(amount <= self._free[resource] for resource, amount in requests.items())
        )
        if fits:
            self._free.subtract(requests)
        return fits

    def _constraints(self, pod: Json) -> Iterator[list[Json]]:
        """Lists of node selector terms. The node must match one term of each list."""
        spec = pod["spec"]
        yield [_term({key: [value] for key, value in spec.get("nodeSelector", {}).items()})]
        affinity = spec.get("affinity", {}).get("nodeAffinity", {})
        if required := affinity.get("requiredDuringSchedulingIgnoredDuringExecution"):
            yield required["nodeSelectorTerms"]
        for mount in spec.get("volumes", []):
            own = f"{pod['metadata']['name']}-{mount['name']}" if "ephemeral" in mount else None
            if claim := mount.get("persistentVolumeClaim", {}).get("claimName", own):
                yield self._claim_terms(self._view.claims.get(f"{pod['metadata']['namespace']}/{claim}"))

    def _claim_terms(self, claim: Json | None) -> list[Json]:
        if claim is None:
            return []
        if volume := self._view.volumes.get(claim["spec"].get("volumeName")):
            terms: list[Json] = (
                volume["spec"].get("nodeAffinity", {}).get("required", {}).get("nodeSelectorTerms", [{}])
            )
            return terms
        storage_class = self._view.classes.get(claim["spec"].get("storageClassName"))
        if storage_class is None:
            return []
        return [
            _term({each["key"]: each["values"] for each in topology.get("matchLabelExpressions", [])})
            for topology in storage_class.get("allowedTopologies") or [{}]
        ]

    def _matches(self, term: Json) -> bool:
        metadata = self._node["metadata"]
        labels = metadata.get("labels", {})
        return all(_holds(each, labels.get(each["key"])) for each in term.get("matchExpressions", [])) and all(
            _holds(each, metadata["name"]) for each in term.get("matchFields", [])
        )


def _term(choices: dict[str, list[str]]) -> Json:
    return {"matchExpressions": [{"key": key, "operator": "In", "values": values} for key, values in choices.items()]}


def _holds(requirement: Json, value: str | None) -> bool:
    operator, values = str(requirement["operator"]), requirement.get("values", [])
    if operator in ("In", "NotIn"):
        return (value in values) == (operator == "In")
    if operator in ("Exists", "DoesNotExist"):
        return (value is not None) == (operator == "Exists")
    try:
        difference = int(value or "") - int(values[0])
    except ValueError:
        return False
    return difference > 0 if operator == "Gt" else difference < 0


def _tolerates(spec: Json, taint: Json) -> bool:
    return taint["effect"] == "PreferNoSchedule" or any(
        toleration.get("key", taint["key"]) == taint["key"]
        and toleration.get("effect", taint["effect"]) == taint["effect"]
        and (toleration.get("operator") == "Exists" or toleration.get("value", "") == taint.get("value", ""))
        for toleration in spec.get("tolerations", [])
    )


def _requests(spec: Json) -> Counter[str]:
    """Init containers run one at a time, beside the sidecars that started before them."""
    running, peak = _thousandths({"pods": 1}), Counter[str]()
    for container in spec.get("initContainers", []):
        peak |= running + _asked_by(container)
        if container.get("restartPolicy") == "Always":
            running += _asked_by(container)
    return sum(map(_asked_by, spec["containers"]), running) | peak


def _asked_by(container: Json) -> Counter[str]:
    return _thousandths(container.get("resources", {}).get("requests", {}))


def _thousandths(quantities: Json) -> Counter[str]:
    return Counter({resource: int(parse_quantity(amount) * 1000) for resource, amount in quantities.items()})
