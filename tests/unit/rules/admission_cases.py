"""Builders of policies, and for test_each_rule.py the cases of admission's and the kubelet's rules."""

from foxcore.placement.pool import GPU, POOL_LABEL, ZONE_LABEL
from foxcore.rules.flavors import KUEUE, QUEUE_LABEL
from tests.support.workloads import GPU_TOLERATION, HERE, as_yaml, claim_volume, container, kube, pod, requesting

OURS = "rg.fr-par.scw.cloud/foxhunt/tool:1"


def namespace(level, name="apps", **more):
    labels = {"enforce": level} | {key.replace("_", "-"): value for key, value in more.items()}
    body = kube("Namespace", name)
    body["metadata"]["labels"] = {f"pod-security.kubernetes.io/{key}": value for key, value in labels.items()}
    return body


def within(body, name="apps"):
    return body | {"metadata": body["metadata"] | {"namespace": name}}


def in_apps(*bodies, level="privileged"):
    """Away from the pods of Argo's chart, which a policy in the stack's namespace governs too."""
    return as_yaml(namespace(level), *map(within, bodies))


def limit_range(of="Container", name="limits", **bounds):
    return kube("LimitRange", name, spec={"limits": [{"type": of, **bounds}]})


def quota(hard, **scopes):
    return kube("ResourceQuota", "quota", spec={"hard": hard, **scopes})


def limited(name="main", **limits):
    return container(name, resources={"limits": limits})


def priority_class(name, value=10, **fields):
    return kube("PriorityClass", name, "scheduling.k8s.io/v1", value=value, **fields)


def runtime_class(name, **fields):
    return kube("RuntimeClass", name, "node.k8s.io/v1", handler="runc", **fields)


def flavor(name, pool="gpu", **fields):
    spec = {"nodeLabels": {POOL_LABEL: pool, ZONE_LABEL: HERE}, "tolerations": [GPU_TOLERATION], **fields}
    return kube("ResourceFlavor", name, f"{KUEUE}/v1beta2", spec=spec)


def queue(*flavors, gpus=2, **fields):
    """The flavors, a ClusterQueue over them, and the LocalQueue `research`."""
    quotas = [
        {"name": each["metadata"]["name"], "resources": [{"name": GPU, "nominalQuota": gpus}]} for each in flavors
    ]
    spec = {"namespaceSelector": {}, "resourceGroups": [{"coveredResources": [GPU], "flavors": quotas}], **fields}
    local = kube("LocalQueue", "research", f"{KUEUE}/v1beta2", spec={"clusterQueue": "all"})
    return as_yaml(*flavors, kube("ClusterQueue", "all", f"{KUEUE}/v1beta2", spec=spec), local)


def queued(main=None, **fields):
    body = pod(main or container(gpus=1), **fields)
    body["metadata"]["labels"] = {QUEUE_LABEL: "research"}
    return body


def mounting(**claims):
    mounts = [{"name": name, "mountPath": f"/{name}"} for name in claims]
    return pod(container(volumeMounts=mounts), volumes=[claim_volume(claim, name) for name, claim in claims.items()])


def pulling(image, **fields):
    return pod(container(image=image), **fields)


def as_user(user, **fields):
    return pod(container(securityContext={"runAsUser": user}, **fields), securityContext={"runAsNonRoot": True})


LOGIN = {"imagePullSecrets": [{"name": "login"}]}
HAS_LOGIN = {"external": {"secrets": ["login"]}}
CASES = {
    "pod-security": (*(in_apps(pod(hostPID=shares), level="baseline") for shares in (True, False)), {}),
    "limit-range": (*(in_apps(limit_range(max={"cpu": "1"}), pod(limited(cpu=n))) for n in ("2", "1")), {}),
    "resource-quota": (*(in_apps(quota({"cpu": "1"}), pod(requesting(cpu=n))) for n in ("2", "1")), {}),
    "class-conflict": (
        *(as_yaml(priority_class("high"), pod(priorityClassName="high", priority=n)) for n in (9, 10)),
        {},
    ),
    "never-admitted": (*(as_yaml(queue(flavor("cards"), gpus=n), queued()) for n in (0, 1)), {}),
    "unproved-admission": (queued(requesting(cpu="1")), pod(requesting(cpu="1")), {}),
    "invalid-image": (pulling("example.org/Tool:1"), pulling("Example.org/tool:A"), {}),
    "cluster-registry": (pulling("images.ci.svc.cluster.local:5000/a:1"), pulling("images.svc.example.org/a:1"), {}),
    "no-pull-secret": (
        pulling(OURS),
        pulling(OURS, serviceAccountName="argo-workflow"),
        {"registry": {"enabled": True}},
    ),
    "private-image": (*(pulling("rg.nl-ams.scw.cloud/theirs/a:1", **more) for more in ({}, LOGIN)), HAS_LOGIN),
    "registry-off": (pulling(OURS), pulling(OURS, **LOGIN), HAS_LOGIN),
    "tiny-limit": (pod(limited(memory="512m")), pod(limited(memory="1288490188800m")), {}),
    "tiny-request": (pod(requesting(memory="512")), pod(requesting(memory="512M")), {}),
    "security-conflict": (as_user(0), as_user(1000), {}),
    "root-image": (as_user(None, image="busybox:1.37"), as_user(1000, image="busybox:1.37"), {}),
    "claim-twice": (mounting(a="data", b="data"), mounting(a="data", b="cache"), {}),
}
