"""Which pods may run on this machine: those whose owner and containers are exactly what our own code rendered.

Labels and names prove nothing, since a team's object can carry any.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import BaseModel

from components.platform import Platform
from foxcore.objects.manifest import Json, map_at, without_empty
from foxctl.sandbox.stored import Stored

STORAGE_PARTS = ("minio", "backup")
_GROUPS = ("initContainers", "containers")
TOKEN_MOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
"""The API server adds it to a pod."""


class _Entry(BaseModel, frozen=True):
    owner: str
    """A shell pattern of Kind/namespace/name."""
    digest: str
    from_stack: bool


class _Entries(BaseModel):
    entries: set[_Entry] = set()


class Vouched:
    def __init__(self, folder: Path) -> None:
        self._stored = Stored(folder / "vouched.json", _Entries)

    def add(self, workload: Json) -> None:
        """For a Job or a Deployment that foxctl itself wrote."""
        with self._stored.edit() as stored:
            stored.entries |= _entries([workload], from_stack=False)

    def add_stack(self, platform: Platform) -> None:
        """Earlier versions stay, since their pods may yet start, unless the team now declares that object."""
        manifests = [each for part in platform.parts if part.name in STORAGE_PARTS for each in part.manifests]
        theirs = {owner_key(each.body) for each in platform.manifests if each.author == "team"}
        ours = [each.body for each in manifests if each.author == "stack"]
        theirs |= {owner_key(body) for body in ours if theirs.intersection(_whole_secrets(body))}
        with self._stored.edit() as stored:
            stored.entries |= _entries(ours, from_stack=True)
            stored.entries = {each for each in stored.entries if not (each.from_stack and each.owner in theirs)}

    def includes(self, pod: Json, owners: Iterable[str]) -> bool:
        """`owners` is read only if the containers match."""
        digest = _digest(pod["spec"])
        patterns = [each.owner for each in self._stored.read().entries if each.digest == digest]
        return bool(patterns) and any(fnmatchcase(owner, pattern) for owner in owners for pattern in patterns)


def owner_key(body: Json) -> str:
    metadata = body["metadata"]
    return f"{body['kind']}/{metadata.get('namespace')}/{metadata.get('name') or metadata['generateName'] + '*'}"


def _entries(workloads: Iterable[Json], *, from_stack: bool) -> set[_Entry]:
    return {
        _Entry(owner=owner_key(body), digest=_digest(spec), from_stack=from_stack)
        for body in workloads
        if (spec := _pod_spec(body))
    }


def _pod_spec(body: Json) -> Json:
    return map_at(map_at(body, "spec", "jobTemplate") or body, "spec", "template", "spec")


def _whole_secrets(body: Json) -> Iterator[str]:
    """Whoever writes one of these can set any variable, and so chooses what runs."""
    for container in (each for group in _GROUPS for each in _pod_spec(body).get(group, [])):
        for source in container.get("envFrom", []):
            yield f"Secret/{body['metadata']['namespace']}/{map_at(source, 'secretRef').get('name')}"


def _digest(spec: Json) -> str:
    containers = [[_what_runs(each) for each in spec.get(group, [])] for group in _GROUPS]
    return hashlib.sha256(json.dumps(containers, sort_keys=True, default=str).encode()).hexdigest()


def _what_runs(container: Json) -> Json:
    """Without what the API server fills in."""
    mounts = [each for each in container.get("volumeMounts", []) if each["mountPath"] != TOKEN_MOUNT]
    fields = {key: container.get(key) for key in ("name", "image", "command", "args", "workingDir", "envFrom")}
    return without_empty(
        {
            **fields,
            "env": [[each["name"], each.get("value") or "", _source(each)] for each in container.get("env", [])],
            "mounts": [[each["mountPath"], each.get("subPath")] for each in mounts],
        }
    )


def _source(variable: Json) -> Json:
    return {
        kind: [reference.get(key) for key in ("name", "key", "fieldPath")]
        for kind, reference in variable.get("valueFrom", {}).items()
    }
