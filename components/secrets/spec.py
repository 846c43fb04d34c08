"""The team's own Secrets, whose values are secrets of the stack."""

from collections.abc import Iterator, Mapping
from functools import partial

from components.concept import Concept
from components.secrets.settings import SecretSettings
from components.site import Site
from foxcore.objects.manifest import Json, Manifest, SecretRef, kube_object, map_at, value_at
from foxcore.objects.pull_secret import docker_config, pull_secret
from foxcore.parts.bundle import Part
from foxcore.settings.base import ObjectName


class SecretsConcept(Concept):
    component = "TeamSecrets"

    secrets: dict[ObjectName, SecretSettings]

    def parts(self, site: Site) -> Iterator[Part]:
        manifests = tuple(
            Manifest(_secret(name, each, each.namespace or site.namespace), site.stack_file.of("secrets", name))
            for name, each in self.secrets.items()
        )
        yield Part(manifests, name="secrets", type=self.component, after=("namespace", "team-prerequisites"))

    @classmethod
    def secret_keys(cls, stack: Json) -> list[str]:
        return [
            key
            for each in map_at(stack, "secrets").values()
            for key in (*map_at(each, "keys").values(), value_at(each, "registry", "password"))
            if isinstance(key, str)
        ]

    def lacking_secrets(self, secrets: Mapping[str, str]) -> dict[str, str]:
        return {
            key: f"the Secret {name} holds it"
            for name, each in self.secrets.items()
            for key in each.secret_keys
            if not secrets.get(key)
        }


def _secret(name: str, settings: SecretSettings, namespace: str) -> Json:
    if login := settings.registry:
        config = SecretRef(login.password, within=partial(docker_config, login.server, login.username))
        return pull_secret(name, namespace, config)
    data = {key: SecretRef(secret) for key, secret in settings.keys.items()}
    return kube_object("v1", "Secret", name, namespace, type=settings.type or "Opaque", stringData=data)
