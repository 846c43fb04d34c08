"""What a pod or a claim expects of its surroundings, and no setting describes."""

import re
from collections.abc import Callable, Iterator

from foxcore.objects.field import Field
from foxcore.placement.pool import BLOCK_PROVISIONER
from foxcore.pods.workload import kind_of
from foxcore.rules.accept.shapes import KINDS
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.inventory import KAPSULE_RUNTIME_CLASSES
from foxcore.rules.start.container_doubts import CONTAINER_KEYS, Doubts, container_doubts
from foxcore.rules.survey import Survey

UNPROVED_START = Rule(
    "unproved-start",
    "warning",
    finds="A pod or a claim relies on what the stack does not describe, such as a gate, a device claim, a CSI driver, "
    "an NFS server, a snapshot, or a file, image or runtime on the node. Or its probe or `subPathExpr` names what the "
    "container lacks, or a variable is too long.",
    remedy="Declare what it needs, or see that the cluster has it and add a waiver.",
)

_SAFE_SYSCTLS = re.compile(
    r"kernel[./]shm_rmid_forced|net[./]ipv4[./](ip_local_port_range|ip_local_reserved_ports|ip_unprivileged_port_start"
    r"|ping_group_range|tcp_(syncookies|fin_timeout|keepalive_(time|intvl|probes)|[rw]mem))"
)
_MUST_EXIST = ("Directory", "File", "Socket", "CharDevice", "BlockDevice")
_ON_EVERY_NODE = ("/proc", "/sys", "/dev", "/etc", "/var/lib/kubelet", "/var/log", "/run", "/var/run")
_OTHERS_STORAGE = (
    *("nfs", "iscsi", "fc", "cephfs", "rbd", "glusterfs", "flexVolume", "gitRepo", "cinder", "portworxVolume"),
    *("awsElasticBlockStore", "azureDisk", "azureFile", "gcePersistentDisk", "vsphereVolume"),
)
_KNOWN_RUNTIMES = ("runc", *KAPSULE_RUNTIME_CLASSES)
_WAIVE = "Change that, or see that it holds and add a waiver."
_Declared = Callable[[str, Field], bool]


def surroundings_are_known(survey: Survey) -> Iterator[Finding]:
    names = {(each.kind, each.name) for each in survey.platform.objects}

    def is_declared(kind: str, name: Field) -> bool:
        return (kind, name.text) in names

    for body in (body for body in survey.objects if kind_of(body) in KINDS):
        for field in body["spec"].find(*_DOUBTS):
            for at, problem in _DOUBTS[field.key](field, is_declared) if field else ():
                message = f"{body.source.object} {problem}."
                yield UNPROVED_START.at(at, field.key, message, _WAIVE)
    yield from _runtimes(survey)


def _runtimes(survey: Survey) -> Iterator[Finding]:
    for name in dict.fromkeys(pod.spec["runtimeClassName"].text for pod in survey.placed):
        handler = runtime["handler"] if (runtime := survey.inventory.declared("RuntimeClass", "", name)) else None
        if handler and handler.text not in _KNOWN_RUNTIMES:
            message = f"Pods of the class {name} start only on a node that has the runtime {handler.text}."
            yield UNPROVED_START.at(handler, "handler", message, _WAIVE)


def _gates(gates: Field, _: _Declared) -> Doubts:
    for gate in gates:
        yield gate, f"is not scheduled until something removes its gate {gate['name'].text}"


def _device_claims(claims: Field, _: _Declared) -> Doubts:
    for claim in claims:
        yield claim, f"waits for the device claim {claim['name'].text}, and the rules know no node's devices"


def _driver(csi: Field, is_declared: _Declared) -> Doubts:
    driver = csi["driver"]
    if driver.text == BLOCK_PROVISIONER and not csi.source.object.startswith("PersistentVolume/"):
        yield driver, "has a disk as an inline volume, and Scaleway's driver serves only claims"
    elif driver.text and not driver.text.endswith(BLOCK_PROVISIONER) and not is_declared("CSIDriver", driver):
        yield driver, f"needs the CSI driver {driver.text}, which the stack does not install"


def _host_path(source: Field, _: _Declared) -> Doubts:
    if source["type"].text in _MUST_EXIST and not source["path"].text.startswith(_ON_EVERY_NODE):
        yield source["path"], f"starts only on a node that already has {source['path'].text}"


def _pull_policy(policy: Field, _: _Declared) -> Doubts:
    if policy.text == "Never":
        yield policy, "never pulls its image, and a new node does not have it"


def _sysctls(sysctls: Field, _: _Declared) -> Doubts:
    for name in (each["name"] for each in sysctls if not _SAFE_SYSCTLS.fullmatch(each["name"].text)):
        yield name, f"sets {name.text}, which a kubelet refuses unless it was told to allow it"


def _system(system: Field, _: _Declared) -> Doubts:
    if system["name"].text == "windows":
        yield system, "is for Windows, and a Linux kubelet refuses it"


def _source(source: Field, is_declared: _Declared) -> Doubts:
    if source["name"] and not is_declared(source["kind"].text, source["name"]):
        yield source, f"is filled from {source['kind'].text}/{source['name'].text}, which the stack does not declare"


def _readiness_gates(gates: Field, _: _Declared) -> Doubts:
    for gate in gates:
        yield gate, f"is not ready until something sets its condition {gate['conditionType'].text}"


def _profile(profile: Field, _: _Declared) -> Doubts:
    yield profile, f"starts only on a node that already has the profile {profile.text}"


def _others_storage(source: Field, _: _Declared) -> Doubts:
    """A PersistentVolume vouches for its NFS server, as it does for a disk."""
    is_vouched_for = source.key == "nfs" and source.source.object.startswith("PersistentVolume/")
    if isinstance(source.value, dict) and not is_vouched_for:
        yield source, f"needs `{source.key}` storage, and the rules know neither its server nor a node's driver for it"


def _variable_in_file(source: Field, _: _Declared) -> Doubts:
    if source["optional"].value is not True:
        yield source, f"starts only if {source['path'].text} in the volume {source['volumeName'].text} has been written"


def _attributes(name: Field, is_declared: _Declared) -> Doubts:
    if not is_declared("VolumeAttributesClass", name):
        yield name, f"waits for the VolumeAttributesClass {name.text}, which the stack does not declare"


def _certificates(source: Field, is_declared: _Declared) -> Doubts:
    if source["optional"].value is not True and not is_declared("ClusterTrustBundle", source["name"]):
        yield source, f"waits for a `{source.key}`, which the stack does not describe"


def _paused(paused: Field, _: _Declared) -> Doubts:
    if paused.path == ("spec", "paused"):
        yield paused, "is paused, so it makes no pod from this template"


def _manager(manager: Field, _: _Declared) -> Doubts:
    if manager.path[-2:] == ("spec", "managedBy") and manager.text != "kubernetes.io/job-controller":
        yield manager, f"makes no pod unless {manager.text} runs"


_DOUBTS: dict[str, Callable[[Field, _Declared], Doubts]] = {
    "schedulingGates": _gates,
    "resourceClaims": _device_claims,
    "csi": _driver,
    "hostPath": _host_path,
    "imagePullPolicy": _pull_policy,
    "sysctls": _sysctls,
    "os": _system,
    "dataSource": _source,
    "dataSourceRef": _source,
    "volumeAttributesClassName": _attributes,
    **dict.fromkeys(["clusterTrustBundle", "podCertificate"], _certificates),
    "paused": _paused,
    "managedBy": _manager,
    "readinessGates": _readiness_gates,
    "localhostProfile": _profile,
    "fileKeyRef": _variable_in_file,
    **dict.fromkeys(_OTHERS_STORAGE, _others_storage),
    **dict.fromkeys(CONTAINER_KEYS, lambda field, _: container_doubts(field)),
}
