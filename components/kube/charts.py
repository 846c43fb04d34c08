"""The pods that the Argo chart and the GitLab runner chart run themselves, read from their values."""

from collections.abc import Iterator

from components.kube.argo.pods import secret_keys_in
from components.kube.field import Field, Source
from components.kube.plan import Group, Step
from components.kube.pod import Lifetime, Pod, Reference, essentials
from components.kube.release import HelmRelease
from components.kube.workload import Workload


def values_of(release: HelmRelease) -> Field:
    return Field(release.values, Source(f"Release/{release.name}", release.origin))


def read_argo_chart(release: HelmRelease) -> Workload:
    values = values_of(release)
    pull_secrets = values["images"]["pullSecrets"]
    needs = tuple(secret_keys_in(values["artifactRepository"]))
    steps = [_step("Argo's controller", values["controller"], release, "service", pull_secrets, needs)]
    if values["server"]["enabled"].value is not False:
        steps.append(_step("Argo's server", values["server"], release, "service", pull_secrets))
    if values["crds"]["install"].value is not False and values["crds"]["full"].value is not False:
        steps.append(_step("Argo's CRD job", values["crds"]["upgradeJob"], release, "task", pull_secrets))
    workload = Workload(values.source.object, values, release.namespace, [Group(tuple(steps))])
    account = values["workflow"]["serviceAccount"]
    if account["create"].value is True:
        workload.notes.created.append(_object(values, "ServiceAccount", account["name"].text or "argo-workflow"))
    return workload


def read_runner_manager(release: HelmRelease) -> Workload:
    values = values_of(release)
    account, rbac = values["serviceAccount"], values["rbac"]
    needs = list(_runner_secrets(values))
    created = []
    if account["create"].value is True or rbac["create"].value is True:
        name = account["name"] or rbac["generatedServiceAccountName"] or values["fullnameOverride"]
        full_name = release.name if "gitlab-runner" in release.name else f"{release.name}-gitlab-runner"
        created.append(_object(values, "ServiceAccount", name.text or full_name))
    else:
        needs.append(Reference("ServiceAccount", account["name"] or rbac["serviceAccountName"]))
    title = f"The manager of runner {release.name}"
    manager = _step(title, values, release, "service", values["imagePullSecrets"], tuple(needs))
    workload = Workload(values.source.object, values, release.namespace, [Group((manager,))])
    workload.notes.created += created
    return workload


def _runner_secrets(values: Field) -> Iterator[Reference]:
    token, cache = values["runners"]["secret"], values["runners"]["cache"]["secretName"]
    # Given a token, the chart creates the Secret that `runners.secret` names.
    if not (values["runnerToken"] or values["runnerRegistrationToken"]):
        yield from (Reference("Secret", token, key, token) for key in ("runner-token", "runner-registration-token"))
    is_s3 = "runners.cache.s3" in values["runners"]["config"].text
    yield from (Reference("Secret", cache, key, cache) for key in (("accesskey", "secretkey") if is_s3 else [None]))
    yield Reference("Secret", values["certsSecretName"])
    yield from (Reference("Secret", secret["name"]) for secret in values["secrets"])


def _step(
    name: str,
    values: Field,
    release: HelmRelease,
    lifetime: Lifetime,
    pull_secrets: Field,
    needs: tuple[Reference, ...] = (),
) -> Step:
    variables = [*values["extraEnv"], *values["envVars"]]
    main = values.holding({"image": _image(values["image"]), "resources": values["resources"], "env": variables})
    spec = values.only("nodeSelector", "tolerations", "affinity", "volumes").updated(
        {
            "initContainers": [*values["deploymentInitContainers"], *values["extraInitContainers"]],
            "containers": [main, *values["extraContainers"]],
            "imagePullSecrets": pull_secrets,
        }
    )
    replicas = values["replicas"]
    pod = Pod(name, values, essentials(spec), release.namespace, lifetime, replicas, needs)
    return Step(pod, replicas.integer if replicas.is_set else 1)


def _image(image: Field) -> Field:
    """With no tag of its own, an image follows the chart's version."""
    name = (image["repository"] or image["image"]).text or "the chart's image"
    return image["tag"].holding(f"{name}:{image['tag'].text}") if image["tag"] else image.nothing()


def _object(values: Field, kind: str, name: str) -> Field:
    return values.holding({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})
