"""The rules' verdict on random pods, beside that of the real API server's admission in a dry run."""

import random
from collections import Counter

from lightkube import ApiError, codecs

from foxcore.objects.field import Field
from foxcore.pods.requests import pod_requests
from foxcore.rules.check import check
from foxcore.rules.survey import Survey
from foxctl.sandbox.client import connect
from foxctl.sandbox.externals import stand_ins
from tests.support.sandbox import wait_until
from tests.support.workloads import container, kube, pod, small_platform
from tests.unit.rules.admission_cases import limit_range, namespace, priority_class, quota, runtime_class, within

CASES = 400
EXTERNAL = {
    "namespaces": [{"name": "theirs", "podSecurity": "baseline"}],
    "priorityClasses": ["listed"],
    "runtimeClasses": ["listed"],
}
CLASSES = [
    priority_class("high"),
    runtime_class("boxed", overhead={"podFixed": {"cpu": "250m"}}, scheduling={"nodeSelector": {"tier": "3"}}),
]
SECURED = {
    f"{level}-{minor}": [namespace(level, f"{level}-{minor}", enforce_version=f"v1.{minor}")]
    for level in ("baseline", "restricted")
    for minor in (18, 22, 30, 34)
}
BOUNDED = {
    name: [kube("Namespace", name), *(within(each, name) for each in policies)]
    for name, policies in {
        "min-max": [limit_range(min={"cpu": "200m"}, max={"memory": "1Gi"})],
        "defaults": [limit_range(default={"cpu": "500m"}, defaultRequest={"memory": "256Mi"})],
        "ratio": [limit_range(maxLimitRequestRatio={"cpu": "2"})],
        "per-pod": [limit_range("Pod", min={"cpu": "600m"}, max={"memory": "2Gi"})],
        "quota": [quota({"requests.cpu": "1200m", "limits.memory": "2Gi"})],
        "quota-defaults": [quota({"cpu": "1"}), limit_range(defaultRequest={"cpu": "400m"})],
        "scoped": [quota({"pods": "0"}, scopes=["NotTerminating", "NotBestEffort"])],
        "by-class": [
            quota(
                {"pods": "0"},
                scopeSelector={"matchExpressions": [{"scopeName": "PriorityClass", "operator": "Exists"}]},
            )
        ],
    }.items()
}
POLICIES = SECURED | BOUNDED | {"theirs": [], "nowhere": []}

SHARED_CONTEXTS = [
    *({"runAsNonRoot": each} for each in (False, None)),
    *({"runAsUser": each, "runAsNonRoot": None} for each in (0, 1000)),
    *(
        {"seccompProfile": each}
        for each in (None, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "a"})
    ),
    *({"appArmorProfile": {"type": each}} for each in ("Unconfined", "RuntimeDefault")),
    *({"seLinuxOptions": {"type": each}} for each in ("spc_t", "container_t", "container_engine_t")),
    *({"seLinuxOptions": {each: "a"}} for each in ("user", "role", "level")),
]
SYSCTLS = ["kernel.msgmax", "net.ipv4.tcp_syncookies", "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_rmem"]
POD_CONTEXTS = SHARED_CONTEXTS + [{"sysctls": [{"name": name, "value": "1"}]} for name in SYSCTLS]
CONTAINER_CONTEXTS = [
    *SHARED_CONTEXTS,
    *({"privileged": True, "allowPrivilegeEscalation": each} for each in (None, False)),
    *({"allowPrivilegeEscalation": each} for each in (None, True)),
    *({"capabilities": {"drop": [each]}} for each in ("NET_RAW", "all")),
    *({"capabilities": {"drop": ["ALL"], "add": [each]}} for each in ("CHOWN", "NET_BIND_SERVICE", "NET_RAW")),
    {"procMount": "Unmasked"},
]
CONTAINER_FIELDS = [
    *({"ports": [{"containerPort": 80, "hostPort": each}]} for each in (0, 80)),
    *({"livenessProbe": {"tcpSocket": {"port": 80, "host": each}}} for each in ("", "example.org")),
]
SOURCES = [{"hostPath": {"path": "/a"}}, {"nfs": {"server": "example.org", "path": "/a"}}, {"emptyDir": {}}]
POD_FIELDS = [
    *({key: True} for key in ("hostNetwork", "hostPID", "hostIPC")),
    *({"volumes": [{"name": "a", **source}]} for source in SOURCES),
    {"hostUsers": False},
]
CLASS_FIELDS = [
    *({"priorityClassName": name} for name in ("high", "listed", "gone", "system-node-critical")),
    *({"priorityClassName": name, "priority": 10} for name in ("high", None)),
    *({"runtimeClassName": name} for name in ("boxed", "listed", "gone")),
    *({"runtimeClassName": "boxed", "nodeSelector": {"tier": tier}} for tier in "34"),
    *({"runtimeClassName": name, "overhead": {"cpu": "250m"}} for name in ("boxed", None)),
    {"activeDeadlineSeconds": 60},
]
ADMISSION = {"pod-security", "limit-range", "resource-quota", "class-conflict", "undeclared-reference"}


def secured_pod(rng):
    """One that `restricted` admits, with a change or two."""

    def change(choices, chance):
        return rng.choice(choices) if rng.random() < chance else {}

    def locked(name):
        context = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
        context |= change(CONTAINER_CONTEXTS, 0.3)
        return container(name, securityContext=context, **change(CONTAINER_FIELDS, 0.2 if name == "main" else 0))

    context = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}} | change(POD_CONTEXTS, 0.4)
    return pod(locked("main"), initContainers=[locked("first")], securityContext=context, **change(POD_FIELDS, 0.2))


def sized_pod(rng):
    def sized(name):
        resources = {"requests": {}, "limits": {}}
        for resource, sizes in (("cpu", ["100m", "300m", "600m", "1"]), ("memory", ["128Mi", "512Mi", "1Gi", "2Gi"])):
            for side, size in zip(resources, sorted(rng.choices(sizes, k=2), key=sizes.index), strict=True):
                resources[side] |= {resource: size} if rng.random() < 0.65 else {}
        return container(name, resources=resources)

    fields = rng.choice(CLASS_FIELDS) if rng.random() < 0.4 else {}
    first = [sized("first")] * rng.randrange(2)
    return pod(*map(sized, "ab"[: rng.randint(1, 2)]), initContainers=first, **fields)


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def is_ready(bench):
    accounts = {each["metadata"]["namespace"] for each in bench.get("serviceaccounts", "--all-namespaces")}
    quotas = bench.get("resourcequotas", "--all-namespaces")
    return accounts >= POLICIES.keys() - {"nowhere"} and all(each.get("status", {}).get("used") for each in quotas)


def test_the_rules_and_the_real_admission_agree(control_plane):
    client = connect(control_plane.state)
    declared = [each for policies in POLICIES.values() for each in policies]
    for body in (*stand_ins(small_platform(external=EXTERNAL | {"secrets": []})), *CLASSES, *declared):
        if body["kind"] != "Secret":
            client.create(codecs.from_dict(body))
    wait_until(lambda: is_ready(control_plane))

    disagreements, causes = [], Counter()
    for seed in range(CASES):
        rng = random.Random(seed)
        home = rng.choice(list(POLICIES))
        body = within(without_nulls(sized_pod(rng) if home in BOUNDED else secured_pod(rng)), home)
        survey = Survey(platform := small_platform(*CLASSES, *POLICIES[home], body, external=EXTERNAL))
        errors = [each for each in check(platform, survey) if each.rule in (*ADMISSION, "security-conflict")]
        # The kubelet finds this one, after the pod is admitted.
        errors = [each for each in errors if (each.rule, each.subject) != ("security-conflict", "runAsUser")]
        causes.update({each.rule for each in errors} or ["admitted"])
        try:
            admitted = Field.unplaced(client.create(codecs.from_dict(body), dry_run=True).to_dict()["spec"])
        except ApiError as refusal:
            disagreements += [] if errors else [(seed, refusal.status.message)]
            continue
        disagreements += [(seed, each.message) for each in errors]
        [ours] = (each.spec for each in survey.placed if each.owner)
        assert pod_requests(ours) == pod_requests(admitted), seed
        assert (ours["nodeSelector"].plain() or {}) == (admitted["nodeSelector"].plain() or {}), seed

    assert not disagreements, "\n".join(map(str, disagreements))
    assert causes.keys() >= ADMISSION and min(causes.values()) >= 5
    assert causes["admitted"] > CASES / 4 and causes["pod-security"] > CASES / 8
