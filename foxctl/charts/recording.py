"""What a lock keeps of Helm's output: what the rules need, the same each time, and no secret."""

import hashlib
from typing import Any

from components.charts.lock import Entry
from foxcore.documents.yaml_reader import parse_yaml
from foxcore.objects.loading import manifests_in
from foxcore.objects.manifest import Json, map_at, value_at
from foxcore.objects.secret_words import hidden

_LONGEST_TEXT = 4000
_RANDOM = ("caBundle",)
"""Charts make certificates as they render."""


def recorded(output: str, entry: Entry) -> list[Json]:
    documents = parse_yaml(output, f"What Helm made of {entry.name}", last_key_wins=True)
    # A chart may have an object twice, once as a hook.
    once = {
        str([each.data.get("apiVersion"), each.data.get("kind"), _address(each.data)]): each
        for each in documents
        if isinstance(each.data, dict)
    }
    return [_kept(manifest.body) for manifest in manifests_in(once.values(), entry.namespace)]


def _address(body: Json) -> list[Any]:
    return [value_at(body, "metadata", key) for key in ("namespace", "name", "generateName")]


def _kept(body: Json) -> Json:
    if body["kind"] == "CustomResourceDefinition":
        return body | {"spec": _without_descriptions(body.get("spec"))}
    if body["kind"] == "Secret":
        keys = {key: "" for section in ("data", "stringData") for key in map_at(body, section)}
        body = {key: value for key, value in body.items() if key != "data"} | {"stringData": keys}
    kept: Json = hidden(_steady(body))
    return kept


def _steady(value: Any) -> Any:
    if isinstance(value, list):
        return [_steady(item) for item in value]
    if isinstance(value, dict):
        # A checksum of a Secret changes with each password that the chart makes up.
        return {
            key: _steady(inner)
            for key, inner in value.items()
            if key not in _RANDOM and not key.startswith("checksum/")
        }
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"sha256{hashlib.sha256(value.encode()).hexdigest()}00"  # Of a length that is valid base64.
    return value


def _without_descriptions(schema: Any) -> Any:
    """They are most of a definition. A field that is named `description` holds a map, and stays."""
    if isinstance(schema, list):
        return [_without_descriptions(item) for item in schema]
    if isinstance(schema, dict):
        return {
            key: _without_descriptions(inner)
            for key, inner in schema.items()
            if key != "description" or not isinstance(inner, str)
        }
    return schema
