"""Workloads that the program declares itself, and that no rule has read."""

from collections.abc import Iterable
from itertools import starmap

from foxcore.argo.library import ARGO_KINDS
from foxcore.design import Design
from foxcore.documents.origin import Location
from foxcore.objects.field import Field
from foxcore.objects.manifest import Json, value_at
from foxcore.pods.workload import kind_of, read_workload
from foxcore.rules.finding import Finding
from foxcore.rules.unknowns import UNCHECKED_WORKLOAD
from foxcore.rules.waivers import apply_waivers

_HOLD_OBJECTS = ("Release", "Chart", "ConfigFile", "ConfigGroup", "Directory")
_SIGNS_OF_PODS = ("containers", "nodeSelector", "tolerations", "volumeClaimTemplate", "volumeClaimTemplates")


def escaped(name: str, body: Json, location: Location) -> Finding | None:
    """A Helm release's body, or a file's, is its kind alone. Only keys are read, so values may be Pulumi's Outputs."""
    whole = Field.unplaced(body)
    identity = whole.only("apiVersion", "kind")
    is_workload = kind_of(identity) in (*ARGO_KINDS, *_HOLD_OBJECTS) or read_workload(identity, "") is not None
    is_custom = "." in whole["apiVersion"].text and ".k8s.io/" not in whole["apiVersion"].text
    if not (is_workload or (is_custom and list(whole["spec"].find(*_SIGNS_OF_PODS)))):
        return None
    what = f"{whole['kind'].text}/{name}"
    message = f"The program declares {what} itself, so the rules have not checked its pods."
    fix = "Write it as YAML in manifests/, where it is checked and deployed with the rest."
    return UNCHECKED_WORKLOAD.about(what, location, "", message, fix)


def escaped_workloads(platform: Design, registered: Iterable[tuple[str, Json, Location]]) -> list[Finding]:
    """Those among resources, each given as (name, body, where), that the platform does not hold."""
    checked = {(manifest.kind, manifest.body["metadata"].get("name")) for manifest in platform.manifests}
    checked |= {("Release", release.name) for release in platform.releases}
    others = (
        each for each in registered if (each[1].get("kind"), value_at(each[1], "metadata", "name")) not in checked
    )
    return apply_waivers(filter(None, starmap(escaped, others)), platform.waivers)
