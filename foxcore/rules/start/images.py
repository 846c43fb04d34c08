"""A node must be able to read an image's name, find its registry, and log in to it."""

import re
from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.parts.chart_pods import CHART_IMAGE
from foxcore.pods.pod import IMAGE_REGISTRY, Pod
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.survey import Survey

INVALID_IMAGE = Rule(
    "invalid-image",
    "error",
    finds="An image's reference does not parse. The container waits with `InvalidImageName`.",
    remedy="Write HOST/PATH:TAG, with the path in lower case.",
)
CLUSTER_REGISTRY = Rule(
    "cluster-registry",
    "warning",
    finds="An image's registry is named as a Service. Nodes do not use the cluster's DNS, so they cannot resolve it.",
    remedy="Pull from a name that resolves outside the cluster. If your nodes are set up for this one, add a waiver.",
)
NO_PULL_SECRET = Rule(
    "no-pull-secret",
    "error",
    finds="An image is in the private registry that the stack creates, and neither the pod nor its account has a pull "
    "secret. It waits with `ImagePullBackOff`.",
    remedy="Name the stack's pull secret under `imagePullSecrets`.",
)
PRIVATE_IMAGE = Rule(
    "private-image",
    "warning",
    finds="An image's registry is private by default, and neither the pod nor its account has a pull secret.",
    remedy="Name one under `imagePullSecrets`. If the image is public, add a waiver.",
)
REGISTRY_OFF = Rule(
    "registry-off",
    "warning",
    finds="Images are in the stack's registry, which is not enabled, and the stack has no pull secret for another's. "
    "The name may not exist, or may be a stranger's.",
    remedy="Set `registry.enabled`, or list the pull secret of a registry that you have under `pullSecrets`.",
)

_LABEL = r"[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_HOST = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?")
_PATH_PART = re.compile(r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*")
_TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
_DIGEST = re.compile(r"sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}")
_SERVICE = re.compile(r".+\.(?:svc|cluster\.local)(?::[0-9]+)?", re.IGNORECASE)
_PRIVATE_BY_DEFAULT = re.compile(r"rg\.[\w-]+\.scw\.cloud|.+\.dkr\.ecr\..+\.amazonaws\.com|.+\.azurecr\.io")
_HOLD_A_LOGIN = ("kubernetes.io/dockerconfigjson", "kubernetes.io/dockercfg")


def split_host(reference: str) -> tuple[str, str]:
    """The registry, which is empty for Docker Hub's short names, and the rest."""
    first, slash, rest = reference.partition("/")
    is_host = slash and (first == "localhost" or "." in first or ":" in first or first != first.lower())
    return (first, rest) if is_host else ("", reference)


def images_can_be_pulled(survey: Survey) -> Iterator[Finding]:
    registry = survey.platform.image_registry
    unserved: list[str] = []
    for pod in survey.placed:
        for container in pod.containers:
            image, prefix = container["image"], container[IMAGE_REGISTRY]
            at, text = (image or prefix).cause, f"{prefix.text}/{image.text}" if prefix else image.text
            host = split_host(text)[0]
            if image.known_text and not prefix.is_open and (problem := _malformed(text.replace(CHART_IMAGE, "chart"))):
                message = f"{text!r} is not an image's reference: {problem}. The container never starts."
                yield INVALID_IMAGE.at(at, text, message, INVALID_IMAGE.remedy)
            elif container["imagePullPolicy"].text == "Never":
                continue
            elif _SERVICE.fullmatch(host):
                message = f"Nodes do not use the cluster's DNS, so they cannot resolve {host} to pull {text}."
                yield CLUSTER_REGISTRY.at(at, text, message, CLUSTER_REGISTRY.remedy)
            elif _PRIVATE_BY_DEFAULT.fullmatch(host) and not _may_log_in(pod, survey):
                ours = registry if registry and text.startswith(f"{registry.address}/") else None
                if ours and not ours.pull_secrets:
                    unserved.append(text)
                else:
                    yield _no_login(pod, at, text, ours.pull_secrets if ours else (), bool(ours and ours.is_created))
    if registry and unserved:
        message = (
            f"The registry {registry.address} is not enabled, and the stack has no pull secret, so nodes cannot pull "
            f"{listing(dict.fromkeys(each.removeprefix(f'{registry.address}/') for each in unserved))} from it."
        )
        location = survey.platform.stack_file.at("registry")
        yield REGISTRY_OFF.about("registry", location, "", message, REGISTRY_OFF.remedy)


def _malformed(reference: str) -> str | None:
    named, has_digest, digest = reference.partition("@")
    host, rest = split_host(named)
    path, has_tag, tag = rest.partition(":")
    if "://" in reference:
        return "it starts with a scheme"
    if host and not _HOST.fullmatch(host) and not _PATH_PART.fullmatch(host):
        return f"{host!r} is not a host"
    if not all(map(_PATH_PART.fullmatch, path.split("/"))):
        return "its path must be in lower case" if path != path.lower() else f"{path!r} is not a path"
    if len(path) > 255:
        return "its path is longer than 255 characters"
    if has_tag and not _TAG.fullmatch(tag):
        return f"{tag!r} is not a tag"
    if has_digest and not _DIGEST.fullmatch(digest):
        return "a digest is sha256: and 64 hexadecimal digits"
    return None


def _may_log_in(pod: Pod, survey: Survey) -> bool:
    """An account lends its pull secrets only to a pod that has none. What others create is taken on trust."""
    secrets = pod.spec["imagePullSecrets"]
    if not secrets:
        name = (pod.spec["serviceAccountName"] or pod.spec["serviceAccount"]).text or "default"
        account = survey.inventory.declared("ServiceAccount", pod.namespace, name)
        if account is None:
            return pod.unknown_patch is not None or survey.inventory.is_external("ServiceAccount", pod.namespace, name)
        secrets = account["imagePullSecrets"]
    declared = (survey.inventory.declared("Secret", pod.namespace, each["name"].text) for each in secrets)
    return pod.unknown_patch is not None or any(each is None or each["type"].text in _HOLD_A_LOGIN for each in declared)


def _no_login(pod: Pod, at: Field, image: str, known: tuple[str, ...], is_private: bool) -> Finding:
    message = f"{pod.name} pulls {image}, and neither it nor its account has a pull secret. "
    fix = f"Add {listing(known, 'or') or 'a Secret that holds the login'} to its `imagePullSecrets`."
    # A chart may add a pull secret of its own, and a runner adds the one that a job brings.
    if is_private and not pod.is_partial and not pod.brings_logins:
        return NO_PULL_SECRET.at(at, image, f"{message}It would wait with ImagePullBackOff.", fix)
    return PRIVATE_IMAGE.at(at, image, f"{message}Unless the image is public, it cannot be pulled.", fix)
