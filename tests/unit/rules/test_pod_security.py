"""The levels of Pod Security, and security contexts that contradict themselves."""

import pytest

from tests.support.workloads import (
    container,
    findings,
    pod,
    rules_broken,
)
from tests.unit.rules.admission_cases import (
    in_apps,
    namespace,
    within,
)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (pod(container(securityContext={"privileged": True, "allowPrivilegeEscalation": False})), "is `privileged`"),
        (
            pod(
                container(
                    securityContext={
                        "capabilities": {"add": ["CHOWN", "CAP_SYS_ADMIN"]},
                        "allowPrivilegeEscalation": False,
                    }
                )
            ),
            "adds CAP_SYS_ADMIN",
        ),
        (pod(hostUsers=False, hostPID=True), "`hostPID` and `hostUsers: false`"),
        (pod(container(securityContext={"procMount": "Unmasked"})), "unmasks /proc"),
    ],
)
def test_settings_that_contradict_each_other_keep_a_pod_from_starting(body, words):
    [finding] = [each for each in findings(body) if each.rule == "security-conflict"]
    assert words in finding.message


@pytest.mark.parametrize(
    ("level", "change", "words"),
    [
        ("restricted", {}, []),
        ("restricted", {"runAsNonRoot": False}, ["runAsNonRoot"]),
        ("restricted", {"runAsNonRoot": None}, ["runAsNonRoot"]),
        ("restricted", {"runAsUser": 0}, ["runAsUser"]),
        ("restricted", {"allowPrivilegeEscalation": True}, ["allowPrivilegeEscalation"]),
        ("restricted", {"seccompProfile": None}, ["seccompProfile"]),
        ("restricted", {"capabilities": {"drop": ["NET_RAW"]}}, ["drop: [ALL]"]),
        ("restricted", {"capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE", "CHOWN"]}}, ["CHOWN"]),
        ("baseline", {"capabilities": {"add": ["CHOWN", "NET_RAW"]}}, ["adds the capability NET_RAW"]),
        ("baseline", {"appArmorProfile": {"type": "Unconfined"}}, ["appArmorProfile"]),
        ("baseline", {"seccompProfile": {"type": "Unconfined"}}, ["seccompProfile"]),
        ("baseline", {"seLinuxOptions": {"type": "container_t", "user": "a"}}, ["SELinux user"]),
        ("baseline", {"seLinuxOptions": {"type": "spc_t", "level": "a"}}, ["SELinux type"]),
        ("baseline", {"procMount": "Unmasked"}, ["procMount"]),
    ],
)
def test_each_control_of_a_containers_security(level, change, words):
    confined = {
        "runAsNonRoot": True,
        "allowPrivilegeEscalation": False,
        "seccompProfile": {"type": "RuntimeDefault"},
        "capabilities": {"drop": ["ALL"]},
    }
    found = findings(in_apps(pod(container(securityContext=confined | change)), level=level))
    messages = [each.message for each in found if each.rule == "pod-security"]
    assert all(word in message for word, message in zip(words, messages, strict=True))


def with_sysctl(name):
    return pod(securityContext={"sysctls": [{"name": name, "value": "1"}]})


def with_app_armor(profile):
    body = pod()
    body["metadata"]["annotations"] = {"container.apparmor.security.beta.kubernetes.io/main": profile}
    return body


@pytest.mark.parametrize(
    ("version", "body", "is_refused"),
    [
        ("latest", pod(container(ports=[{"containerPort": 80, "hostPort": 80}])), True),
        ("latest", with_sysctl("kernel.msgmax"), True),
        ("v1.31", with_sysctl("net.ipv4.tcp_rmem"), True),
        ("v1.32", with_sysctl("net.ipv4.tcp_rmem"), False),
        ("latest", with_app_armor("unconfined"), True),
        ("latest", with_app_armor("localhost/ours"), False),
    ],
)
def test_baseline_holds_a_pod_to_the_version_that_its_namespace_names(version, body, is_refused):
    assert ("pod-security" in rules_broken(namespace("baseline", enforce_version=version), within(body))) == is_refused


def test_restricted_admits_no_network_file_system():
    shared = pod(volumes=[{"name": "v", "nfs": {"server": "files", "path": "/"}}])
    assert any("of the type `nfs`" in each.message for each in findings(in_apps(shared, level="restricted")))
