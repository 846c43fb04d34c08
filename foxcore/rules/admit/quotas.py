"""A ResourceQuota must hold all that always exists in its namespace, and beside that any one job."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from foxcore.objects.field import Field
from foxcore.pods.pod import Pod
from foxcore.pods.requests import amounts, pod_requests, quantity, requested
from foxcore.pods.workload import namespace_of
from foxcore.rules.admit.refusal import Refusal, container_name, known_pods, reported
from foxcore.rules.admit.usage import has_known_resources, pod_limits, spelled
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.survey import Survey

RESOURCE_QUOTA = Rule(
    "resource-quota",
    "error",
    finds="A ResourceQuota is too small for the namespace's objects and services, or for one job beside them. "
    "Or it counts CPU or memory, and a container states none.",
    remedy="Raise the quota, or ask for less. A LimitRange can give every container a default.",
)

_COMPUTE = ("cpu", "memory")
_MUST_BE_STATED = {f"{side}{name}" for side in ("", "requests.", "limits.") for name in _COMPUTE}


class _Use(NamedTuple):
    name: str
    amounts: Counter[str]
    """By the keys that a quota may have."""


def quotas_hold(survey: Survey) -> Iterator[Finding]:
    pods: defaultdict[str, list[Pod]] = defaultdict(list)
    objects: defaultdict[str, list[Field]] = defaultdict(list)
    for pod in known_pods(survey):
        pods[pod.namespace].append(pod)
    for body in survey.objects:
        objects[namespace_of(body, survey.namespace)].append(body)
    for namespace in {**objects, **pods}:
        if quotas := survey.policies.every("ResourceQuota", namespace):
            stored = [_Use(body.source.object, _object_usage(body)) for body in objects[namespace]]
            uses = {pod: _Use(pod.name, _pod_usage(pod, survey)) for pod in pods[namespace] if has_known_resources(pod)}
            for spec in (quota["spec"] for quota in quotas):
                covered = {pod: use for pod, use in uses.items() if _is_in_scope(pod, spec, survey)}
                yield from reported(RESOURCE_QUOTA, (each for pod in covered for each in _unstated(pod, spec["hard"])))
                yield from _exceeded(spec["hard"], [] if _scopes(spec) else stored, covered)


def _unstated(pod: Pod, hard: Field) -> Iterator[Refusal]:
    if any(name in requested(pod.spec["resources"]) for name in _COMPUTE):
        return
    for key in sorted(hard.entries().keys() & _MUST_BE_STATED):
        side, name = "limits" if key.startswith("limits.") else "requests", key.rpartition(".")[2]
        for container in pod.containers:
            resources = container["resources"]
            if name not in resources[side] and name not in resources["limits"]:
                reason = f"{container_name(container)} states no {side}.{name}, which the quota counts"
                fix = "State it, or add a LimitRange with a default."
                yield Refusal(pod, resources[side][name], hard[key], key, reason, fix)


def _exceeded(hard: Field, stored: list[_Use], pods: dict[Pod, _Use]) -> Iterator[Finding]:
    # A service that a workflow creates has a variant for each parameter, and only one of them runs.
    services = {pod.at.place: use for pod, use in pods.items() if pod.lifetime != "task"}
    lasting = [*stored, *services.values()]
    for key, bound in hard.entries().items():
        if quantity(bound) is None:
            continue
        resource = "cpu" if key.rpartition(".")[2] == "cpu" else key
        most, total = amounts(hard.holding({resource: bound}))[resource], sum(use.amounts[key] for use in lasting)
        if total > most:
            users = sorted((use for use in lasting if use.amounts[key]), key=lambda use: -use.amounts[key])
            message = (
                f"The quota allows {bound.text} of {key}, and the namespace needs at least {spelled(key, total)}, for "
                f"{listing((use.name for use in users), most=4)}. Whatever is created past it is refused."
            )
            yield RESOURCE_QUOTA.at(bound, f"total {key}", message, "Raise the quota, or ask for less.")
            continue
        beside = f" beside the {spelled(key, total)} that is always in use" if total else ""
        refusals = (
            Refusal(
                pod,
                pod.at,
                bound,
                f"total {key}",
                f"it needs {spelled(key, use.amounts[key])} of {key}{beside}, and the quota is {bound.text}",
                "Raise the quota, or ask for less.",
            )
            for pod, use in pods.items()
            if pod.lifetime == "task" and total + use.amounts[key] > most
        )
        yield from reported(RESOURCE_QUOTA, refusals)


def _pod_usage(pod: Pod, survey: Survey) -> Counter[str]:
    """Of all the copies that must run at once, with the claims that are made for them."""
    usage = Counter({"pods": 1, "count/pods": 1})
    for name, amount in pod_requests(pod.spec).items():
        usage.update({f"requests.{name}": amount, **({} if "/" in name else {name: amount})})
    usage.update({f"limits.{name}": amount for name, amount in pod_limits(pod.spec).items() if "/" not in name})
    copies = 1 if pod.gang is None or pod.gang.integer is None else pod.gang.integer
    if pod.lifetime == "daemon":
        copies = sum(pool.min_nodes for pool in survey.placed[pod].landing.pools)
    for mount in pod.mounts:
        is_declared = mount.series and survey.inventory.declared(
            "PersistentVolumeClaim", pod.namespace, mount.first_claim
        )
        if mount.spec and not is_declared:
            usage += _claim_usage(mount.spec)
    return Counter({key: amount * copies for key, amount in usage.items()})


def _claim_usage(spec: Field) -> Counter[str]:
    usage = {"persistentvolumeclaims": 1, "requests.storage": amounts(spec["resources"]["requests"]).get("storage", 0)}
    of_class = {f"{spec['storageClassName'].text}.storageclass.storage.k8s.io/{key}": n for key, n in usage.items()}
    return Counter({**usage, **of_class, "count/persistentvolumeclaims": 1})


def _object_usage(body: Field) -> Counter[str]:
    group, kind, spec = body["apiVersion"].text.rpartition("/")[0], body["kind"].text.lower(), body["spec"]
    plural = f"{kind}es" if kind.endswith("s") else f"{kind[:-1]}ies" if kind.endswith("cy") else f"{kind}s"
    if group:
        return Counter([f"count/{plural}.{group}"])
    if kind in ("pod", "persistentvolumeclaim"):
        return Counter() if kind == "pod" else _claim_usage(spec)
    usage = Counter([plural, f"count/{plural}"])
    if kind == "service" and spec["type"].text in ("NodePort", "LoadBalancer"):
        usage["services.loadbalancers"] = int(spec["type"].text == "LoadBalancer")
        allocates = spec["allocateLoadBalancerNodePorts"].value is not False
        usage["services.nodeports"] = sum(allocates or bool(port["nodePort"]) for port in spec["ports"])
    return usage


def _scopes(quota: Field) -> list[Field]:
    plain = [each.holding({"scopeName": each, "operator": "Exists"}) for each in quota["scopes"]]
    return [*plain, *quota["scopeSelector"]["matchExpressions"]]


def _is_in_scope(pod: Pod, quota: Field, survey: Survey) -> bool:
    return all(_matches(pod, scope, survey) for scope in _scopes(quota))


def _matches(pod: Pod, scope: Field, survey: Survey) -> bool:
    match name := scope["scopeName"].text:
        case "Terminating" | "NotTerminating":
            return pod.spec["activeDeadlineSeconds"].is_set == (name == "Terminating")
        case "BestEffort" | "NotBestEffort":
            asks = any(pod_requests(pod.spec).get(each) or pod_limits(pod.spec).get(each) for each in _COMPUTE)
            return asks == (name == "NotBestEffort")
        case "CrossNamespacePodAffinity":
            return any(each.is_set for each in pod.spec["affinity"].find("namespaces", "namespaceSelector"))
        case "PriorityClass":
            own, operator = survey.policies.priority_class_of(pod), scope["operator"].text
            if operator in ("In", "NotIn"):
                return any(each.text == own for each in scope["values"]) == (operator == "In")
            return bool(own) == (operator == "Exists")
    return False
