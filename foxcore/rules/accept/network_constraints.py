"""What the API server asks of Services, Ingresses and NetworkPolicies, and their schemas do not say."""

import re
from collections.abc import Iterator
from contextlib import suppress

from foxcore.objects.field import Field
from foxcore.pods.workload import Fault
from foxcore.rules.accept import formats as be
from foxcore.rules.accept.formats import Constraint, Doubt, between, distinct, forbids, must, needs, one_key, one_of

_TRAFFIC = one_of("Cluster", "Local")
_HOST = be.Format(
    "a DNS name in lower case, which may start with *.",
    lambda host: be.SUBDOMAIN.accepts(host.removeprefix("*.")) and not be.IP.accepts(host),
)

NETWORK_VALUES: dict[str, dict[str, Constraint]] = {
    "ServiceSpec": {
        "type": one_of("ClusterIP", "NodePort", "LoadBalancer", "ExternalName"),
        "selector": be.LABELS,
        "sessionAffinity": one_of("None", "ClientIP"),
        "externalTrafficPolicy": _TRAFFIC,
        "clusterIP": be.Format("None or an IP address", lambda text: text == "None" or be.IP.accepts(text)),
        "externalIPs": be.IP,
        "ipFamilies": one_of("IPv4", "IPv6"),
        "ipFamilyPolicy": one_of("SingleStack", "PreferDualStack", "RequireDualStack").filled,
        "trafficDistribution": one_of("PreferClose", "PreferSameZone", "PreferSameNode").filled,
    },
    "ServicePort": {
        "name": be.DNS_LABEL,
        "port": be.PORT,
        "protocol": be.PROTOCOL,
        "appProtocol": be.QUALIFIED.filled,
        "targetPort": lambda port: be.PORT_OR_NAME(port) if port else (),
    },
    "IngressSpec": {"ingressClassName": be.SUBDOMAIN.filled},
    "IngressRule": {"host": _HOST},
    "IngressTLS": {
        "hosts": be.Format(_HOST.expected, lambda host: be.SUBDOMAIN.accepts(host.removeprefix("*."))),
        "secretName": be.SUBDOMAIN,
    },
    "HTTPIngressPath": {"pathType": one_of("Exact", "Prefix", "ImplementationSpecific"), "path": be.ABSOLUTE_PATH},
    "IngressServiceBackend": {"name": be.DNS_LABEL},
    "ServiceBackendPort": {"name": be.PORT_NAME, "number": between(0, 65535)},
    "NetworkPolicySpec": {"policyTypes": one_of("Ingress", "Egress")},
    "NetworkPolicyPort": {"protocol": be.PROTOCOL.filled, "port": be.PORT_OR_NAME.filled, "endPort": be.PORT},
    "IPBlock": {"cidr": be.CIDR, "except": be.CIDR},
}


def _service(spec: Field) -> Iterator[Fault]:
    kind, ports = spec["type"].text or "ClusterIP", list(spec["ports"])
    is_headless = "None" in (spec["clusterIP"].text, *(each.text for each in spec["clusterIPs"]))
    if kind == "ExternalName":
        yield from needs(spec, "externalName")
        yield from be.SUBDOMAIN(spec["externalName"].holding(spec["externalName"].text.removesuffix(".")))
        yield from forbids(spec, "clusterIP", "ipFamilies", "ipFamilyPolicy", when="of an ExternalName Service")
    elif not is_headless:
        yield from needs(spec, "ports")
    elif kind != "ClusterIP":
        yield must(spec["clusterIP"], f"not be None in a {kind} Service")
    yield from _TRAFFIC.filled(spec["internalTrafficPolicy"])
    if kind != "LoadBalancer":
        keys = ("loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts")
        yield from forbids(spec, *keys, when="unless the type is LoadBalancer")
    for each in spec["loadBalancerSourceRanges"]:
        yield from be.CIDR.filled(each.holding(each.text.strip()))
    if spec["healthCheckNodePort"] and (kind, spec["externalTrafficPolicy"].text) != ("LoadBalancer", "Local"):
        yield from forbids(spec, "healthCheckNodePort", when="unless a LoadBalancer keeps traffic Local")
    if kind in ("ClusterIP", "ExternalName") and not spec["externalIPs"]:
        yield from forbids(spec, "externalTrafficPolicy", when=f"of a {kind} Service")
    for port in ports:
        yield from needs(port, "name", when="when there are several ports") if ports[1:] else ()
        if port["nodePort"] and kind == "ClusterIP":
            yield from forbids(port, "nodePort", when="of a ClusterIP Service")
        elif port["nodePort"] and port["nodePort"].integer not in range(30000, 32768):
            yield Doubt(port["nodePort"], "`nodePort` is outside the default range of 30000 to 32767.", "Correct it.")
    yield from distinct(ports, "name")
    for key in ("port", "nodePort"):
        yield from distinct((port for port in ports if port[key]), key, lambda port: port["protocol"].text or "TCP")


def _policy(spec: Field) -> Iterator[Fault]:
    if len(list(spec["policyTypes"])) > 2:
        yield must(spec["policyTypes"], "have at most two items")


def _ingress(spec: Field) -> Iterator[Fault]:
    if not spec["defaultBackend"].is_set:
        yield from needs(spec, "rules", when="without a `defaultBackend`")


def _ingress_path(path: Field) -> Iterator[Fault]:
    if path["pathType"].text in ("Exact", "Prefix"):
        yield from needs(path, "path")
        if re.search(r"//|/\.\.?(/|$)|%2[fF]", path["path"].text):
            yield must(path["path"], "hold no //, /./, /../ or %2F")


def _backend(service: Field) -> Iterator[Fault]:
    if bool(service["port"]["name"]) == bool(service["port"]["number"]):
        yield must(service["port"], "have one of `name` and `number`")


def _peer(peer: Field) -> Iterator[Fault]:
    if peer["ipBlock"].is_set:
        yield from forbids(peer, "podSelector", "namespaceSelector", when="beside `ipBlock`")
    elif not peer["podSelector"].is_set:
        yield from one_key(peer, "podSelector", "namespaceSelector", "ipBlock")


def _port_range(port: Field) -> Iterator[Fault]:
    first, last = port["port"].value, port["endPort"].value
    if isinstance(last, int) and not (isinstance(first, int) and first <= last):
        yield must(port["endPort"], "follow a `port` that is a number, and no higher")


def _block(block: Field) -> Iterator[Fault]:
    for each in block["except"]:
        with suppress(ValueError):
            whole, part = be.network_of(block["cidr"].text), be.network_of(each.text)
            if part.network_address not in whole or part.prefixlen <= whole.prefixlen:
                yield must(each, "be a smaller range inside `cidr`")


NETWORK_RELATIONS: dict[str, Constraint] = {
    "ServiceSpec": _service,
    "IngressSpec": _ingress,
    "HTTPIngressPath": _ingress_path,
    "IngressBackend": lambda backend: one_key(backend, "service", "resource"),
    "IngressServiceBackend": _backend,
    "NetworkPolicySpec": _policy,
    "NetworkPolicyPeer": _peer,
    "NetworkPolicyPort": _port_range,
    "IPBlock": _block,
}
