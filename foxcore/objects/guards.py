"""What keeps an object that holds data from being lost, or from holding up a deployment."""

from dataclasses import replace

from foxcore.objects.field import Field
from foxcore.objects.manifest import Manifest, annotated

HOLD_DATA = ("Namespace", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition")


def guarded(claim: Manifest) -> Manifest:
    """What every claim needs, the team's own included."""
    # A claim stays Pending until a pod uses it, and the provider would wait for that. Once it is bound, the cluster
    # fills in volumeName, and leaving that out of an adopted claim would replace it.
    ignored = () if "volumeName" in Field.of(claim)["spec"] else ("spec.volumeName",)
    claim = annotated(claim, {"pulumi.com/skipAwait": "true"})
    return replace(claim, lifecycle=replace(claim.lifecycle, ignore_changes=ignored))
