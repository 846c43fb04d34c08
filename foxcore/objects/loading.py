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
from foxcore.documents.text_file import display_name
from foxcore.documents.yaml_reader import UNRENDERED_HELM, Document
from foxcore.errors import InputError, nearest
from foxcore.objects.exported import drop_server_fields
from foxcore.objects.field import Field, Source
from foxcore.objects.manifest import Json, Manifest

SUFFIXES = (".yaml", ".yml", ".json")
HELM_VALUE = re.compile(r"\{\{[^{}\n]{0,200}(?<![\w)\]])\.(?:Values|Release|Chart)\.|\{\{-?\s*include \"")
CLUSTER_WIDE_KIND = re.compile(
    r"Cluster[A-Z]\w*|Namespace|Node|PersistentVolume|CustomResourceDefinition|APIService|CSIDriver|ResourceFlavor"
    r"|(Storage|Priority|Runtime|Ingress|Gateway|Device|VolumeSnapshot|VolumeAttributes|WorkloadPriority)Class"
    r"|VolumeSnapshotContent|AdmissionCheck|(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy(Binding)?)"
)


def manifest_files(paths: Iterable[Path]) -> list[Path]:
    """Each file once. In a folder, hidden entries and files of other types are left out."""
    files: dict[Path, Path] = {}
    for path in paths:
        for file in _files_under(path, set()) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def manifests_in(documents: Iterable[Document], default_namespace: str) -> tuple[Manifest, ...]:
    objects = [each for document in documents for each in _objects_in(document)]
    custom_cluster_wide = {kind for document in objects if (kind := _cluster_wide_kind_defined_by(document.data))}
    manifests = []
    for document in objects:
        body = document.data
        drop_server_fields(body)
        group = body["apiVersion"].rpartition("/")[0]
        if CLUSTER_WIDE_KIND.fullmatch(body["kind"]) or (group, body["kind"]) in custom_cluster_wide:
            body["metadata"].pop("namespace", None)
        elif not body["metadata"].get("namespace"):
            body["metadata"]["namespace"] = default_namespace
        manifests.append(Manifest(body, document.origin, author="team"))
    return tuple(_each_once(manifests))


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, to each folder once."""
    seen.add(folder.resolve())
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError as error:
        raise InputError(f"{display_name(folder)}: {error.strerror}.") from None
    for entry in entries:
        if entry.is_dir():
            yield from _files_under(entry, seen) if entry.resolve() not in seen else ()
        elif entry.is_symlink() and not entry.exists() and entry.suffix.lower() in ("", *SUFFIXES):
            raise InputError(f"{display_name(folder)}/{entry.name}: This link leads nowhere. Correct it or remove it.")
        elif entry.suffix.lower() in SUFFIXES:
            yield entry


def _objects_in(document: Document) -> Iterator[Document]:
    data, origin = document.data, document.origin
    if isinstance(data, list):
        yield from _items_of(data, origin, ())
    elif not isinstance(data, dict):
        raise InputError(f"{origin.at()}: This is not a Kubernetes object, but a single value.")
    elif str(data.get("kind")).endswith("List") and isinstance(data.get("items", ""), list | None):
        yield from _items_of(data["items"] or [], origin, ("items",))
    elif data:
        _refuse_sops(data, origin)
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
    if not isinstance(metadata, dict) or all(metadata.get(key) in (None, "") for key in ("name", "generateName")):
        raise InputError(f"{origin.at('metadata')}: This {body['kind']} has no metadata.name.")
    for key in ("name", "generateName", "namespace"):
        if not isinstance(metadata.get(key), str | None):
            raise InputError(f"{origin.at('metadata', key)}: metadata.{key} must be text. Put it in quotes.")
    for key in ("labels", "annotations"):
        if not isinstance(metadata.get(key), dict | None):
            raise InputError(f"{origin.at('metadata', key)}: metadata.{key} must be a map.")


def _refuse_helm_values(body: Json, origin: Origin) -> None:
    """A quoted Helm expression is valid YAML. Only where it cannot be meant as text is the chart surely unrendered."""
    whole = Field(body, Source("", origin))
    names = [whole["metadata"][key] for key in ("name", "generateName", "namespace")]
    images = whole["spec"].find("image") if "." not in body["apiVersion"] else ()
    for field in (*names, *images):
        if field.is_open and HELM_VALUE.search(field.text):
            raise InputError(f"{field.location}: {UNRENDERED_HELM}")


def _refuse_sops(body: Json, origin: Origin) -> None:
    if isinstance(body.get("sops"), dict) and "mac" in body["sops"] and body.get("kind") != "SopsSecret":
        raise InputError(
            f"{origin.at('sops')}: This is encrypted with SOPS, and would be deployed as ciphertext. "
            "Apply it yourself, and list the Secret under `external.secrets`."
        )


def _cluster_wide_kind_defined_by(body: Json) -> tuple[str, str] | None:
    match body["kind"], body.get("spec"):
        case "CustomResourceDefinition", {"scope": "Cluster", "names": {"kind": str(kind)}}:
            return str(body["spec"].get("group", "")), kind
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
