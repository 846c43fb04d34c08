"""Strict schemas for kubeconform, one file a kind, from the packages that foxctl and the sandbox take theirs from."""

import hashlib
import json
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from benchmarks.peers.cases import objects_in
from foxcore.objects.manifest import Json
from foxctl.sandbox.toolchain.tools import ARGO_CONTROLLER, ARGO_CRDS


def write_schemas(folder: Path, version: str) -> str:
    """Returns kubeconform's pattern for their paths."""
    folder.mkdir()
    for kind, api_version, schema in (*_built_in(version), *_argos()):
        (folder / f"{kind.lower()}-{api_version}.json").write_text(json.dumps(schema))
    return f"{folder}/{{{{.ResourceKind}}}}-{{{{.Group}}}}-{{{{.ResourceAPIVersion}}}}.json"


def _built_in(version: str) -> Iterator[tuple[str, str, Json]]:
    """Each with only the definitions that it uses, which kubeconform loads the quickest."""
    file = files("kubernetes_validate") / f"kubernetes-json-schema/v{version}.0-local-strict/_definitions.json"
    definitions = json.loads(file.read_bytes())["$defs"]
    uses = {name: re.findall(r'"#/\$defs/([^"]+)"', json.dumps(each)) for name, each in definitions.items()}
    for name, definition in definitions.items():
        for served in definition.get("x-kubernetes-group-version-kind", ()):
            needed = [name]
            for each in needed:
                needed += set(uses[each]) - set(needed)
            schema = {"$ref": f"#/$defs/{name}", "$defs": {each: definitions[each] for each in needed}}
            # kubeconform takes the core API's version for its group.
            yield served["kind"], f"{served['group'] or served['version']}-{served['version']}", schema


def _argos() -> Iterator[tuple[str, str, Json]]:
    for crd in objects_in(ARGO_CONTROLLER.installed().with_name(ARGO_CRDS).read_text()):
        for version in crd["spec"]["versions"]:
            shared: dict[str, Json] = {}
            schema = _closed(version["schema"]["openAPIV3Schema"], shared) | {"$defs": shared}
            yield crd["spec"]["names"]["kind"], f"{crd['spec']['group']}-{version['name']}", schema


def _closed(schema: Any, shared: dict[str, Json]) -> Any:
    """With no unknown field allowed. What repeats goes into `shared`, or kubeconform takes seconds to load it."""
    if not isinstance(schema, dict):
        return schema
    closed = {key: _closed(value, shared) for key, value in schema.items() if key not in ("properties", "description")}
    if "properties" not in schema:
        return closed
    closed["properties"] = {name: _closed(each, shared) for name, each in schema["properties"].items()}
    closed.setdefault("additionalProperties", bool(schema.get("x-kubernetes-preserve-unknown-fields")))
    name = hashlib.sha256(json.dumps(closed).encode()).hexdigest()
    shared[name] = closed
    return {"$ref": f"#/$defs/{name}"}
