"""Pods that are read from Helm values, under the keys that most charts give them."""

from collections.abc import Mapping

from foxcore.objects.field import Field, Source
from foxcore.parts.bundle import HelmRelease
from foxcore.pods.plan import Step
from foxcore.pods.pod import IMAGE_REGISTRY, Lifetime, Pod, Reference, essentials

CHART_IMAGE = "the chart's image"
"""Stands for the name of an image that the values leave to the chart."""


def values_of(release: HelmRelease) -> Field:
    return Field(release.values, Source(f"Release/{release.name}", release.origin))


def chart_step(
    name: str,
    values: Field,
    release: HelmRelease,
    lifetime: Lifetime,
    pull_secrets: Field,
    needs: tuple[Reference, ...] = (),
    labels: Mapping[str, str] | None = None,
) -> Step:
    """`labels` are those that the chart gives the pod, beside `podLabels`."""
    variables = [*values["extraEnv"], *values["envVars"]]
    main = values.only("resources", "securityContext").updated(
        {"image": _image(values["image"]), IMAGE_REGISTRY: values["image"]["registry"], "env": variables}
    )
    placement = ("nodeSelector", "tolerations", "affinity", "topologySpreadConstraints", "schedulerName")
    spec = values.only(*placement, "volumes", "priorityClassName", "runtimeClassName").updated(
        {
            "securityContext": values["podSecurityContext"],
            "initContainers": [*values["deploymentInitContainers"], *values["extraInitContainers"]],
            "containers": [main, *values["extraContainers"]],
            "imagePullSecrets": pull_secrets,
        }
    )
    replicas = values["replicas"]
    known = None if labels is None else values["podLabels"].holding({**labels, **values["podLabels"].entries()})
    pod = Pod(name, values, essentials(spec), release.namespace, lifetime, replicas, needs, known, is_partial=True)
    return Step(pod, replicas.integer if replicas.is_set else 1)


def _image(image: Field) -> Field:
    """With no tag of its own, an image follows the chart's version."""
    name = (image["repository"] or image["image"]).text or CHART_IMAGE
    return image["tag"].holding(f"{name}:{image['tag'].text}") if image["tag"] else image.nothing()


def chart_object(values: Field, kind: str, name: str) -> Field:
    return values.holding({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})
