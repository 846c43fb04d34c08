"""Pods that are read from Helm values, under the keys that most charts give them."""

from foxcore.objects.field import Field, Source
from foxcore.parts.bundle import HelmRelease
from foxcore.pods.plan import Step
from foxcore.pods.pod import Lifetime, Pod, Reference, essentials


def values_of(release: HelmRelease) -> Field:
    return Field(release.values, Source(f"Release/{release.name}", release.origin))


def chart_step(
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


def chart_object(values: Field, kind: str, name: str) -> Field:
    return values.holding({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})
