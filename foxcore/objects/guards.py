"""What keeps an object that holds data from being lost, or from holding up a deployment."""

from dataclasses import replace

from foxcore.objects.field import Field
from foxcore.objects.manifest import Json, Manifest, annotated

HOLD_DATA = ("Namespace", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition")


def guarded(claim: Manifest) -> Manifest:
    """What every claim needs, the team's own included."""
    # A claim stays Pending until a pod uses it, and the provider would wait for that. Once it is bound, the cluster
    # fills in volumeName, and leaving that out of an adopted claim would replace it.
    ignored = () if "volumeName" in Field.of(claim)["spec"] else ("spec.volumeName",)
    claim = annotated(claim, {"pulumi.com/skipAwait": "true"})
    return replace(claim, lifecycle=replace(claim.lifecycle, ignore_changes=ignored))


def claim_templates(body: Json) -> list[Field]:
    """Those from which a StatefulSet or an operator makes claims that outlive their pods."""
    if body.get("kind") == "CustomResourceDefinition":
        return []
    found = Field.unplaced(body)["spec"].find("volumeClaimTemplate", "volumeClaimTemplates", "pvcTemplate")
    return [each for each in found if each and "ephemeral" not in each.path]
