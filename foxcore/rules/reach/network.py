"""The cluster's network as it is declared: which Service a name leads to, its pods, and the policies on the way."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from foxcore.objects.field import Field
from foxcore.placement.selectors import Answer, ByLabel, Labels, Selector
from foxcore.pods.contacts import Address, Mention, may_name_a_place
from foxcore.pods.pod import Pod
from foxcore.pods.workload import namespace_of, read_workload
from foxcore.rules.reach.policies import Direction, End, Policy, Port
from foxcore.rules.survey import Survey

_IN_CLUSTER = re.compile(r"(?:[^.]+\.)?([^.]+)\.([^.]+)\.svc(?:\.cluster\.local)?")
_CILIUM_AND_CALICO = ("cilium.io", "projectcalico.org", "crd.projectcalico.org", "policy.networking.k8s.io")


@dataclass(frozen=True, eq=False)
class Service:
    body: Field
    namespace: str

    @cached_property
    def name(self) -> str:
        return self.body["metadata"]["name"].text

    @cached_property
    def selector(self) -> Selector | None:
        """None if something else gives it its endpoints."""
        spec = self.body["spec"]
        return Selector.equal_to(spec["selector"]) if spec["selector"] and spec["type"].text != "ExternalName" else None

    @cached_property
    def forwards(self) -> bool:
        """False if its name only resolves, so that a client may use any port."""
        return self.body["spec"]["clusterIP"].text != "None" and self.body["spec"]["type"].text != "ExternalName"

    @cached_property
    def ports(self) -> list[Field]:
        return list(self.body["spec"]["ports"])

    def port(self, number: int | None) -> Field | None:
        return next((each for each in self.ports if each["port"].integer == number), None)


class Passage(NamedTuple):
    answer: Answer
    direction: Direction = "egress"
    policies: tuple[Policy, ...] = ()
    """Those that stand in the way."""


class Network:
    def __init__(self, survey: Survey) -> None:
        self._inventory = survey.inventory
        self._ends: dict[Pod, End] = {}
        workloads = list(survey.workloads)
        shipped = [Field.of(manifest) for manifest in survey.platform.objects]
        # A submitted workflow is surveyed alone, and still connects to the platform's pods.
        surveyed = {id(body.value) for body in survey.objects}
        others = (body for body in shipped if id(body.value) not in surveyed)
        workloads += filter(None, (read_workload(body, namespace_of(body, survey.namespace)) for body in others))
        bodies = [(body, namespace_of(body, survey.namespace)) for body in shipped]
        bodies += [(body, namespace_of(body, each.namespace)) for each in workloads for body in each.notes.created]

        self.services: dict[tuple[str, str], Service] = {}
        self._namespaces: dict[str, Labels] = {}
        self._has_other_policies = False
        policies = []
        for body, namespace in bodies:
            name = body["metadata"]["name"].text
            match body["apiVersion"].text.rpartition("/")[0], body["kind"].text:
                case "", "Service":
                    self.services[namespace, name] = Service(body, namespace)
                case "", "Namespace":
                    self._namespaces[name] = Labels.of_namespace(name, body)
                case "networking.k8s.io", "NetworkPolicy":
                    policies.append(Policy(body, namespace))
                case group, kind if group in _CILIUM_AND_CALICO and kind.endswith("NetworkPolicy"):
                    self._has_other_policies = True

        homes: defaultdict[str, list[tuple[Pod, Labels]]] = defaultdict(list)
        for pod in (pod for workload in workloads for pod in workload.pods):
            homes[pod.namespace].append((pod, Labels.of(pod.labels)))
        self._pods = {namespace: ByLabel(pods) for namespace, pods in homes.items()}
        self._policies: defaultdict[Pod, list[tuple[Policy, Answer]]] = defaultdict(list)
        for policy in policies:
            for pod, answer in self.selected(policy.namespace, policy.selector).items():
                self._policies[pod].append((policy, answer))
        self._behind: dict[Service, dict[Pod, Answer]] = {}

    def selected(self, namespace: str, selector: Selector) -> dict[Pod, Answer]:
        return dict(self._pods[namespace].selected_by(selector)) if namespace in self._pods else {}

    def behind(self, service: Service) -> dict[Pod, Answer]:
        """The pods that it surely selects. If there are none, those that it may select."""
        if service not in self._behind:
            found = self.selected(service.namespace, service.selector) if service.selector else {}
            self._behind[service] = {pod: answer for pod, answer in found.items() if answer is Answer.YES} or found
        return self._behind[service]

    def service_at(self, address: Address, namespace: str) -> Service | None:
        """As a pod in that namespace resolves the name."""
        name, _, home = address.host.partition(".")
        return self.services.get(service_named(address) or (home or namespace, name))

    def mentions_of(self, pod: Pod) -> Iterator[Mention]:
        """Its own, and the variables that it takes from declared ConfigMaps."""
        yield from pod.contacts.mentions
        for container in pod.containers:
            sources = [(each["configMapRef"], "") for each in container["envFrom"]]
            taken = container["env"].having("valueFrom")
            sources += [(each["valueFrom"]["configMapKeyRef"], each["name"].text) for each in taken]
            for source, variable in (each for each in sources if each[0]):
                if body := self._inventory.declared("ConfigMap", pod.namespace, source["name"].text):
                    values = {variable: body["data"][source["key"].text]} if variable else body["data"].entries()
                    yield from (Mention(v, name) for name, v in values.items() if may_name_a_place(v.text, name))

    def end_of(self, pod: Pod) -> End:
        if pod not in self._ends:
            ports = {(port["name"].text, protocol_of(port)): port["containerPort"].integer for port in ports_of(pod)}
            are_known = (
                not pod.is_partial and pod.unknown_patch is None and not any(p["name"].is_open for p in ports_of(pod))
            )
            self._ends[pod] = End(
                pod.namespace,
                Labels.of(pod.labels),
                self._labels_of(pod.namespace),
                {key: number or 0 for key, number in ports.items()} if are_known else None,
                is_on_host=pod.spec["hostNetwork"].value is True,
            )
        return self._ends[pod]

    def stranger_in(self, namespace: str, labels: dict[str, str] | None = None) -> End:
        """A pod that the stack does not declare."""
        return End(namespace, Labels(labels or {}, may_have_more=True), self._labels_of(namespace))

    def target_of(self, entry: Field, pod: Pod) -> Port:
        """Where a Service's port leads on this pod."""
        target, protocol = entry["targetPort"] or entry["port"], protocol_of(entry)
        return Port(target.integer or (self.end_of(pod).ports or {}).get((target.text, protocol)) or None, protocol)

    def isolating(self, pod: Pod, direction: Direction) -> list[tuple[Policy, Answer]]:
        return [(policy, answer) for policy, answer in self._policies.get(pod, ()) if policy.isolates(direction)]

    def passage(self, client: Pod, server: Pod | End, port: Port) -> Passage:
        far = self.end_of(server) if isinstance(server, Pod) else server
        passages = [self._passage(client, "egress", far, far, port)]
        if isinstance(server, Pod) and server is not client:
            passages.append(self._passage(server, "ingress", self.end_of(client), far, port))
        return min(passages, key=lambda passage: passage.answer)

    def _passage(self, pod: Pod, direction: Direction, peer: End, server: End, port: Port) -> Passage:
        if not (policies := self.isolating(pod, direction)):
            return Passage(Answer.YES, direction)
        is_free = Answer(Answer.YES - max(selects for _, selects in policies))
        allowing = (min(selects, policy.allows(direction, peer, server, port)) for policy, selects in policies)
        answer = max([is_free, *allowing])
        if answer is Answer.NO and (self._has_other_policies or peer.is_on_host or self.end_of(pod).is_on_host):
            answer = Answer.MAYBE
        return Passage(answer, direction, tuple(policy for policy, _ in policies))

    def _labels_of(self, namespace: str) -> Labels:
        return self._namespaces.get(namespace) or Labels.of_namespace(namespace)


@lru_cache(maxsize=1)
def network_of(survey: Survey) -> Network:
    """Worked out once for all the rules that read it."""
    return Network(survey)


def service_named(address: Address) -> tuple[str, str] | None:
    """The namespace and the name of the Service, for a host that can only be one."""
    match = _IN_CLUSTER.fullmatch(address.host)
    return (match[2], match[1]) if match else None


def ports_of(pod: Pod) -> list[Field]:
    return [port for container in pod.containers for port in container["ports"]]


def protocol_of(port: Field) -> str:
    return port["protocol"].text or "TCP"
