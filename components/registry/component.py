"""Declares the registry, a key that can only read it, and the pull secret that holds that key."""

from functools import partial

import pulumi
from pulumiverse_scaleway import iam, registry

from components.declare import Secrets, declare_bundle
from components.registry.spec import DOCKER_CONFIG, RegistrySpec
from foxcore.objects.pull_secret import docker_config


class Registry(pulumi.ComponentResource):
    def __init__(self, name: str, spec: RegistrySpec, opts: pulumi.ResourceOptions | None = None) -> None:
        super().__init__("foxhunt:index:Registry", name, None, opts)
        child = pulumi.ResourceOptions(parent=self)
        namespace = registry.Namespace(
            "images",
            name=spec.settings.name,
            region=spec.region,
            project_id=spec.project_id,
            is_public=False,
            opts=pulumi.ResourceOptions(parent=self, protect=spec.settings.protect, import_=spec.settings.import_id),
        )
        puller = iam.Application("puller", name=f"{spec.settings.name}-image-puller", opts=child)
        read_only = iam.PolicyRuleArgs(
            permission_set_names=["ContainerRegistryReadOnly"], project_ids=[namespace.project_id]
        )
        iam.Policy("puller", name=puller.name, application_id=puller.id, rules=[read_only], opts=child)
        key = iam.ApiKey(
            "puller",
            application_id=puller.id,
            default_project_id=namespace.project_id,
            expires_at=spec.settings.key_expires,
            opts=child,
        )

        login = key.secret_key.apply(partial(docker_config, spec.address.partition("/")[0], "nologin"))
        declare_bundle(spec.pull_secret, Secrets({DOCKER_CONFIG: login}), parent=self)
        self.register_outputs({"endpoint": namespace.endpoint})
