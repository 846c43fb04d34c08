"""One mutex for each claim. A ReadWriteOnce volume is on one node at a time, so its users take turns."""

from collections.abc import Collection, Iterable
from copy import deepcopy
from dataclasses import replace

from foxcore.objects.manifest import Json, Manifest

LOCK_PREFIX = "claim-"
_WORKFLOW_KINDS = {"Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate", "CronWorkflow"}


def claim_locks(claims: Iterable[str]) -> Json:
    """A template's `synchronization`."""
    mutexes = [{"name": LOCK_PREFIX + claim} for claim in sorted(set(claims))]
    return {"mutexes": mutexes} if mutexes else {}


def mounted_claims(template: Json, workflow_volumes: Iterable[Json] = ()) -> set[str]:
    volumes = {volume["name"]: volume for volume in [*workflow_volumes, *(template.get("volumes") or [])]}
    parts = [template.get(key) or {} for key in ("container", "script", "containerSet")]
    parts += [*(template.get("initContainers") or []), *(template.get("sidecars") or [])]
    parts += (template.get("containerSet") or {}).get("containers") or []
    mounted = [volumes.get(mount["name"], {}) for part in parts for mount in part.get("volumeMounts") or []]
    return {volume["persistentVolumeClaim"]["claimName"] for volume in mounted if volume.get("persistentVolumeClaim")}


def with_claim_locks(manifest: Manifest, claims: Collection[str]) -> Manifest:
    """A hand-written workflow in which each step locks those of `claims` that it mounts."""
    if manifest.kind not in _WORKFLOW_KINDS or not manifest.api_version.startswith("argoproj.io/"):
        return manifest
    body = deepcopy(manifest.body)
    try:
        _lock_steps(body["spec"]["workflowSpec"] if manifest.kind == "CronWorkflow" else body["spec"], claims)
    except (AttributeError, KeyError, TypeError):
        return manifest  # Not shaped like a workflow. The rules and the API server say where.
    return replace(manifest, body=body)


def _lock_steps(spec: Json, claims: Collection[str]) -> None:
    templates = _with_inline(spec.get("templates") or [])
    # Argo's locks are not re-entrant: a step would wait for ever for one that its own workflow holds.
    holders = [spec, *(template for template in templates if "steps" in template or "dag" in template)]
    held_above = {name for holder in holders for name in _mutex_names(holder)}
    for template in templates:
        if template.get("daemon"):
            continue  # It would keep the lock from the steps that it serves.
        mounted = mounted_claims(template, spec.get("volumes") or [])
        wanted = claim_locks(claim for claim in mounted if claim in claims or "{{" in claim).get("mutexes", [])
        if missing := [lock for lock in wanted if lock["name"] not in held_above | _mutex_names(template)]:
            present = template.get("synchronization") or {}
            template["synchronization"] = {**present, "mutexes": [*(present.get("mutexes") or []), *missing]}


def _with_inline(templates: list[Json]) -> list[Json]:
    calls = [step for template in templates for group in template.get("steps") or [] for step in group]
    calls += [task for template in templates for task in (template.get("dag") or {}).get("tasks") or []]
    return [*templates, *(call["inline"] for call in calls if call.get("inline"))]


def _mutex_names(holder: Json) -> set[str]:
    return {mutex["name"] for mutex in (holder.get("synchronization") or {}).get("mutexes") or []}
