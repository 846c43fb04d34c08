"""Which of its queue's flavors Kueue can give a pod."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from foxcore.objects.field import Field
from foxcore.placement.fit import Demand
from foxcore.placement.pool import Taint
from foxcore.placement.selectors import Labels, Selector
from foxcore.pods.pod import Pod
from foxcore.pods.requests import amounts, describe_amount

KUEUE = "kueue.x-k8s.io"
QUEUE_LABEL = f"{KUEUE}/queue-name"


@dataclass
class Assignment:
    pod: Pod
    """Before any flavor is applied."""
    queue: Field
    """The label that names it."""
    choices: list[list[Field]] = field(default_factory=list)
    """For each group of resources that the pod draws on, the flavors that suit it, in the order of preference."""
    refusals: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def first_choice(self) -> list[Field]:
        return [flavors[0] for flavors in self.choices]


class Queues(NamedTuple):
    named: Callable[[str, str, str], Field | None]
    """Finds a declared object by its kind, name and namespace."""

    def assign(self, pod: Pod) -> Assignment | None:
        """None for a pod that names no queue."""
        holders = (pod.owner and pod.owner["metadata"]["labels"], pod.labels)
        label = next((labels[QUEUE_LABEL] for labels in holders if labels and labels[QUEUE_LABEL]), None)
        if label is None:
            return None
        assignment = Assignment(pod, label)
        local = self.named("LocalQueue", label.text, pod.namespace)
        name = local["spec"]["clusterQueue"].text if local else ""
        if queue := self.named("ClusterQueue", name, ""):
            self._choose(assignment, queue["spec"])
        else:
            lacking = f"the ClusterQueue {name}" if local else "that LocalQueue"
            assignment.doubts.append(f"{lacking} is not declared, so its quota and its flavors are not known")
        return assignment

    def _choose(self, assignment: Assignment, queue: Field) -> None:
        pod = assignment.pod
        if not self._serves(queue["namespaceSelector"], pod.namespace):
            assignment.refusals.append(f"the `namespaceSelector` of its ClusterQueue does not select {pod.namespace}")
        if queue["stopPolicy"].text.startswith("Hold"):
            assignment.doubts.append("its ClusterQueue is on hold")
        demand, count = Demand.of(pod.spec), _admitted_together(pod)
        uncovered = {name: amount * count for name, amount in (*demand.requests, ("pods", 1)) if amount}
        borrows = bool(queue["cohort"] or queue["cohortName"])
        for group in queue["resourceGroups"]:
            needs = {
                each.text: uncovered.pop(each.text) for each in group["coveredResources"] if each.text in uncovered
            }
            if needs:
                self._choose_in(group, assignment, demand, {} if borrows else needs)
        for name in sorted(uncovered.keys() - {"pods"}):
            assignment.doubts.append(f"its ClusterQueue does not cover {name}, which Kueue requires by default")

    def _serves(self, selector: Field, namespace: str) -> bool:
        """With no selector, a queue serves none."""
        labels = Labels.of_namespace(namespace, self.named("Namespace", namespace, ""))
        return selector.is_set and bool(Selector.of(selector).selects(labels))

    def _choose_in(self, group: Field, assignment: Assignment, demand: Demand, needs: dict[str, int]) -> None:
        suited, matching, reasons = [], [], []
        for quotas in group["flavors"]:
            name = quotas["name"].text
            flavor = self.named("ResourceFlavor", name, "")
            if flavor is None:
                assignment.doubts.append(f"the ResourceFlavor {name} is not declared, so its labels are not known")
                return
            if not (reason := _mismatch(flavor["spec"], demand)):
                matching.append(flavor)
            if reason := reason or _shortfall(quotas, needs):
                reasons.append(f"{name} {reason}")
            else:
                suited.append(flavor)
        if matching:  # A pod that lacks only quota is placed as if it had it, so that one cause has one finding.
            assignment.choices.append(suited or matching[:1])
        if not suited:
            assignment.refusals.append(f"no flavor suits it ({'; '.join(reasons)})")


def _admitted_together(pod: Pod) -> int:
    """The pods of a service are admitted one by one, and a Job may allow for fewer than it asks."""
    if pod.owner is None or pod.lifetime != "task":
        return 1
    if pod.owner["kind"].text == "Job":
        least = pod.owner["metadata"]["annotations"][f"{KUEUE}/job-min-parallelism"].integer
        wanted = least or pod.owner["spec"]["parallelism"].integer or 1
        return min(wanted, pod.owner["spec"]["completions"].integer or wanted)
    return (pod.gang.integer if pod.gang else None) or 1


def _mismatch(flavor: Field, demand: Demand) -> str | None:
    """Kueue compares only the labels that the flavor has."""
    labels = {key: value.text for key, value in flavor["nodeLabels"].entries().items()}
    for requirement in demand.selector:
        if requirement.key in labels and not requirement.holds(labels):
            return f"has {requirement.key}={labels[requirement.key]}"
    if affinity := demand.affinity:
        narrowed = affinity.without({each.key for each in affinity.requirements} - labels.keys())
        if not narrowed.holds(labels, ""):
            return "does not match its affinity"
    tolerations = (*demand.tolerations, *Demand.of(flavor.only("tolerations")).tolerations)
    for written in flavor["nodeTaints"]:
        taint = Taint(written["key"].text, written["value"].text, written["effect"].text)
        if taint.effect != "PreferNoSchedule" and not any(each.covers(taint) for each in tolerations):
            return f"has the taint {taint}"
    return None


def _shortfall(quotas: Field, needs: dict[str, int]) -> str | None:
    nominal = amounts(quotas.holding({each["name"].text: each["nominalQuota"] for each in quotas["resources"]}))
    for name, amount in needs.items():
        if amount > (quota := nominal.get(name, 0)):
            return f"has a quota of {describe_amount(name, quota)}, and it needs {describe_amount(name, amount)}"
    return None
