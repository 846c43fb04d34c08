"""A namespace's Pod Security level must admit every pod in it."""

import re
from collections.abc import Iterator

from foxcore.errors import suggest
from foxcore.objects.field import Field, Source
from foxcore.rules.admit.refusal import Refusal, known_pods, reported
from foxcore.rules.admit.standards import violations
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.survey import Survey

POD_SECURITY = Rule(
    "pod-security",
    "error",
    finds="The Pod Security level that a namespace enforces refuses a pod, or the namespace's label for it is invalid.",
    remedy="Change the pod's `securityContext`, or use the `warn` label until every pod complies.",
)

PREFIX = "pod-security.kubernetes.io/"
_LEVELS = ("privileged", "baseline", "restricted")
_LABELS = [f"{PREFIX}{mode}{suffix}" for mode in ("enforce", "audit", "warn") for suffix in ("", "-version")]
_VERSION = re.compile(r"v1\.(0|[1-9][0-9]{0,8})")


def pods_meet_the_standard(survey: Survey) -> Iterator[Finding]:
    return reported(POD_SECURITY, _refusals(survey))


def _refusals(survey: Survey) -> Iterator[Refusal]:
    enforced = dict(_enforced(survey))
    for pod in known_pods(survey):
        if pod.namespace in enforced:
            level, minor = enforced[pod.namespace]
            # One finding a pod, at what is most certain, and with one example of each control.
            found = sorted(violations(pod, level.text, minor), key=lambda each: (not each.at.is_set, each.at.is_open))
            if found:
                problems = {each.control: each.problem for each in reversed(found)}
                reason = f"{listing(reversed(problems.values()))}, which `{level.text}` forbids"
                fix = "Change the pod, run it in another namespace, or enforce a lower level."
                yield Refusal(pod, found[0].at, level, level.text, reason, fix)


def _enforced(survey: Survey) -> Iterator[tuple[str, tuple[Field, int]]]:
    """Each namespace's level, with the version of the standard."""
    newest = int(survey.platform.kubernetes_version.split(".")[1])
    for listed in survey.platform.external.namespaces:
        source = Source(f"Namespace/{listed.name}", survey.platform.stack_file.of("external", "namespaces"))
        yield listed.name, (Field(listed.pod_security, source), newest)
    for body in survey.policies.every("Namespace"):
        labels = body["metadata"]["labels"]
        pinned = _VERSION.fullmatch(labels[f"{PREFIX}enforce-version"].text)
        minor = min(int(pinned[1]), newest) if pinned else newest
        yield body["metadata"]["name"].text, (labels[f"{PREFIX}enforce"], minor)


def levels_are_valid(survey: Survey) -> Iterator[Finding]:
    for body in survey.policies.every("Namespace"):
        for key, value in body["metadata"]["labels"].entries().items():
            if key.startswith(PREFIX) and (fix := _correction(key, value.text)):
                message = f"Pod Security does not know the label {key}={value.text}, and refuses the Namespace."
                yield POD_SECURITY.at(value, key, message, fix)


def _correction(key: str, value: str) -> str | None:
    if key not in _LABELS:
        return suggest(key, _LABELS)
    if key.endswith("-version"):
        return None if value == "latest" or _VERSION.fullmatch(value) else "Write latest, or a version such as v1.33."
    return None if value in _LEVELS else suggest(value, _LEVELS)
