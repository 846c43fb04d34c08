"""What the API server lets through, and the kubelet then cannot start."""

from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.pods.pod import Pod
from foxcore.pods.requests import quantity
from foxcore.rules.admit.refusal import container_name, known_pods
from foxcore.rules.admit.standards import effective
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.start.images import split_host
from foxcore.rules.survey import Survey

TINY_LIMIT = Rule(
    "tiny-limit",
    "error",
    finds="A limit of memory or disk is a few bytes: `512m` is half of one. The container cannot start, or is evicted.",
    remedy="Write `512Mi`.",
)
TINY_REQUEST = Rule(
    "tiny-request",
    "warning",
    finds="A request for memory or disk is a few bytes, so the scheduler keeps no room for the pod.",
    remedy="Write `512Mi`.",
)
SECURITY_CONFLICT = Rule(
    "security-conflict",
    "error",
    finds="A security context contradicts itself, as `runAsNonRoot` does with `runAsUser: 0`. The pod never starts.",
    remedy="Remove one of the two. A container inherits what its pod sets.",
)
ROOT_IMAGE = Rule(
    "root-image",
    "warning",
    finds="`runAsNonRoot` has no `runAsUser`, and the image runs as root by default: Argo's, or one of Docker's own.",
    remedy="Set `runAsUser`.",
)
CLAIM_TWICE = Rule(
    "claim-twice",
    "warning",
    finds="Two volumes of one pod name the same claim. The kubelet may mount one, and wait for the other for ever.",
    remedy="Keep one volume, and mount it twice, with `subPath` if need be.",
)

_LEAST_BYTES = {"memory": 2**20, "ephemeral-storage": 2**12}
_EXECUTOR = "Argo's executor"


def sizes_have_a_unit(survey: Survey) -> Iterator[Finding]:
    for pod in survey.placed:
        for resources in (holder["resources"] for holder in (pod.spec, *pod.containers)):
            limits, requests = resources["limits"], resources["requests"]
            for name, least in _LEAST_BYTES.items():
                if name in limits and _is_below(limits[name], least):
                    outcome = "The container cannot start." if name == "memory" else "The pod would be evicted."
                    yield _tiny(TINY_LIMIT, limits[name], outcome)
                elif name in requests and _is_below(requests[name], least):
                    yield _tiny(TINY_REQUEST, requests[name], "The scheduler keeps no room for the pod.")
        for size in (volume["emptyDir"]["sizeLimit"] for volume in pod.spec["volumes"]):
            if _is_below(size, _LEAST_BYTES["ephemeral-storage"]):
                yield _tiny(TINY_LIMIT, size, "The volume can hold no file.")


def _is_below(size: Field, least: int) -> bool:
    return 0 < (quantity(size) or 0) < least


def _tiny(rule: Rule, size: Field, outcome: str) -> Finding:
    why = ", as `m` stands for a thousandth" if size.text.endswith("m") else ""
    message = f"`{size.key}: {size.text}` is {float(quantity(size) or 0):g} bytes{why}. {outcome}"
    return rule.at(size.cause, size.key, message, f"Did you mean {size.text.rstrip('mkKi')}Mi?")


def security_contexts_agree(survey: Survey) -> Iterator[Finding]:
    for pod in known_pods(survey):
        for container in pod.containers:
            who = container_name(container)
            for at, problem in _contradictions(pod, container):
                message = f"{pod.name} never starts: {who} {problem}."
                yield SECURITY_CONFLICT.at(at.cause, at.key, message, SECURITY_CONFLICT.remedy)
            non_root, image = effective(pod, container, "runAsNonRoot"), container["image"].known_text
            has_user = effective(pod, container, "runAsUser").is_set or pod.is_partial
            if container["name"].text in ("init", "wait") and not container["image"]:
                image = _EXECUTOR
            if non_root.value is True and not has_user and (image == _EXECUTOR or _is_official(image)):
                message = f"{pod.name} never starts if {image} runs as root: {who} has `runAsNonRoot`, and no user."
                yield ROOT_IMAGE.at(non_root, image, message, "Set `runAsUser`, such as 65534.")


def _contradictions(pod: Pod, container: Field) -> Iterator[tuple[Field, str]]:
    context, user = container["securityContext"], effective(pod, container, "runAsUser")
    if effective(pod, container, "runAsNonRoot").value is True and user.integer == 0:
        yield user, "has both `runAsNonRoot` and `runAsUser: 0`"
    if (escalation := context["allowPrivilegeEscalation"]).value is False:
        if context["privileged"].value is True:
            yield escalation, "is `privileged`, and forbids privilege escalation"
        if any(each.text == "CAP_SYS_ADMIN" for each in context["capabilities"]["add"]):
            yield escalation, "adds CAP_SYS_ADMIN, and forbids privilege escalation"
    has_own_users = pod.spec["hostUsers"].value is False
    if context["procMount"].text == "Unmasked" and not has_own_users:
        yield context["procMount"], "unmasks /proc, which needs `hostUsers: false`"
    for key in ("hostPID", "hostIPC") if has_own_users else ():
        if pod.spec[key].value is True:
            yield pod.spec[key], f"has both `{key}` and `hostUsers: false`"


def _is_official(image: str) -> bool:
    host, path = split_host(image)
    return bool(path) and host in ("", "docker.io") and "/" not in path.removeprefix("library/")


def claims_are_mounted_once(survey: Survey) -> Iterator[Finding]:
    for pod in survey.placed:
        # The kubelet leaves alone a volume that no container uses.
        uses = (container[key] for container in pod.containers for key in ("volumeMounts", "volumeDevices"))
        used = {mount["name"].text for mounts in uses for mount in mounts}
        first: dict[str, str] = {}
        for volume in pod.spec["volumes"]:
            name, claim = volume["name"].text, volume["persistentVolumeClaim"]["claimName"]
            if claim and name in used and (other := first.setdefault(claim.text, name)) != name:
                message = (
                    f"{pod.name} has the claim {claim.text} as two volumes, {other} and {name}. "
                    "The kubelet may mount only one, and leave the pod in ContainerCreating."
                )
                yield CLAIM_TWICE.at(claim.cause, claim.text, message, f"Mount {other} twice, and remove {name}.")
