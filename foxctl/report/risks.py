"""What a change puts at risk, in plain words, as Markdown."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, get_args

from components.storage.spec import CONTENT_LABEL
from foxcore.objects.manifest import value_at
from foxcore.objects.quantity import parse_quantity
from foxctl.replacement import ACL, CLUSTER, POOL
from foxctl.report.change import Change, Level, ResourceState
from foxctl.report.disks import lost_disks
from foxctl.report.expiry import Expiry, earlier_expiries
from foxctl.report.live import Message
from foxctl.report.text import code, counted
from foxctl.report.upgrades import effects_of

CLAIM = "PersistentVolumeClaim"
CANNOT_SHRINK = "A claim cannot shrink. Put the size back, or copy the data to a new, smaller claim."
CANNOT_GROW_YET = "A claim cannot grow before its first use. Run a pod that mounts it, then grow it."
_PROTECTED = {
    "delete": "It is protected, so Pulumi refuses. To go ahead, first deploy it with `protect: false`.",
    "replace": "It is protected, so Pulumi refuses. To go ahead, set `protect: false` on it.",
}
_STILL_IMPORTED = "Pulumi refuses to replace what it is told to import. Remove its import id first."
_LOCKED_OUT = "Addresses that are not on the list lose the Kubernetes API. Keep that of the runner that deploys."
_DISK_STAYS = "If its class retains disks, the old disk stays at Scaleway and is billed."
_LOSSES = {
    "Cluster": "The cluster is destroyed, with every node and everything that runs on it.",
    "PrivateNetwork": "The cluster's network is destroyed.",
    "Pool": "This pool loses all its nodes, and the pods on them are stopped.",
    "Acl": "With no allow-list, the Kubernetes API is open to every address.",
    "Provider": "Everything in the cluster is deleted with it.",
    "RegistryNamespace": "Every image in this registry is lost.",
    "ApiKey": "The key stops working.",
    "Namespace": "Everything in this namespace is deleted, its claims and their data included.",
    CLAIM: f"This claim's data is lost. {_DISK_STAYS}",
    "PersistentVolume": "The cluster loses this disk, so the claim that is bound to it loses its data.",
    "StorageClass": "Claims of this class cannot be provisioned or grown while it is gone.",
    "CustomResourceDefinition": "Every object of this kind is deleted.",
    "Release": "The release is uninstalled, and its pods are stopped.",
    "Service": "Its address stops answering.",
    "Secret": "Pods that need it cannot start while it is gone.",
    "ConfigMap": "Pods that need it cannot start while it is gone.",
    "WorkflowTemplate": "Workflows that refer to it cannot start while it is gone.",
    **dict.fromkeys(["Deployment", "StatefulSet", "DaemonSet", "Job"], "Its pods are stopped."),
}


@dataclass(frozen=True)
class Risk:
    change: Change
    level: Level
    text: str


def risks_of(changes: Iterable[Change], errors: Iterable[Message], caches: Collection[str] = ()) -> list[Risk]:
    # Only the API server knows whether a claim is bound.
    unbound = {error.urn for error in errors if "for bound claims" in error.text}
    found = (risk for change in changes for risk in _all_risks(change, change.urn in unbound, caches))
    return sorted(found, key=lambda risk: get_args(Level).index(risk.level))


def _all_risks(change: Change, is_unbound: bool, caches: Collection[str]) -> list[Risk]:
    """A release is acknowledged as a whole, so it has one risk, whatever happens inside it."""
    risks = list(_risks(change, is_unbound, caches))
    if not (effects := effects_of(change, caches)):
        return risks
    ranked = sorted([*((each.level, each.text) for each in risks), *effects], key=lambda e: get_args(Level).index(e[0]))
    return [Risk(change, ranked[0][0], " ".join(text for _, text in ranked))]


def _risks(change: Change, is_unbound: bool, caches: Collection[str]) -> Iterator[Risk]:
    old, new = change.old, change.new
    if (expiries := earlier_expiries(change)) and not _refusal(change):
        level: Level = "caution" if all(expiry.bucket_is_new for expiry in expiries) else "destructive"
        yield Risk(change, level, " ".join(map(_expired, expiries)))
    elif change.op == "replace" and change.kind == "Job" and not _refusal(change):
        yield Risk(change, "caution", "The Job runs again.")
    elif change.type == ACL and change.op in ("create", "update"):
        yield Risk(change, "caution", _LOCKED_OUT)
    elif change.op in ("delete", "replace"):
        refusal = _refusal(change)
        text = " ".join([_loss(change), *lost_disks(change, caches), refusal]).strip()
        yield Risk(change, "refused" if refusal else "destructive", text)
    elif old and new:
        if lost := lost_disks(change, caches):
            yield Risk(change, "destructive", " ".join(["Data at risk.", *lost]))
        if change.kind == CLAIM and (before := _size(old)) and (after := _size(new)) and before != after:
            if after < before or is_unbound:
                yield Risk(change, "refused", CANNOT_SHRINK if after < before else CANNOT_GROW_YET)
            else:
                yield Risk(change, "caution", "A claim cannot grow before its first use, and can never shrink back.")
        yield from (Risk(change, "caution", text) for text in _cautions(change, old, new))


def _loss(change: Change) -> str:
    labels = _at(change.old, "metadata", "labels")
    if change.kind == CLAIM and isinstance(labels, dict) and labels.get(CONTENT_LABEL) == "cache":
        return f"This claim's data is lost; it is marked as a cache. {_DISK_STAYS}"
    if change.type == ACL and change.op == "replace":
        return "The allow-list is made anew."
    return _LOSSES.get(change.kind, "It is deleted." if change.op == "delete" else "It is deleted and made anew.")


def _expired(expiry: Expiry) -> str:
    loss = f"loses its {expiry.what} once they are {counted(expiry.days, 'day')} old"
    return f"The bucket {code(expiry.bucket)}{', if it exists already,' if expiry.bucket_is_new else ''} {loss}."


def _refusal(change: Change) -> str:
    if change.op not in _PROTECTED:
        return ""
    # A deletion goes by the protection in the state. A replacement may lift it in the same run.
    if change.old and change.old.protect and (change.new is None or change.new.protect):
        return _PROTECTED[change.op]
    return _STILL_IMPORTED if change.new and change.new.imported and "importId" not in change.replaced_by else ""


def _cautions(change: Change, old: ResourceState, new: ResourceState) -> Iterator[str]:
    changed = {field.path.partition("[")[0] for field in change.fields}
    if old.protect and not new.protect:
        yield "It is no longer protected, so a later change can delete it."
    if change.type == CLUSTER and "name" in changed:
        yield "Renaming redeploys the control plane, which can disturb workloads for two hours."
    if change.type in (CLUSTER, POOL) and "version" in changed:
        yield "An upgrade drains each node in turn, and cannot be undone."
    if change.type == POOL and (_at(new, "maxSize") or 0) < (_at(old, "maxSize") or 0):
        yield "Nodes above the new maximum may be removed, and the pods on them stopped."


def _size(state: ResourceState) -> Fraction | None:
    try:
        return parse_quantity(_at(state, "spec", "resources", "requests", "storage"))
    except ValueError:
        return None


def _at(state: ResourceState | None, *path: str) -> Any:
    return value_at(state and state.inputs, *path)
