"""What a change puts at risk, in plain words, as Markdown."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, cast, get_args

from components.storage.spec import CONTENT_LABEL
from foxcore.objects.manifest import value_at
from foxcore.rules.finding import listing
from foxctl.replacement import ACL, CLUSTER, POOL
from foxctl.report.change import Change, Effect, Level, ResourceState, Topic
from foxctl.report.disks import lost_disks, size_of
from foxctl.report.expiry import Expiry, buckets_only_in, earlier_expiries, is_bucket_job
from foxctl.report.live import Message
from foxctl.report.restarts import restarts_of
from foxctl.report.upgrades import effects_of
from foxctl.words import code, counted

CLAIM = "PersistentVolumeClaim"
CANNOT_SHRINK = "A claim cannot shrink. Put the size back, or copy the data to a new, smaller claim."
CANNOT_GROW_YET = "A claim cannot grow before its first use. Run a pod that mounts it, then grow it."
_PROTECTED = {
    "delete": "It is protected, so Pulumi refuses. To go ahead, first deploy it with `protect: false`.",
    "replace": "It is protected, so Pulumi refuses. To go ahead, set `protect: false` on it.",
}
_STILL_IMPORTED = "Pulumi refuses to replace what it is told to import. Remove its import id first."
_LOCKED_OUT = "Addresses that are not on the list lose the Kubernetes API. Keep that of the runner that deploys."
_NOW_A_CACHE = "Its data now counts as a cache: no backup covers it, and a move to another zone starts it empty."
_ORDER = (*get_args(Level), *get_args(Topic))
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
    "CronJob": "It no longer runs.",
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
    topic: Topic = "risk"


def risks_of(changes: Iterable[Change], errors: Iterable[Message], caches: Collection[str] = ()) -> list[Risk]:
    # Only the API server knows whether a claim is bound.
    unbound = {error.urn for error in errors if "for bound claims" in error.text}
    found = (risk for change in changes for risk in _all_risks(change, change.urn in unbound, caches))
    return sorted(found, key=lambda risk: get_args(Level).index(risk.level))


def _all_risks(change: Change, is_unbound: bool, caches: Collection[str]) -> Iterator[Risk]:
    """A resource is acknowledged as a whole, so it has one serious risk at most, which tells all that happens to it."""
    effects = [*_effects(change, is_unbound, caches), *effects_of(change, caches), *restarts_of(change)]
    effects.sort(key=lambda effect: _ORDER.index(effect[0]))
    if effects and (level := effects[0][0]) in ("refused", "destructive"):
        yield Risk(change, cast(Level, level), " ".join(text for kind, text in effects if kind != "detail"))
        return
    for kind, alike in groupby(effects, key=lambda effect: effect[0]):
        topic = cast(Topic, "risk" if kind == "caution" else kind)
        yield Risk(change, "caution", " ".join(text for _, text in alike), topic)


def _effects(change: Change, is_unbound: bool, caches: Collection[str]) -> Iterator[Effect]:
    old, new, refusal = change.old, change.new, _refusal(change)
    if is_bucket_job(change) and new and not refusal:
        yield from _buckets(change)
    elif change.runs_again and not refusal:
        yield "restart", "The Job runs again."
    elif change.type == ACL and change.op in ("create", "update"):
        yield "caution", _LOCKED_OUT
    elif change.op in ("delete", "replace"):
        text = " ".join([_loss(change), *lost_disks(change, caches), refusal]).strip()
        yield "refused" if refusal else "destructive", text
    elif old and new:
        if lost := lost_disks(change, caches):
            yield "destructive", " ".join(["Data at risk.", *lost])
        if change.kind == CLAIM and _content(old) == "data" and _content(new) == "cache":
            yield "destructive", _NOW_A_CACHE
        if (
            change.kind == CLAIM
            and (before := size_of(old.inputs))
            and (after := size_of(new.inputs))
            and before != after
        ):
            if after < before or is_unbound:
                yield "refused", CANNOT_SHRINK if after < before else CANNOT_GROW_YET
            else:
                yield "detail", "A claim cannot grow before its first use, and can never shrink back."
        yield from (("caution", text) for text in _cautions(change, old, new))


def _buckets(job: Change) -> Iterator[Effect]:
    for expiry in earlier_expiries(job):
        yield "note" if expiry.bucket_is_new else "destructive", _expired(expiry)
    for name in buckets_only_in(job.old, job.new):
        yield (
            "caution",
            f"The bucket {code(name)} keeps its objects, but no scoped key or backup reaches them any more.",
        )
    if job.old and (new := buckets_only_in(job.new, job.old)):
        yield "detail", f"It makes the bucket {listing(map(code, new))}."
    elif job.runs_again:
        yield "detail", "The Job runs again."


def _content(claim: ResourceState | None) -> Any:
    return _at(claim, "metadata", "labels", CONTENT_LABEL)


def _loss(change: Change) -> str:
    if change.kind == CLAIM and _content(change.old) == "cache":
        return f"This claim's data is lost; it is marked as a cache. {_DISK_STAYS}"
    if change.type == ACL and change.op == "replace":
        return "The allow-list is made anew."
    if change.name in ("Bucket/backup", "Project/backup"):
        return "The stack lets go of it. What it holds stays at Scaleway, and is billed."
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
    if change.type == POOL and _evicting_taints(new) - _evicting_taints(old):
        yield "Pods that do not tolerate its new NoExecute taint are evicted."
    if change.type == POOL and (_at(new, "maxSize") or 0) < (_at(old, "maxSize") or 0):
        yield "Nodes above the new maximum may be removed, and the pods on them stopped."


def _evicting_taints(pool: ResourceState) -> set[str]:
    return {str(taint) for taint in _at(pool, "taints") or () if value_at(taint, "effect") == "NoExecute"}


def _at(state: ResourceState | None, *path: str) -> Any:
    return value_at(state and state.inputs, *path)
