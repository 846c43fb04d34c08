"""Kubernetes' published schemas, read from the files of the kubernetes-validate package.

The package itself is never imported: it would bring in jsonschema, which is slow to load and knows no line numbers.
"""

import json
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from foxcore.objects.manifest import Json

_FOLDER = "v1.{}.0-local"


class Schemas:
    """Those of one minor version. Nothing is read until a definition is asked for."""

    def __init__(self, minor: int, *, is_exact: bool) -> None:
        self.version = f"1.{minor}"
        self.is_exact = is_exact
        """False if they stand in for a version that has none."""
        self._file = _root() / _FOLDER.format(minor) / "_definitions.json"

    def __getitem__(self, name: str) -> Json:
        """By full name, such as io.k8s.api.core.v1.Container."""
        return self._definitions[name]

    @cached_property
    def kinds(self) -> dict[str, dict[str, str]]:
        """By API version and then kind, the name of each definition."""
        kinds: dict[str, dict[str, str]] = {}
        for name, definition in self._definitions.items():
            if "metadata" in definition.get("properties", ()):
                for each in definition.get("x-kubernetes-group-version-kind", ()):
                    kinds.setdefault(f"{each['group']}/{each['version']}".lstrip("/"), {})[each["kind"]] = name
        return kinds

    @cached_property
    def groups(self) -> set[str]:
        return {api_version.rpartition("/")[0] for api_version in self.kinds}

    def versions_of(self, kind: str) -> list[str]:
        """The API versions that have this kind, the newest stable one first."""
        having = sorted((api_version for api_version, kinds in self.kinds.items() if kind in kinds), reverse=True)
        return sorted(having, key=is_prerelease)

    @cached_property
    def _definitions(self) -> dict[str, Json]:
        definitions: dict[str, Json] = json.loads(self._file.read_bytes())["$defs"]
        return definitions


@cache
def schemas_for(version: str | None = None) -> Schemas:
    """Those of the nearest version that has any. By default, the newest."""
    known = [int(folder.name.split(".")[1]) for folder in _root().glob(_FOLDER.format("*"))]
    wanted = int(version.split(".")[1]) if version else max(known)
    return Schemas(min(known, key=lambda minor: abs(minor - wanted)), is_exact=wanted in known)


def is_prerelease(api_version: str) -> bool:
    return any(stage in api_version.rpartition("/")[2] for stage in ("alpha", "beta"))


def _root() -> Path:
    package = find_spec("kubernetes_validate")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'kubernetes_validate'", name="kubernetes_validate")
    return Path(package.origin).with_name("kubernetes-json-schema")
