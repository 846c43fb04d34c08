"""Turns plain data into Pulumi resources. Only here are secrets, protection, imports and ignored fields applied."""

import hashlib
import hmac
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import pulumi
from pulumi_kubernetes.helm import v3 as helm

from components.concept import Args
from components.run import as_run_error, calling_line, this_run
from foxcore.design import Design
from foxcore.objects.manifest import Manifest, SecretRef
from foxcore.objects.stages import Stage, stage_of
from foxcore.parts.bundle import Bundle, HelmRelease, Part
from foxcore.settings.mistakes import SettingsError

# The API server refuses to change these, yet the provider would plan an update.
_ALSO_IMMUTABLE = {
    "StorageClass": ["reclaimPolicy", "volumeBindingMode"],
    "Job": ["spec.podFailurePolicy"],
}


class Secrets:
    """Puts secret values in place of the references that specs hold."""

    def __init__(self, values: Mapping[str, pulumi.Input[str]] | None = None) -> None:
        self._values = values or {}

    def resolve(self, data: Any) -> Any:
        match data:
            case SecretRef(key, purpose, within):
                value = as_secret(self._values[key])
                value = value.apply(within) if within else value
                return value.apply(lambda secret: derive(secret, purpose)) if purpose else value
            case dict():
                return {key: self.resolve(item) for key, item in data.items()}
            case list() | tuple():
                return [self.resolve(item) for item in data]
        return data


def as_secret(value: Any) -> pulumi.Output[str]:
    return pulumi.Output.secret(value)


def derive(secret: str, purpose: str) -> str:
    """40 hex digits, the longest secret key that MinIO's tools accept. Changing this would rotate every key."""
    return hmac.new(secret.encode(), purpose.encode(), hashlib.sha256).hexdigest()[:40]


class KubernetesComponent(pulumi.ComponentResource):
    """Declares exactly one part: of the platform, or the one that its own arguments describe."""

    token: ClassVar[str | None] = None
    """Its type, which is in its children's URNs. By default it is made of the subclass's name, or the part's type."""

    def __init__(
        self, name: str, spec: Args | Bundle, secrets: Secrets | None = None, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        if isinstance(spec, Args):
            with as_run_error():
                spec, secrets = _described(spec)
            opts = this_run().once_checked(opts)
        if not isinstance(spec, Part):
            spec = Part(spec.manifests, spec.releases, name=name, type=type(self).__name__)
        # Only the class's own token counts: a subclass of Minio has always had a type of its own.
        named = spec.type if type(self) is KubernetesComponent else type(self).__name__
        super().__init__(vars(type(self)).get("token") or component_token(named), name, None, opts)
        self.part = spec
        self.resources = declare_bundle(spec, secrets or Secrets(), parent=self)
        self.register_outputs(spec.outputs)


def component_token(name: str) -> str:
    return f"foxhunt:index:{name}"


def pulumi_names(bundle: Bundle | Design) -> set[tuple[str, str]]:
    """The type and name of each resource that it becomes."""
    items: list[Manifest | HelmRelease] = [*bundle.manifests, *bundle.releases]
    return {(type_token(item), item.logical_name) for item in items}


def _described(args: Args) -> tuple[Part, Secrets]:
    origin = calling_line()
    concept, site = args.describe(origin)
    if mistakes := [*site.mistakes(), *concept.conflicts(site)]:
        raise SettingsError(mistakes, origin)
    [part] = concept.parts(site)
    run = this_run()
    run.parts.append(part)
    run.checked |= pulumi_names(part)
    run.pools |= site.pools
    run.claims |= site.claims

    def usable(key: str, secret: str) -> str:
        if problem := concept.lacking_secrets({key: secret}).get(key):
            raise pulumi.RunError(f"{origin.at()}: The secret {key} cannot be used: {problem}.")
        return secret

    secrets = run.secrets[site.namespace]
    secrets |= {key: as_secret(value).apply(partial(usable, key)) for key, value in args.secrets.items()}
    return part, Secrets(secrets)


def declare_bundle(bundle: Bundle, secrets: Secrets, parent: pulumi.Resource) -> list[pulumi.CustomResource]:
    """Each stage waits for the one before it."""
    this_run().declared |= bundle.identities
    stages: dict[Stage, list[Manifest | HelmRelease]] = defaultdict(list)
    for manifest in bundle.manifests:
        stages[stage_of(manifest)].append(manifest)
    for release in bundle.releases:
        stages[Stage.RELEASES].append(release)

    declared: list[pulumi.CustomResource] = []
    previous: list[pulumi.CustomResource] = []
    for stage in sorted(stages):
        previous = [_declare(item, secrets, _options(item, parent, previous)) for item in stages[stage]]
        declared += previous
    return declared


def type_token(manifest: Manifest | HelmRelease) -> str:
    if isinstance(manifest, HelmRelease):
        return "kubernetes:helm.sh/v3:Release"
    group = "" if "/" in manifest.api_version else "core/"
    return f"kubernetes:{group}{manifest.api_version}:{manifest.kind}"


def _options(
    item: Manifest | HelmRelease, parent: pulumi.Resource, after: list[pulumi.CustomResource]
) -> pulumi.ResourceOptions:
    lifecycle = item.lifecycle
    return pulumi.ResourceOptions(
        parent=parent,
        depends_on=after,
        protect=lifecycle.protect,
        import_=lifecycle.import_id,
        ignore_changes=list(lifecycle.ignore_changes),
        aliases=[_urn_under(component, item) for component in lifecycle.aliases] or None,
    )


def _urn_under(component: str, item: Manifest | HelmRelease) -> str:
    """Written out, since the SDK takes several times as long to work it out from an Alias."""
    types = f"{component_token(component)}${type_token(item)}"
    return f"urn:pulumi:{pulumi.get_stack()}::{pulumi.get_project()}::{types}::{item.logical_name}"


def _declare(item: Manifest | HelmRelease, secrets: Secrets, options: pulumi.ResourceOptions) -> pulumi.CustomResource:
    return _object(item, secrets, options) if isinstance(item, Manifest) else _release(item, secrets, options)


def _object(manifest: Manifest, secrets: Secrets, options: pulumi.ResourceOptions) -> pulumi.CustomResource:
    """A raw resource, since the typed classes rewrite or drop keys. It marks no secret, so that is done here."""
    body = secrets.resolve(manifest.body)
    if manifest.kind == "Secret":
        options.additional_secret_outputs = ["data", "stringData"]
        for field in body.keys() & options.additional_secret_outputs:
            body[field] = {key: as_secret(value) for key, value in (body[field] or {}).items()}
        if manifest.lifecycle.import_id:
            options.additional_secret_outputs.append("metadata")  # `kubectl apply` copies the values to an annotation.
    if manifest.kind == "Service" and "clusterIP" not in (body.get("spec") or {}):
        # An import records the address that the cluster chose, and leaving it out would replace the Service.
        options.ignore_changes = [*manifest.lifecycle.ignore_changes, "spec.clusterIP", "spec.clusterIPs"]
    options.replace_on_changes = _ALSO_IMMUTABLE.get(manifest.kind)
    if manifest.kind == "PersistentVolumeClaim" and "volumeName" in (body.get("spec") or {}):
        options.replace_on_changes = ["spec.volumeName"]  # The cluster's own choice is no input, so it is not compared.
    return pulumi.CustomResource(type_token(manifest), manifest.logical_name, body, options)


def _release(release: HelmRelease, secrets: Secrets, options: pulumi.ResourceOptions) -> helm.Release:
    chart = release.chart
    if release.lifecycle.import_id:
        options.additional_secret_outputs = ["values"]  # They may hold a token that was given with --set.
    return helm.Release(
        release.logical_name,
        name=release.name,
        namespace=release.namespace,
        chart=chart.name,
        version=chart.version,
        description=release.description,
        repository_opts=helm.RepositoryOptsArgs(repo=chart.repository) if chart.repository else None,
        values=secrets.resolve(release.values),
        skip_await=not release.wait,
        timeout=600,
        max_history=5,  # Each revision is a Secret, and a shared control plane holds only 55 MB.
        opts=options,
    )
