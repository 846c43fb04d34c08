"""Each container, pod and claim must keep within its namespace's LimitRanges."""

from collections.abc import Iterator, Mapping

from foxcore.objects.field import Field
from foxcore.pods.pod import Pod
from foxcore.pods.requests import amounts, pod_requests, quantity, requested
from foxcore.rules.admit.refusal import UNPROVED_ADMISSION, Refusal, container_name, known_pods, reported
from foxcore.rules.admit.usage import declared_claims, has_known_resources, pod_limits, spelled
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.policies import defaults_of
from foxcore.rules.survey import Survey

LIMIT_RANGE = Rule(
    "limit-range",
    "error",
    finds="A container, a pod or a claim is outside a LimitRange's bounds, or a request is above the default limit.",
    remedy="Change the request or the limit, or widen the LimitRange.",
)

_FIX = "Change the request or the limit, or widen the LimitRange."


def pods_keep_within_limits(survey: Survey) -> Iterator[Finding]:
    governed = (pod for pod in known_pods(survey) if survey.policies.every("LimitRange", pod.namespace))
    refusals = (each for pod in governed if has_known_resources(pod) for each in _refusals(pod, survey))
    return reported(LIMIT_RANGE, refusals)


def _refusals(pod: Pod, survey: Survey) -> Iterator[Refusal]:
    for entry in survey.policies.limits(pod.namespace, "Container"):
        for container in pod.containers:
            asked, limits = requested(container["resources"]), container["resources"]["limits"]
            requests = amounts(container.holding(asked))
            found = list(_breaches(entry, requests, amounts(limits)))
            for name, default in defaults_of(entry)["limits"].items():
                if limits[name].place == default.place and requests.get(name, 0) > amounts(limits)[name]:
                    found.append(
                        (default, "requests", f"requests {asked[name].text} of {name}, above the default limit")
                    )
            for bound, side, problem in found:
                at = container["resources"][side][bound.key]
                reason = f"{container_name(container)} {problem} of {bound.text}"
                yield Refusal(pod, at, bound, bound.key, reason, _FIX)
    for entry in survey.policies.limits(pod.namespace, "Pod"):
        spec = pod.spec.updated({"overhead": None})
        for bound, _, problem in _breaches(entry, pod_requests(spec), pod_limits(spec)):
            yield Refusal(pod, pod.at, bound, bound.key, f"it {problem} of {bound.text}", _FIX)


def _breaches(entry: Field, requests: Mapping[str, int], limits: Mapping[str, int]) -> Iterator[tuple[Field, str, str]]:
    """The bound that is broken, whether `requests` or `limits` break it, and how."""

    def has(side: str, name: str) -> str:
        amount = (requests if side == "requests" else limits).get(name)
        what = side.removesuffix("s")
        return f"has no {name} {what}" if amount is None else f"has a {name} {what} of {spelled(name, amount)}"

    for name, least in _valid(entry["min"]).items():
        if requests.get(name, -1) < least or limits.get(name, least) < least:
            side = "requests" if requests.get(name, -1) < least else "limits"
            yield entry["min"][name], side, f"{has(side, name)}, against a minimum"
    for name, most in _valid(entry["max"]).items():
        if requests.get(name, 0) > most or limits.get(name, most + 1) > most:
            side = "limits" if limits.get(name, most + 1) > most else "requests"
            yield entry["max"][name], side, f"{has(side, name)}, against a maximum"
    for name, bound in entry["maxLimitRequestRatio"].entries().items():
        request, limit, ratio = requests.get(name), limits.get(name), quantity(bound)
        if ratio is not None and (not request or not limit or limit > request * ratio):
            yield bound, "limits", f"{has('limits', name)} and {has('requests', name)}, against a largest ratio"


def _valid(quantities: Field) -> dict[str, int]:
    return {name: amount for name, amount in amounts(quantities).items() if quantity(quantities[name]) is not None}


def claims_keep_within_limits(survey: Survey) -> Iterator[Finding]:
    claims = [(namespace, body["metadata"]["name"], body["spec"]) for namespace, body in declared_claims(survey)]
    claims += [(pod.namespace, each.name, each.spec) for pod in survey.placed for each in pod.mounts if each.spec]
    for namespace, name, spec in claims:
        asked = spec["resources"]["requests"]
        for entry in survey.policies.limits(namespace, "PersistentVolumeClaim") if _valid(asked) else ():
            for bound, _, problem in _breaches(entry.only("min", "max"), amounts(asked), amounts(asked)):
                problem = problem.replace(" limit ", " request ")
                message = f"{bound.source.object} refuses the claim {name.text}, which {problem} of {bound.text}."
                yield LIMIT_RANGE.at(asked["storage"].cause, name.text, message, "Resize it, or widen the LimitRange.")


def defaults_agree(survey: Survey) -> Iterator[Finding]:
    for namespace in dict.fromkeys(pod.namespace for pod in survey.placed):
        first: dict[tuple[str, str], Field] = {}
        for entry in survey.policies.limits(namespace, "Container"):
            for side, defaults in defaults_of(entry).items():
                for name, default in defaults.items():
                    if quantity(other := first.setdefault((side, name), default)) != quantity(default):
                        message = (
                            f"{other.source.object} gives {name} another default, {other.text}. Which of the two a "
                            f"container gets is not defined, and the rules take {other.text}."
                        )
                        yield UNPROVED_ADMISSION.at(default, name, message, "Keep one LimitRange for each resource.")
