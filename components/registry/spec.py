"""A private Scaleway registry, and the Secret with which nodes pull from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from components.concept import Concept
from components.registry.settings import RegistrySettings
from components.site import Site
from foxcore.catalog.node_types import region_of
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Json, Manifest, SecretRef
from foxcore.objects.pull_secret import pull_secret
from foxcore.parts.bundle import Bundle, Part
from foxcore.project import NAMESPACE
from foxcore.rules.key_expiry import key_lasts
from foxcore.settings.mistakes import Mistake, outside_the_region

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


class RegistryConcept(Concept):
    component = "Registry"

    registry: RegistrySettings

    def parts(self, site: Site) -> Iterator[Part]:
        if self.registry.enabled:
            secret = describe_pull_secret(self.registry, site.stack_file.of("registry"), site.namespace)
            line = 'Registry("registry", platform.registry, cluster.after(namespace))'
            check = partial(key_lasts, "registry", self.registry.key_expires)
            yield Part(secret.manifests, name="registry", type=self.component, line=line, checks=(check,))

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        return outside_the_region(region_of(site.zone), [(("registry", "importId"), self.registry.import_id)])

    def exports(self, site: Site) -> Json:
        return {"registry": site.registry} if self.registry.enabled else {}


def describe_pull_secret(settings: RegistrySettings, origin: Origin, namespace: str = NAMESPACE) -> Bundle:
    if not settings.enabled:
        return Bundle()
    body = pull_secret(settings.pull_secret, namespace, SecretRef(DOCKER_CONFIG))
    return Bundle((Manifest(body, origin),))
