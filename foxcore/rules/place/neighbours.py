"""Works out, for every pod, how many of it run at once and which other pods it must join, avoid or count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from foxcore.objects.field import Field
from foxcore.placement.fit import VOLUMES
from foxcore.placement.labels import is_late_label
from foxcore.placement.packing import Replicas, Spread
from foxcore.placement.peers import HOSTNAME, HostPort, Term, affinity_terms, host_ports, spread_terms
from foxcore.placement.selectors import Answer, ByLabel, Labels
from foxcore.pods.pod import Pod
from foxcore.rules.finding import Finding, listing
from foxcore.rules.flavors import QUEUE_LABEL
from foxcore.rules.survey import Placed, Survey

_SYSTEM_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}


class Remark(NamedTuple):
    at: Field
    text: str
    """Completes a sentence that starts with the pod's name."""


def count_of(pod: Pod) -> int:
    return 1 if pod.gang is None or pod.gang.integer is None else pod.gang.integer


def is_dormant(pod: Pod) -> bool:
    """Whether its workload makes no pod until someone changes it. Kueue resumes a Job by itself."""
    if pod.owner is None:
        return count_of(pod) == 0
    spec = pod.owner["spec"]
    job = spec["jobTemplate"]["spec"] or spec
    is_paused = spec["suspend"].value is True and QUEUE_LABEL not in pod.owner["metadata"]["labels"]
    return is_paused or 0 in (count_of(pod), job["parallelism"].integer, job["completions"].integer)


def for_later(finding: Finding) -> Finding:
    """With no pod, nothing fails yet."""
    message = f"{finding.message} No pod is made yet: the workload is suspended, or scaled to 0."
    return replace(finding, severity="warning", message=message) if finding.is_error else finding


def own_disks(placed: Placed) -> int:
    """The block volumes that each copy has to itself."""
    return sum(volume.is_block and mount.shared_by == "pod" for mount, volume in placed.volumes)


def priority_of(pod: Pod, survey: Survey) -> int | str:
    """The class's name, where its value is not known."""
    name = survey.policies.priority_class_of(pod)
    declared = survey.policies.named("PriorityClass", name)
    return (declared["value"].integer or 0) if declared else _SYSTEM_PRIORITIES.get(name, name or 0)


def is_placeholder(pod: Pod, survey: Survey) -> bool:
    """A pod below the default priority is there to give way, as one that keeps a node warm is."""
    priority = priority_of(pod, survey)
    return isinstance(priority, int) and priority < 0


def lasts(pod: Pod, survey: Survey) -> bool:
    return pod.lifetime == "daemon" or (pod.lifetime == "service" and not is_placeholder(pod, survey))


class Neighbours:
    def __init__(self, pods: Iterable[Placed], survey: Survey) -> None:
        self._survey = survey
        self.placed: dict[Replicas, Placed] = {}
        self.constraints: defaultdict[Replicas, list[Remark]] = defaultdict(list)
        self.unknowns: defaultdict[Replicas, list[Remark]] = defaultdict(list)
        """The constraints that the rules cannot judge."""
        self._groups: dict[Pod, Replicas] = {}
        self._by_label = ByLabel((pod, Labels.of(pod.labels)) for pod in survey.placed)
        self._by_port: defaultdict[tuple[str, str], list[tuple[Replicas, HostPort]]] = defaultdict(list)
        self._attached: set[tuple[str, str]] = set()
        self.lasting: set[Replicas] = set()
        """Those that never give their room back. They come first."""
        for placed in sorted(pods, key=lambda each: not lasts(each.pod, survey)):
            self._add(placed)
        for group, placed in self.placed.items():
            self._hold_ports(group, placed.pod)
            if not placed.pod.spec["nodeName"]:
                self._avoid(group, placed.pod)
                self._join(group, placed.pod)
                group.spreads = tuple(self._spreads(group, placed))

    def _add(self, placed: Placed) -> None:
        pod = placed.pod
        shared = {
            (pod.namespace, mount.name.text) for mount, disk in placed.volumes if disk.is_block and not mount.spec
        }
        # A claim that pods share is attached once, so it counts for the first of them.
        disks = own_disks(placed) + (len(shared - self._attached) if count_of(pod) == 1 else 0)
        needs = {key: amount for key, amount in (dict(placed.demand.requests) | {VOLUMES: disks}).items() if amount > 0}
        group = Replicas(count_of(pod), needs | {"pods": 1}, placed.landing.names, pod.lifetime == "daemon")
        self._groups[pod], self.placed[group] = group, placed
        if lasts(pod, self._survey):
            self.lasting.add(group)
            self._attached |= shared

    def _selected(self, term: Term) -> dict[Pod, bool]:
        """The pods that the term may select, and whether it surely does."""
        candidates = self._by_label.selected_by(term.selector) if term.selector else ()
        return {pod: answer is Answer.YES for pod, labels in candidates if (answer := term.selects(pod, labels))}

    def _part(self, one: Replicas, other: Replicas, topology: str, is_certain: bool) -> None:
        """A pod that ends keeps only its own copies away for good."""
        if topology != HOSTNAME or one.pools & other.pools:
            for group, rival in ((one, other), (other, one)):
                if rival in self.lasting or rival is group:
                    group.rivals[rival, topology] = is_certain or group.rivals.get((rival, topology), False)

    def _hold_ports(self, group: Replicas, pod: Pod) -> None:
        for port in host_ports(pod):
            self.constraints[group].append(Remark(port.at, f"needs the host port {port.name}"))
            self._part(group, group, HOSTNAME, True)
            for pool in sorted(group.pools):
                for other, held in self._by_port[pool, port.name]:
                    if port.collides_with(held):
                        self._part(group, other, HOSTNAME, True)
                if group in self.lasting:
                    self._by_port[pool, port.name].append((group, port))

    def _avoid(self, group: Replicas, pod: Pod) -> None:
        for term in self._readable(group, affinity_terms(pod, "podAntiAffinity")):
            self.constraints[group].append(Remark(term.at, f"avoids pods with {term} by {term.topology}"))
            for other, is_certain in self._selected(term).items():
                if other in self._groups:
                    self._part(group, self._groups[other], term.topology, is_certain)

    def _join(self, group: Replicas, pod: Pod) -> None:
        """The scheduler looks for pods that meet all of the terms."""
        terms = self._readable(group, affinity_terms(pod, "podAffinity"))
        if not terms:
            return
        first, *others = map(self._selected, terms)
        found = {
            peer: is_certain and all(each[peer] for each in others)
            for peer, is_certain in first.items()
            if all(peer in each for each in others) and count_of(peer)
        }
        sure = (self._groups.get(peer) for peer, is_certain in found.items() if is_certain)
        friends = frozenset(each for each in sure if each is not None and (each is group or each in self.lasting))
        wants = f"must join a pod with {listing(map(str, terms))}"
        passing = [peer.name for peer in found if self._groups.get(peer) not in friends]
        if passing and not friends:
            text = f"{wants}, and can start only while {listing(dict.fromkeys(passing), 'or')} runs with such labels"
            self.unknowns[group].append(Remark(terms[0].at, text))
        elif not friends and any(self._looks_outside(term) for term in terms):
            self.unknowns[group].append(Remark(terms[0].at, f"{wants}, in a namespace whose pods are not all known"))
        else:
            group.near, group.friends = tuple(term.topology for term in terms), friends
            by = f" by {listing(dict.fromkeys(group.near))}" if friends else ", and the stack has none"
            self.constraints[group].append(Remark(terms[0].at, wants + by))

    def _looks_outside(self, term: Term) -> bool:
        inventory = self._survey.inventory
        return term.namespaces is None or not all(
            name == self._survey.namespace or inventory.declared("Namespace", "", name) for name in term.namespaces
        )

    def _spreads(self, group: Replicas, placed: Placed) -> Iterator[Spread]:
        pools, terms = self._survey.pools, self._readable(group, spread_terms(placed.pod))
        for term in terms if not pools.late_labels(placed.demand) else ():
            demand = replace(placed.demand, requests=(), volumes=())
            if term.at["nodeAffinityPolicy"].text == "Ignore":
                demand = replace(demand, selector=(), affinity=None)
            names = pools.selected_by(demand, heeds_taints=term.at["nodeTaintsPolicy"].text == "Honor")
            keys = {each.topology for each in terms} - {HOSTNAME}
            labelled = frozenset(name for name in names if keys <= pools.nodes[name].labels.keys())
            # The scheduler counts no pod for a selector that is empty.
            found = self._selected(term) if term.selector and term.selector.requirements else {}
            peers = (self._groups.get(pod) for pod, is_certain in found.items() if is_certain)
            counted = frozenset(each for each in peers if each is not None and (each is group or each in self.lasting))
            skew, least = (max(term.at[key].integer or 1, 1) for key in ("maxSkew", "minDomains"))
            domains = {pools.nodes[name].labels.get(term.topology) for name in labelled}
            if term.topology == HOSTNAME or len(domains) > 1 or least > 1 or not group.pools <= labelled:
                among = f" among at least {least} domains" * (least > 1)
                lacking = ", which its nodes lack" * group.pools.isdisjoint(labelled)
                text = f"spreads by {term.topology}{lacking}{among} with a skew of {skew} at most"
                self.constraints[group].append(Remark(term.at, text))
                yield Spread(term.topology, skew, least, labelled, counted)

    def _readable(self, group: Replicas, terms: list[Term]) -> list[Term]:
        readable = []
        for term in terms:
            key = term.topology
            if "{{" in key or (key != HOSTNAME and is_late_label(key) and key not in self._survey.pools.labels):
                self.unknowns[group].append(Remark(term.at, f"is placed by {key}, known only once a node exists"))
            elif key:
                readable.append(term)
        return readable
