"""A Helm release as plain data, and the bundle of objects and releases that makes up one concept."""

from dataclasses import dataclass
from typing import Literal

from components.kube.manifest import Json, Lifecycle, Manifest
from components.kube.origin import Origin


@dataclass(frozen=True)
class Chart:
    name: str
    """The chart's name in `repository`, or with no repository a local path or an oci:// address."""
    repository: str | None
    version: str | None


@dataclass(frozen=True)
class HelmRelease:
    name: str
    namespace: str
    product: Literal["gitlab-runner", "argo-workflows"]
    """Tells the rules how to read `values`, wherever the chart comes from."""
    chart: Chart
    values: Json
    origin: Origin
    lifecycle: Lifecycle = Lifecycle()
    wait: bool = True
    """Whether `up` waits until the release's pods are ready."""

    @property
    def logical_name(self) -> str:
        return f"{self.namespace}/{self.name}"


@dataclass(frozen=True)
class Bundle:
    manifests: tuple[Manifest, ...] = ()
    releases: tuple[HelmRelease, ...] = ()

    def __add__(self, other: "Bundle") -> "Bundle":
        return Bundle(self.manifests + other.manifests, self.releases + other.releases)
