"""Each address that a pod names must resolve, and the policies at both ends must let the pod through."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from foxcore.argo.library import ARGO_KINDS
from foxcore.errors import nearest
from foxcore.objects.field import Field
from foxcore.placement.selectors import Answer
from foxcore.pods.contacts import Address
from foxcore.pods.pod import Pod
from foxcore.pods.workload import kind_of
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.reach.network import Network, Passage, Service, network_of, service_named
from foxcore.rules.reach.policies import End, Port
from foxcore.rules.reach.services import WRONG_PORT
from foxcore.rules.survey import Survey

BLOCKED_CONNECTION = Rule(
    "blocked-connection",
    "error",
    finds="NetworkPolicies drop a pod's connection to an address in its variables, arguments or artifacts, or to DNS.",
    remedy="Give the pod the labels that the policy admits, or add a rule for it. Policies add up.",
)
UNPROVED_CONNECTION = Rule(
    "unproved-connection",
    "warning",
    finds="A connection may fail: no declared Service has the name, a policy turns on an `ipBlock` or on a label that "
    "is not known, or the address that would fail is only inside a script.",
    remedy="Correct the address, select by label, or waive the finding.",
)

_OUTSIDE = End(None)
_DNS = "the cluster's DNS"
_API_SERVER = "the API server"
_HOW_TO_ALLOW = {
    _DNS: "Allow egress to the namespace kube-system on port 53, UDP and TCP.",
    _API_SERVER: "Allow egress on ports 443 and 6443. Argo's executor reports each step's result there.",
}


class Call(NamedTuple):
    pod: Pod
    at: Field
    address: Address
    is_sure: bool


class _Obstacle(NamedTuple):
    call: Call
    destination: str
    passage: Passage

    @property
    def is_certain(self) -> bool:
        return self.call.is_sure and self.passage.answer is Answer.NO


def calls_of(pod: Pod, network: Network) -> Iterator[Call]:
    for use in pod.contacts.buckets:
        if address := use.address:
            yield Call(pod, use.location["endpoint"].cause, address, is_sure=True)
    for mention in network.mentions_of(pod):
        for address, is_sure in mention.addresses:
            service = network.service_at(address, pod.namespace)
            # With nothing else to show that it is an address, redis:7 is an image.
            if is_sure or address.scheme or service_named(address) or (service and service.port(address.port)):
                # A server is often told its own address, inside the cluster or outside, and never connects to it.
                may_be_own = pod in network.behind(service) if service else _is_outside(address, pod)
                yield Call(pod, mention.text.cause, address, is_sure and not may_be_own)


def _is_outside(address: Address, pod: Pod) -> bool:
    return service_named(address) is None and address.host.partition(".")[2] not in ("", pod.namespace)


def connections_get_through(survey: Survey) -> Iterator[Finding]:
    network = network_of(survey)
    team = {str(manifest) for manifest in survey.platform.manifests if manifest.author == "team"}
    calls = [call for workload in survey.workloads for pod in workload.pods for call in calls_of(pod, network)]
    # What the stack's own objects name comes from the stack file, as the git server does, and is taken on trust.
    trusted = {service_named(call.address) for call in calls if call.at.source.object not in team}
    replaced = repr([manifest.replaces.body for manifest in survey.platform.manifests if manifest.replaces])
    trusted |= {service_named(call.address) for call in calls if call.address.host in replaced}
    for listed in survey.platform.external.services:
        namespace, _, name = listed.rpartition("/")
        trusted.add((namespace or survey.namespace, name))
    obstacles = list(_obstacles_to_results(survey, network))
    passages: dict[tuple[Pod, Address], dict[str, Passage]] = {}
    for call in calls:
        service = network.service_at(call.address, call.pod.namespace)
        if service and service.forwards and call.address.port and not service.port(call.address.port):
            yield _no_such_port(call, service)
            continue
        if not service and call.at.source.object in team:
            yield from _unknown_service(call, network, survey, trusted)
        if (way := (call.pod, call.address)) not in passages:
            passages[way] = _passages(call, service, network)
        obstacles += [_Obstacle(call, to, each) for to, each in passages[way].items() if each.answer is not Answer.YES]
    yield from _folded(obstacles, team)


def _no_such_port(call: Call, service: Service) -> Finding:
    ports = listing((entry["port"].text for entry in service.ports), "or")
    message = f"{call.pod.name} connects to {call.address}, and the Service {service.name} has no such port."
    rule = WRONG_PORT if call.is_sure else UNPROVED_CONNECTION
    return rule.at(call.at, str(call.address), message, f"Write the port {ports}.")


def _unknown_service(
    call: Call, network: Network, survey: Survey, trusted: set[tuple[str, str] | None]
) -> Iterator[Finding]:
    host, named = call.address.host, service_named(call.address)
    is_short = "." not in host and host != "localhost" and call.is_sure and bool(call.address.port)
    namespace, name = named or (call.pod.namespace, host)
    of_chart = any(release.namespace == namespace and name.startswith(release.name) for release in survey.releases)
    if (named or is_short) and not of_chart and (namespace, name) not in trusted and name != "kubernetes":
        homes = {name: home for home, name in network.services}
        meant = name if name in homes else nearest(name, homes)
        fix = f"Did you mean {meant}.{homes[meant]}.svc? If not, declare" if meant else "Declare"
        message = f"{call.pod.name} names {host}, and no Service {name} is declared in {namespace}."
        yield UNPROVED_CONNECTION.at(
            call.at, host, message, f"{fix} it, or add it to `external.services` if others create it."
        )


def _passages(call: Call, service: Service | None, network: Network) -> dict[str, Passage]:
    """By destination."""
    pod, address = call.pod, call.address
    if address.host == "localhost" or address.host.replace(".", "").isdigit():
        return {}
    passages = {}
    if network.isolating(pod, "egress"):
        dns = network.stranger_in("kube-system", {"k8s-app": "kube-dns"})
        passages[_DNS] = network.passage(pod, dns, Port(53, "UDP"))
    if service and (servers := network.behind(service)):
        ways = (
            network.passage(pod, server, port) for server in servers for port in _ports(call, service, server, network)
        )
        passages[f"the Service {service.name}"] = max(ways, key=lambda way: way.answer, default=Passage(Answer.YES))
    elif not service and network.isolating(pod, "egress"):
        named = service_named(address)
        if _is_outside(address, pod):
            passages[address.host] = network.passage(pod, _OUTSIDE, Port(address.port))
        elif named != ("default", "kubernetes"):
            stranger = network.stranger_in(named[0] if named else pod.namespace)
            passages[address.host] = network.passage(pod, stranger, Port(None))
    return passages


def _ports(call: Call, service: Service, server: Pod, network: Network) -> list[Port]:
    if not service.forwards and call.address.port:
        return [Port(call.address.port)]
    entries = [entry for entry in service.ports if call.address.port in (None, entry["port"].integer)]
    return [network.target_of(entry, server) for entry in entries]


def _obstacles_to_results(survey: Survey, network: Network) -> Iterator[_Obstacle]:
    """Never certain: plugins differ in whether a policy sees the API server as a pod, a host or an address."""
    for workload in (each for each in survey.workloads if kind_of(each.at) in ARGO_KINDS):
        for pod in (pod for pod in workload.pods if pod.owner is None and network.isolating(pod, "egress")):
            passage = max((network.passage(pod, _OUTSIDE, Port(port)) for port in (443, 6443)), key=lambda p: p.answer)
            if passage.answer is not Answer.YES:
                yield _Obstacle(Call(pod, pod.at, Address("kubernetes", 443), is_sure=False), _API_SERVER, passage)


def _folded(obstacles: list[_Obstacle], team: set[str]) -> Iterator[Finding]:
    """A policy of the team's is one cause for all that it stops. With one of ours, the cause is in the client."""
    causes: defaultdict[tuple[object, str, bool], list[_Obstacle]] = defaultdict(list)
    places: dict[object, Field] = {}
    for each in obstacles:
        theirs = [policy.body for policy in each.passage.policies if policy.body.source.object in team]
        is_whole_cause = each.passage.direction == "egress" or len(theirs) == len(each.passage.policies)
        at = theirs[0]["spec"] if theirs and is_whole_cause else each.call.at
        places[at.place] = at
        causes[at.place, each.destination, each.is_certain].append(each)
    for (place, destination, is_certain), alike in causes.items():
        passage = alike[0].passage
        clients = listing(dict.fromkeys(_title(each.call.pod) for each in alike), most=4)
        names = listing(policy.body["metadata"]["name"].text for policy in passage.policies)
        policies = f"NetworkPolicies {names}" if len(passage.policies) > 1 else f"NetworkPolicy {names}"
        verb = "cannot" if passage.answer is Answer.NO else "may not"
        message = f"Under the {passage.direction} rules of the {policies}, {clients} {verb} reach {destination}."
        rule = BLOCKED_CONNECTION if is_certain else UNPROVED_CONNECTION
        yield rule.at(places[place], destination, message, _how_to_allow(destination, passage))


def _title(pod: Pod) -> str:
    """Templates are many, and go by their workflow's name."""
    if pod.at.source.object.partition("/")[0] in ARGO_KINDS:
        return pod.at.source.object
    return pod.name_in_sentence


def _how_to_allow(destination: str, passage: Passage) -> str:
    if passage.direction == "egress":
        return _HOW_TO_ALLOW.get(destination, "Add an `egress` rule for it, or narrow the policy's `podSelector`.")
    peers = (peer for policy in passage.policies for rule in policy.body["spec"]["ingress"] for peer in rule["from"])
    labels = next(
        filter(None, (peer["podSelector"]["matchLabels"] for peer in peers if "namespaceSelector" not in peer)), None
    )
    if labels is None:
        return "Add an `ingress` rule for the pod, on the port that the server's container listens on."
    written = ", ".join(f"{key}: {value.text}" for key, value in labels.entries().items())
    return f"Label a pod in {passage.policies[0].namespace} with `{written}`, or add a policy that admits it."
