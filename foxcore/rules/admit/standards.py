"""The Pod Security Standards: what `baseline` and `restricted` hold against a pod, in each version of Kubernetes."""

from collections.abc import Iterator
from typing import NamedTuple

from foxcore.objects.field import Field
from foxcore.pods.pod import RUN_CLAIM, Pod

_HARMLESS_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
_SYSCTLS_SINCE = {
    "kernel.shm_rmid_forced": 0,
    **{f"net.ipv4.{name}": 0 for name in ("ip_local_port_range", "ip_unprivileged_port_start", "tcp_syncookies")},
    "net.ipv4.ping_group_range": 0,
    "net.ipv4.ip_local_reserved_ports": 27,
    **{f"net.ipv4.tcp_{name}": 29 for name in ("keepalive_time", "keepalive_intvl", "keepalive_probes", "fin_timeout")},
    **{f"net.ipv4.tcp_{name}": 32 for name in ("rmem", "wmem")},
}
_SELINUX_TYPES_SINCE = {"container_t": 0, "container_init_t": 0, "container_kvm_t": 0, "container_engine_t": 31}
_RESTRICTED_VOLUMES = {
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected"),
    *("secret", RUN_CLAIM),
}
_CONFINED = ("RuntimeDefault", "Localhost")
_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
_NEVER = 10**6


class Violation(NamedTuple):
    control: str
    at: Field
    """The value at fault, or where the missing one belongs."""
    problem: str


def violations(pod: Pod, level: str, minor: int) -> Iterator[Violation]:
    """`minor` is the version of the standard: 33 for v1.33."""
    if level in ("baseline", "restricted"):
        yield from _host_access(pod, minor)
        yield from _privileges(pod, minor, is_restricted=level == "restricted")
        yield from _confinement(pod, minor)
    if level == "restricted":
        yield from _restricted(pod, minor)


def effective(pod: Pod, container: Field, key: str) -> Field:
    """A container's own setting, or else its pod's."""
    own, shared = container["securityContext"][key], pod.spec["securityContext"][key]
    return shared if shared.is_set and not own.is_set else own


def _contexts(pod: Pod) -> list[Field]:
    return [holder["securityContext"] for holder in (pod.spec, *pod.containers)]


def _may_be_true(field: Field) -> bool:
    return field.value is True or field.is_open


def _has_own_users(pod: Pod, minor: int) -> bool:
    """Root in a user namespace is not the node's root."""
    return minor >= 35 and pod.spec["hostUsers"].value is False


def _host_access(pod: Pod, minor: int) -> Iterator[Violation]:
    for key in ("hostNetwork", "hostPID", "hostIPC"):
        if _may_be_true(pod.spec[key]):
            yield Violation(key, pod.spec[key], f"`{key}` is true")
    for volume in pod.spec["volumes"]:
        if volume["hostPath"].is_set:
            yield Violation("hostPath", volume["hostPath"], f"the volume {volume['name'].text} is a `hostPath`")
    for container in pod.containers:
        for port in (each["hostPort"] for each in container["ports"] if each["hostPort"]):
            yield Violation("hostPort", port, f"it takes the `hostPort` {port.text}")
        for host in filter(None, container.find("host") if minor >= 34 else ()):
            yield Violation("host", host, "a probe or a hook names a `host`")


def _privileges(pod: Pod, minor: int, *, is_restricted: bool) -> Iterator[Violation]:
    allowed = {"NET_BIND_SERVICE"} if is_restricted and minor >= 22 else _HARMLESS_CAPABILITIES
    for context in _contexts(pod):
        for flag in filter(_may_be_true, (context["privileged"], context["windowsOptions"]["hostProcess"])):
            yield Violation(flag.key, flag, f"`{flag.key}` is true")
        for added in (each for each in context["capabilities"]["add"] if each.text not in allowed):
            yield Violation("capabilities.add", added, f"it adds the capability {added.text}")
        if context["procMount"].text not in ("", "Default") and (is_restricted or not _has_own_users(pod, minor)):
            yield Violation("procMount", context["procMount"], f"`procMount` is {context['procMount'].text}")
        for name in (each["name"] for each in context["sysctls"]):
            if minor < _SYSCTLS_SINCE.get(name.text, _NEVER):
                yield Violation("sysctls", name, f"it sets the sysctl {name.text}")


def _confinement(pod: Pod, minor: int) -> Iterator[Violation]:
    for context in _contexts(pod):
        for key in ("appArmorProfile", "seccompProfile") if minor >= 19 else ("appArmorProfile",):
            if (kind := context[key]["type"]) and kind.text not in _CONFINED:
                yield Violation(key, kind, f"`{key}` is {kind.text}")
        for key, option in context["seLinuxOptions"].only("user", "role", "type").entries().items():
            if option and (key != "type" or minor < _SELINUX_TYPES_SINCE.get(option.text, _NEVER)):
                yield Violation("seLinuxOptions", option, f"it sets the SELinux {key} {option.text}")
    for key, profile in pod.annotations.entries().items() if pod.annotations else ():
        is_confined = profile.text in ("", "runtime/default") or profile.text.startswith("localhost/")
        if key.startswith(_APPARMOR_ANNOTATION) and not is_confined:
            yield Violation("appArmorProfile", profile, f"its AppArmor profile is {profile.text}")


def _restricted(pod: Pod, minor: int) -> Iterator[Violation]:
    for volume in pod.spec["volumes"]:
        for key, source in volume.entries().items():
            if source.is_set and key not in ("name", "hostPath") and key not in _RESTRICTED_VOLUMES:
                yield Violation("volumes", source, f"the volume {volume['name'].text} is of the type `{key}`")
    may_be_root = _has_own_users(pod, minor)
    for context in () if may_be_root else _contexts(pod):
        if context["runAsNonRoot"].value is False:
            yield Violation("runAsNonRoot", context["runAsNonRoot"], "`runAsNonRoot` is false")
        if minor >= 23 and (context["runAsUser"].integer == 0 or context["runAsUser"].is_open):
            yield Violation("runAsUser", context["runAsUser"], f"`runAsUser` is {context['runAsUser'].text}")
    for container in pod.containers:
        context, name = container["securityContext"], container["name"].text or "its container"
        if minor >= 8 and (escalates := context["allowPrivilegeEscalation"]).value is not False:
            yield Violation(escalates.key, escalates, f"{name} lacks `allowPrivilegeEscalation: false`")
        if not may_be_root and not isinstance((non_root := effective(pod, container, "runAsNonRoot")).value, bool):
            yield Violation("runAsNonRoot", non_root, f"{name} lacks `runAsNonRoot: true`")
        if minor >= 19 and not (profile := effective(pod, container, "seccompProfile")["type"]):
            yield Violation("seccompProfile", profile, f"{name} lacks `seccompProfile: {{type: RuntimeDefault}}`")
        if minor >= 22 and all(each.text != "ALL" for each in context["capabilities"]["drop"]):
            at = context["capabilities"]["drop"]
            yield Violation("capabilities.drop", at, f"{name} lacks `capabilities: {{drop: [ALL]}}`")
