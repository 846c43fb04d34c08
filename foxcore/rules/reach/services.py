"""A Service must lead to pods, and to ports that they have."""

from collections.abc import Iterator

from foxcore.errors import suggest
from foxcore.objects.field import Field
from foxcore.placement.selectors import Answer
from foxcore.pods.pod import Pod
from foxcore.pods.workload import namespace_of
from foxcore.rules.accept.spelling import sign_of_hidden_pods
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.reach.network import Network, Service, network_of, ports_of, protocol_of
from foxcore.rules.survey import Survey

NO_ENDPOINTS = Rule(
    "no-endpoints",
    "warning",
    finds="A Service selects no declared pod, or leads to a port that its pods do not list.",
    remedy="Make the selector match the pod's labels, and `targetPort` its port.",
)
WRONG_PORT = Rule(
    "wrong-port",
    "error",
    finds="A pod connects to a port that the Service does not have, or a Service names a port that its pods lack.",
    remedy="Correct the port.",
)


def services_lead_to_pods(survey: Survey) -> Iterator[Finding]:
    network = network_of(survey)
    for service in (each for each in network.services.values() if each.selector):
        if pods := network.behind(service):
            if all(answer is Answer.YES and network.end_of(pod).ports is not None for pod, answer in pods.items()):
                for entry in service.ports:
                    yield from _port_is_served(service, entry, list(pods), network)
        elif not _selects_pods_of_others(service, survey):
            yield NO_ENDPOINTS.at(
                service.body["spec"]["selector"],
                "selector",
                f"No declared pod in {service.namespace} has {service.selector}. Unless others create one, "
                f"connections to {service.name} are refused, and `pulumi up` waits for it until it times out.",
                "Write labels of the pod's template, not those of its Deployment.",
            )


def _selects_pods_of_others(service: Service, survey: Survey) -> bool:
    """Kapsule's, or an operator's. Those carry the name of their custom resource, which has a finding of its own."""
    values = {each.text for each in service.body["spec"]["selector"].entries().values()}
    return service.namespace == "kube-system" or any(
        body["metadata"]["name"].text in values
        and namespace_of(body, survey.namespace) == service.namespace
        and sign_of_hidden_pods(body)
        for body in survey.objects
    )


def _port_is_served(service: Service, entry: Field, pods: list[Pod], network: Network) -> Iterator[Finding]:
    target, protocol = entry["targetPort"] or entry["port"], protocol_of(entry)
    listed = [port for pod in pods for port in ports_of(pod)]
    owners, subject = listing(dict.fromkeys(pod.name for pod in pods)), entry["port"].text
    if not target.known_text or any(port["containerPort"].is_open for port in listed):
        return
    if target.integer is None:
        if not any(network.target_of(entry, pod).number for pod in pods):
            names = [port["name"].text for port in listed if port["name"] and protocol_of(port) == protocol]
            message = (
                f"No {protocol} port of {owners} is named {target.text!r}, so {service.name}:{subject} leads nowhere."
            )
            yield WRONG_PORT.at(target, subject, message, suggest(target.text, names) if names else "Write its number.")
    elif listed and (target.integer, protocol) not in {(p["containerPort"].integer, protocol_of(p)) for p in listed}:
        numbers = listing(dict.fromkeys(f"{port['containerPort'].text}/{protocol_of(port)}" for port in listed))
        message = (
            f"{service.name}:{subject} leads to {target.text}/{protocol}, and the ports of {owners} are {numbers}."
        )
        yield NO_ENDPOINTS.at(target, subject, message, "Set `targetPort`, or list the port if the pod listens on it.")
