"""Which declared PersistentVolumes a claim can bind to, as the volume controller matches them."""

from foxcore.objects.field import Field
from foxcore.placement.selectors import Labels, Selector
from foxcore.pods.pod import spec_of
from foxcore.pods.requests import quantity


def mismatch(claim: Field, volume: Field, class_name: str | None) -> str | None:
    """Why the claim with this spec cannot have the volume. A `class_name` of None is not compared."""
    offer = spec_of(volume)
    if class_name is not None and offer["storageClassName"].text != class_name:
        return f"has the class {offer['storageClassName'].text!r}, and the claim has {class_name!r}"
    wanted, size = claim["resources"]["requests"]["storage"], offer["capacity"]["storage"]
    if (quantity(wanted) or 0) > (quantity(size) or quantity(wanted) or 0):
        return f"holds {size.text}, and the claim asks for {wanted.text}"
    modes = {mode.text for mode in offer["accessModes"]}
    if modes and (lacking := [mode.text for mode in claim["accessModes"] if mode.text not in modes]):
        return f"does not offer {lacking[0]}"
    if (claim["volumeMode"].text or "Filesystem") != (offer["volumeMode"].text or "Filesystem"):
        return "has another `volumeMode`"
    is_chosen = claim["volumeName"] or offer["claimRef"]
    if not is_chosen and not Selector.of(claim["selector"]).selects(Labels.of(volume["metadata"]["labels"])):
        return "lacks the labels that the claim selects"
    return None
