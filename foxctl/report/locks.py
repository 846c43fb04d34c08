"""What a change to a release does to the objects of its chart. Each side's description leads to its lock."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from components.charts.lock import MARK, id_of
from foxcore.documents.origin import Origin
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, Manifest, value_at
from foxcore.project import Project
from foxctl.replacement import HELM_RELEASE, replacing_fields
from foxctl.report.change import Change, FieldChange, ResourceState
from foxctl.report.fields import field_changes
from foxctl.report.git import Repository

_SHAPE_PODS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob", "PersistentVolumeClaim")


def is_locked(change: Change) -> bool:
    descriptions = (str(state.inputs.get("description")) for state in (change.old, change.new) if state)
    return change.type == HELM_RELEASE and any(each.startswith(MARK) for each in descriptions)


def with_objects(change: Change, project: Project) -> Change:
    """As it was, if it is no locked release or if one of its locks is not to be found."""
    if not is_locked(change) or change.op not in ("update", "delete"):
        return change
    before, after = (_objects(state, project) if state else {} for state in (change.old, change.new))
    if before is None or after is None:
        return change
    found = (_change(change.urn, key, before.get(key), after.get(key)) for key in sorted(before | after))
    inside = sorted(filter(None, found), key=lambda each: each.kind not in _SHAPE_PODS)
    own = [field for field in change.fields if field.path != "description" or not inside]
    fields = [field for each in inside for field in _shown(each)]
    return replace(change, inside=tuple(inside), fields=(*own, *fields))


def _objects(state: ResourceState, project: Project) -> dict[tuple[str, str], Json] | None:
    """By type and name. Hooks run and are deleted, so they are no part of the release."""
    with suppress(InputError, ValueError, LookupError):
        bodies = _lock(str(state.inputs.get("description")).removeprefix(MARK), project)["objects"]
        return {
            (_type(body), Manifest(body, Origin("")).logical_name): body
            for body in bodies
            if not value_at(body, "metadata", "annotations", "helm.sh/hook")
        }
    return None


def _lock(wanted: str, project: Project) -> Json:
    """From the checkout, or else from git."""
    if lock := _among((file.read_bytes() for file in project.locks_dir.glob("*.json")), wanted):
        return lock
    repository = Repository.holding(project.root)
    if re.fullmatch("[0-9a-f]{40}", wanted):
        with suppress(InputError):  # Only a lock that holds no id was deployed under git's.
            return dict(json.loads(os.fsencode(repository.blob(wanted))))
    versions = repository.versions(f"**/{project.locks_dir.parent.name}/*/*.json")
    return _among((os.fsencode(repository.blob(each)) for each in versions), wanted)


def _among(locks: Iterable[bytes], wanted: str) -> Json:
    for content in locks:
        with suppress(ValueError, TypeError):  # A damaged one was never deployed.
            if id_of(lock := json.loads(content)) == wanted:
                return dict(lock)
    return {}


def _type(body: Json) -> str:
    """To Helm, an object under another version of its group is the same object."""
    return f"kubernetes:{body['apiVersion'].rpartition('/')[0] or 'core'}/v1:{body['kind']}"


def _change(release: str, key: tuple[str, str], old: Json | None, new: Json | None) -> Change | None:
    token, name = key
    urn = "::".join([*release.split("::")[:2], token, name])
    if old is None or new is None:
        before, after = (ResourceState(body) if body else None for body in (old, new))
        return Change(urn, "delete" if old else "create", before, after)
    if old == new:
        return None
    fixed = replacing_fields(token, old, new, mutable_content=True)
    return Change(urn, "update", ResourceState(old), ResourceState(new), field_changes(old, new, "values"), (*fixed,))


def _shown(change: Change) -> list[FieldChange]:
    """Each object carries the chart's version in a label, which says nothing."""
    if change.op != "update":
        return [FieldChange(change.name, "added" if change.new else "removed")]
    fields = [field for field in change.fields if "metadata.labels" not in field.path]
    if change.kind == "CustomResourceDefinition":
        return [FieldChange(change.name)] if fields else []
    return [replace(field, path=f"{change.name} {field.path}") for field in fields]
