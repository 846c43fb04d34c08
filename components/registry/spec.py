"""A private Scaleway registry, and the Secret with which nodes pull from it."""

from dataclasses import dataclass

from components.kube.manifest import Manifest, SecretRef, kube_object
from components.kube.origin import Origin
from components.kube.release import Bundle
from components.settings.cluster import RegistrySettings
from components.site import NAMESPACE

DOCKER_CONFIG = "registryDockerConfig"
"""Not a key of the stack file: the component supplies it, from the API key that it creates."""


@dataclass(frozen=True)
class RegistrySpec:
    settings: RegistrySettings
    address: str
    """HOST/NAMESPACE"""
    region: str
    project_id: str | None
    pull_secret: Bundle


def describe_pull_secret(settings: RegistrySettings, origin: Origin) -> Bundle:
    if not settings.enabled:
        return Bundle()
    body = kube_object(
        "v1",
        "Secret",
        settings.pull_secret,
        NAMESPACE,
        type="kubernetes.io/dockerconfigjson",
        stringData={".dockerconfigjson": SecretRef(DOCKER_CONFIG)},
    )
    return Bundle((Manifest(body, origin),))
