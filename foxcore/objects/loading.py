"""Reads the team's files into the same kind of objects that the stack generates."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from foxcore.documents.origin import KeyPath, Origin
from foxcore.documents.yaml_reader import UNRENDERED_HELM, Document
from foxcore.errors import InputError, nearest
from foxcore.objects.exported import drop_server_fields
from foxcore.objects.manifest import Json, Manifest

SUFFIXES = (".yaml", ".yml", ".json")
_HELM_VALUE = re.compile(r"\{\{[^{}\n]{0,200}(?<![\w)\]])\.(?:Values|Release|Chart)\.|\{\{-?\s*include \"")
_CLUSTER_WIDE = re.compile(
    r"Cluster[A-Z]\w*|Namespace|Node|PersistentVolume|CustomResourceDefinition|APIService|CSIDriver|ResourceFlavor"
    r"|(Storage|Priority|Runtime|Ingress|Gateway|Device|VolumeSnapshot|VolumeAttributes|WorkloadPriority)Class"
    r"|VolumeSnapshotContent|AdmissionCheck|(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy(Binding)?)"
)


def manifest_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. In a folder, hidden entries and files of other types are left out."""
    files: dict[Path, Path] = {}
    for path in paths:
        for file in _files_under(path) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def manifests_in(documents: Iterable[Document], default_namespace: str) -> tuple[Manifest, ...]:
    objects = [each for document in documents for each in _objects_in(document)]
    custom_cluster_wide = {kind for document in objects if (kind := _cluster_wide_kind_defined_by(document.data))}
    manifests = []
    for document in objects:
        body = document.data
        drop_server_fields(body)
        if _CLUSTER_WIDE.fullmatch(body["kind"]) or body["kind"] in custom_cluster_wide:
            body["metadata"].pop("namespace", None)
        elif not body["metadata"].get("namespace"):
            body["metadata"]["namespace"] = default_namespace
        manifests.append(Manifest(body, document.origin, author="team"))
    return tuple(_each_once(manifests))


def _files_under(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in SUFFIXES
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


def _objects_in(document: Document) -> Iterator[Document]:
    data, origin = document.data, document.origin
    if isinstance(data, list):
        yield from _items_of(data, origin, ())
    elif not isinstance(data, dict):
        raise InputError(f"{origin.at()}: This is not a Kubernetes object, but a single value.")
    elif str(data.get("kind")).endswith("List") and isinstance(data.get("items", ""), list | None):
        yield from _items_of(data["items"] or [], origin, ("items",))
    elif data:
        _require_identity(data, origin)
        _refuse_helm_values(data, origin)
        yield document


def _items_of(items: list[Any], origin: Origin, path: KeyPath) -> Iterator[Document]:
    lines: list[dict[KeyPath, int]] = [{} for _ in items]
    for inner, line in origin.lines.items():
        if len(inner) > len(path) and inner[: len(path)] == path:
            lines[int(inner[len(path)])][inner[len(path) + 1 :]] = line
    for item, own in zip(items, lines, strict=True):
        if item is not None:
            yield from _objects_in(Document(item, Origin(origin.file, own.get((), origin.line), own)))


def _require_identity(body: Json, origin: Origin) -> None:
    for key in ("apiVersion", "kind"):
        if not body.get(key) or not isinstance(body[key], str):
            written = nearest(key, body)
            hint = f" Is {written!r} a misspelling of it?" if written not in (None, key) else ""
            raise InputError(f"{origin.at(key)}: This is not a Kubernetes object: it has no {key}.{hint}")
    if body["kind"] == "Kustomization" and body["apiVersion"].startswith("kustomize.config"):
        raise InputError(f"{origin.at('kind')}: A Kustomization is not read. Build it first, with `kubectl kustomize`.")
    metadata = body.get("metadata")
    if not isinstance(metadata, dict) or not (metadata.get("name") or metadata.get("generateName")):
        raise InputError(f"{origin.at('metadata')}: This {body['kind']} has no metadata.name.")
    for key in ("name", "generateName", "namespace"):
        if not isinstance(metadata.get(key), str | None):
            raise InputError(f"{origin.at('metadata', key)}: metadata.{key} must be text. Put it in quotes.")
    for key in ("labels", "annotations"):
        if not isinstance(metadata.get(key), dict | None):
            raise InputError(f"{origin.at('metadata', key)}: metadata.{key} must be a map.")


def _refuse_helm_values(value: Any, origin: Origin, path: KeyPath = ()) -> None:
    """A quoted Helm expression is valid YAML. Scripts, embedded files and a chart's values may hold one on purpose."""
    if isinstance(value, str):
        if "{{" in value and "\n" not in value and _HELM_VALUE.search(value):
            raise InputError(f"{origin.at(*path)}: {UNRENDERED_HELM}")
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in ("data", "stringData", "values", "args", "command"):
                _refuse_helm_values(inner, origin, (*path, key))


def _cluster_wide_kind_defined_by(body: Json) -> str | None:
    match body:
        case {"kind": "CustomResourceDefinition", "spec": {"scope": "Cluster", "names": {"kind": str(kind)}}}:
            return kind
    return None


def _each_once(manifests: list[Manifest]) -> Iterator[Manifest]:
    counts = Counter(manifest.identity for manifest in manifests)
    seen: dict[tuple[str, str], Manifest] = {}
    for manifest in manifests:
        if counts[manifest.identity] > 1 and not manifest.body["metadata"].get("name"):
            # Objects may share a generateName. Their content tells them apart, wherever their files move.
            digest = hashlib.sha256(json.dumps(manifest.body, sort_keys=True).encode()).hexdigest()
            manifest = replace(manifest, stable_name=manifest.name + digest[:8])
        first = seen.setdefault(manifest.identity, manifest)
        if first is not manifest:
            raise InputError(f"{manifest.origin.at()}: {manifest} is defined twice: first at {first.origin.at()}.")
        yield manifest
