"""The namespace and its claims. Each claim keeps its class, and gets the zone that its volume is really in."""

from collections.abc import Collection

from components.storage.settings import LARGEST_BYTES, SMALLEST_BYTES
from components.storage.spec import CONTENT_LABEL
from foxcore.errors import InputError
from foxcore.objects.manifest import PART_OF, Json, without_empty
from foxcore.objects.quantity import parse_quantity
from foxcore.project import NAMESPACE
from foxctl.adoption.plan import Plan
from foxctl.live.inventory import Inventory
from foxctl.live.objects import Live

_DESCRIBED = {"accessModes", "resources", "storageClassName", "volumeMode", "volumeName"}


def adopt_namespace(plan: Plan, cluster: Inventory) -> None:
    namespace = cluster.find("v1", "Namespace", plan.namespace)
    if namespace is None:
        raise InputError(
            f"The cluster has no namespace {plan.namespace}. Is the kubeconfig pointing at the right one? "
            "To adopt another namespace, pass --namespace."
        )
    if plan.namespace != NAMESPACE:
        plan.settings["namespace"] = {"name": plan.namespace}
    # Pulumi removes what kubectl applied and the program leaves out, such as a pod security level.
    if namespace.own_annotations or _own_labels(namespace):
        plan.export(namespace, "The live namespace, for its labels and annotations.")
    else:
        plan.settings.setdefault("namespace", {})["importId"] = plan.namespace


def adopt_claims(plan: Plan, cluster: Inventory, caches: Collection[str]) -> None:
    """A claim is data unless it is known to be one of the `caches`."""
    volumes = plan.settings.setdefault("volumes", {})
    for claim in cluster.claims.values():
        if problem := _why_not(claim, cluster, plan):
            plan.unmanaged[str(claim)] = problem
        else:
            is_cache = claim.name in caches or claim.labels.get(CONTENT_LABEL) == "cache"
            volumes[claim.name] = _settings(claim, cluster, is_cache)
    if marked := [name for name, volume in volumes.items() if volume.get("disposable")]:
        plan.notes.append(f"Taken for caches, which a move recreates empty: {', '.join(marked)}. The rest is data.")


def _why_not(claim: Live, cluster: Inventory, plan: Plan) -> str | None:
    if claim.namespace != plan.namespace:
        return f"it is outside the namespace {plan.namespace}"
    owners = [each for each in cluster.workloads if each.mounts(claim) and claim.key not in each.pod.claims]
    if keeper := claim.keeper or next(iter(owners), None):
        return f"it belongs to {keeper}"
    if claim.is_being_deleted:
        return "it is being deleted"
    if place := plan.secrets.find(claim.own_annotations):
        return f"its annotation {place} looks like a secret"
    unusual = {
        **{f"spec.{key}": True for key in claim.spec.keys() - _DESCRIBED},
        "several access modes": len(claim.spec["accessModes"]) > 1,
        "a raw block device": claim.spec.get("volumeMode") == "Block",
        "a claim with no storage class": not claim.spec.get("storageClassName"),
        "its size": not SMALLEST_BYTES <= parse_quantity(_size(claim)) <= LARGEST_BYTES,
    }
    found = sorted(what for what, is_so in unusual.items() if is_so)
    return f"the stack has no setting for {' or '.join(found)}" if found else None


def _settings(claim: Live, cluster: Inventory, is_cache: bool) -> Json:
    volume, [mode] = cluster.volume_of(claim.key), claim.spec["accessModes"]
    return without_empty(
        {
            "size": _size(claim),
            # Spelt out even in the stack's zone: the class names none, so only this tells the rules.
            "zone": volume.zone if volume else None,
            "disposable": is_cache or None,
            "storageClass": claim.spec["storageClassName"],
            "accessMode": None if mode == "ReadWriteOnce" else mode,
            "labels": _own_labels(claim),
            "annotations": claim.own_annotations,
            "importId": claim.key,
        }
    )


def _size(claim: Live) -> str:
    return str(claim.spec["resources"]["requests"]["storage"])


def _own_labels(live: Live) -> dict[str, str]:
    given = {**PART_OF, "kubernetes.io/metadata.name": live.name}
    return {key: value for key, value in live.labels.items() if given.get(key) != value and key != CONTENT_LABEL}
