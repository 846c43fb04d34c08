"""What a pod or a claim expects of its surroundings, and no setting describes."""

import re
from collections.abc import Callable, Iterator

from foxcore.objects.field import Field
from foxcore.pods.workload import kind_of
from foxcore.rules.accept.shapes import KINDS
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

UNPROVED_START = Rule(
    "unproved-start",
    "warning",
    finds="A pod or a claim relies on what the stack does not describe: a scheduling gate, a device claim, a CSI "
    "driver, a path or an image on the node, an unsafe sysctl, a snapshot, or a probe's port that has no such name.",
    remedy="Declare what it needs, or see that the cluster has it and add a waiver.",
)

_SAFE_SYSCTLS = re.compile(
    r"kernel[./]shm_rmid_forced|net[./]ipv4[./](ip_local_port_range|ip_local_reserved_ports|ip_unprivileged_port_start"
    r"|ping_group_range|tcp_(syncookies|fin_timeout|keepalive_(time|intvl|probes)|[rw]mem))"
)
_MUST_EXIST = ("Directory", "File", "Socket", "CharDevice", "BlockDevice")
_ON_EVERY_NODE = ("/proc", "/sys", "/dev", "/etc", "/var/lib/kubelet", "/var/log", "/run", "/var/run")
_Doubts = Iterator[tuple[Field, str]]
_Declared = Callable[[str, Field], bool]


def surroundings_are_known(survey: Survey) -> Iterator[Finding]:
    names = {(each.kind, each.name) for each in survey.platform.objects}

    def is_declared(kind: str, name: Field) -> bool:
        return (kind, name.text) in names

    for body in (body for body in survey.objects if kind_of(body) in KINDS):
        for field in body["spec"].find(*_DOUBTS):
            for at, problem in _DOUBTS[field.key](field, is_declared) if field else ():
                message = f"{body.source.object} {problem}."
                yield UNPROVED_START.at(at, field.key, message, "Change that, or see that it holds and add a waiver.")


def _gates(gates: Field, _: _Declared) -> _Doubts:
    for gate in gates:
        yield gate, f"is not scheduled until something removes its gate {gate['name'].text}"


def _device_claims(claims: Field, _: _Declared) -> _Doubts:
    for claim in claims:
        yield claim, f"waits for the device claim {claim['name'].text}, and the rules know no node's devices"


def _driver(csi: Field, is_declared: _Declared) -> _Doubts:
    driver = csi["driver"]
    if driver.text and not driver.text.endswith("csi.scaleway.com") and not is_declared("CSIDriver", driver):
        yield driver, f"needs the CSI driver {driver.text}, which the stack does not install"


def _host_path(source: Field, _: _Declared) -> _Doubts:
    if source["type"].text in _MUST_EXIST and not source["path"].text.startswith(_ON_EVERY_NODE):
        yield source["path"], f"starts only on a node that already has {source['path'].text}"


def _pull_policy(policy: Field, _: _Declared) -> _Doubts:
    if policy.text == "Never":
        yield policy, "never pulls its image, and a new node does not have it"


def _sysctls(sysctls: Field, _: _Declared) -> _Doubts:
    for name in (each["name"] for each in sysctls if not _SAFE_SYSCTLS.fullmatch(each["name"].text)):
        yield name, f"sets {name.text}, which a kubelet refuses unless it was told to allow it"


def _system(system: Field, _: _Declared) -> _Doubts:
    if system["name"].text == "windows":
        yield system, "is for Windows, and a Linux kubelet refuses it"


def _source(source: Field, is_declared: _Declared) -> _Doubts:
    if source["name"] and not is_declared(source["kind"].text, source["name"]):
        yield source, f"is filled from {source['kind'].text}/{source['name'].text}, which the stack does not declare"


def _probes(containers: Field, _: _Declared) -> _Doubts:
    for container in containers:
        named = {port["name"].text for port in container["ports"]}
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            port = container[probe]["httpGet"]["port"] or container[probe]["tcpSocket"]["port"]
            if port.known_text and port.integer is None and port.text not in named:
                yield port, f"probes the port {port.text!r}, and its container has no port of that name"


_DOUBTS: dict[str, Callable[[Field, _Declared], _Doubts]] = {
    "schedulingGates": _gates,
    "resourceClaims": _device_claims,
    "csi": _driver,
    "hostPath": _host_path,
    "imagePullPolicy": _pull_policy,
    "sysctls": _sysctls,
    "os": _system,
    "dataSource": _source,
    "dataSourceRef": _source,
    "containers": _probes,
}
