"""What pods and claims count for, to a LimitRange and a ResourceQuota."""

from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.pods.pod import Pod
from foxcore.pods.requests import describe_amount, pod_requests, quantity
from foxcore.pods.workload import kind_of, namespace_of
from foxcore.rules.survey import Survey


def pod_limits(spec: Field) -> dict[str, int]:
    """Limits add up as requests do."""

    def as_requests(holder: Field) -> Field:
        return holder.updated({"resources": {"requests": holder["resources"]["limits"]}})

    containers = {key: list(map(as_requests, spec[key])) for key in ("initContainers", "containers")}
    return pod_requests(as_requests(spec).updated({**containers, "overhead": None}))


def has_known_resources(pod: Pod) -> bool:
    """One that is open or no quantity has its own finding."""
    bounds = (each["resources"][key] for each in (pod.spec, *pod.containers) for key in ("requests", "limits"))
    return all(
        not bound.is_open and all(quantity(each) is not None for each in bound.entries().values()) for bound in bounds
    )


def declared_claims(survey: Survey) -> Iterator[tuple[str, Field]]:
    claims = (body for body in survey.objects if kind_of(body) == "PersistentVolumeClaim")
    return ((namespace_of(body, survey.namespace), body) for body in claims)


def spelled(resource: str, amount: int) -> str:
    """An amount without the name of its resource, which may be a quota's key such as limits.memory."""
    if resource.endswith(("memory", "storage")):
        return describe_amount("memory", amount).removesuffix(" of memory")
    return f"{amount / 1000:g}" if resource.rpartition(".")[2] == "cpu" else str(amount)
