"""The first release's `Platform` had a field for each bundle. Programs may still pass them."""

from collections.abc import Iterable
from dataclasses import fields, replace
from importlib import import_module
from typing import Any

from components.runners.spec import RunnersConcept
from foxcore.parts.bundle import Bundle, Part

_BUNDLES = (
    "namespace",
    "registry",
    "team_prerequisites",
    "storage",
    "minio",
    "runners",
    "argo",
    "workflows",
    "team_workloads",
)
_FIELDS = ("settings", "site", "cluster", *_BUNDLES, "team_values")


class TakesBundles(type):
    """Turns those arguments into `parts`."""

    def __call__(cls, *args: Any, **given: Any) -> Any:
        given |= dict(zip(_FIELDS, args, strict=False))
        if bundles := {name.replace("_", "-"): given.pop(name) for name in _BUNDLES if name in given}:
            if "parts" not in given:
                given = _fields_added_since(given) | given
            given["parts"] = _holding(given["parts"], bundles)
        return super().__call__(**given)


def _fields_added_since(given: dict[str, Any]) -> dict[str, Any]:
    describe = import_module("components.platform").describe  # That module imports this one.
    described = describe(given["settings"], Bundle(), given["site"].stack_file)
    return {each.name: getattr(described, each.name) for each in fields(described)}


def _holding(old: Iterable[Part], bundles: dict[str, Any]) -> tuple[Part, ...]:
    parts, runner = {part.name: part for part in old}, RunnersConcept.component
    if "registry" in bundles:
        bundles["registry"] = bundles["registry"].pull_secret if bundles["registry"] else Bundle()
    if (runners := bundles.pop("runners", None)) is not None:
        bundles |= {f"runner-{name}": bundle for name, bundle in runners.items()}
        parts = {name: part for name, part in parts.items() if part.type != runner or name in bundles}
    for name, bundle in bundles.items():
        part = parts.get(name) or Part(name=name, type=runner)
        parts[name] = replace(part, manifests=bundle.manifests, releases=bundle.releases)
    return tuple(parts.values())
