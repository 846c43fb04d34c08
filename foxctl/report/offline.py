"""Works out from two offline previews what the engine would do to get from one to the other."""

from copy import deepcopy
from functools import cache
from typing import Any

from foxcore.objects.manifest import Json
from foxctl.replacement import HELM_RELEASE, replacing_fields
from foxctl.report.change import Change, Op, ResourceState, type_of
from foxctl.report.fields import Shown, differences, field_changes

_NEW_ID = "[that of its replacement]"
_PROVIDER = "pulumi:providers:kubernetes"


def compare(base: list[Json], head: list[Json]) -> list[Change]:
    before, after = ({resource["urn"]: resource for resource in side} for side in (base, head))
    for urn, resource in after.items():
        earlier = [alias for alias in resource.get("aliases", ()) if alias in before and alias not in after]
        if earlier and urn not in before:
            before[urn] = before.pop(earlier[0])

    def is_new(urn: str | None) -> bool:
        change = change_of(urn) if urn in after else None
        return change is not None and change.op in ("create", "replace")

    @cache
    def change_of(urn: str) -> Change | None:
        old, new = before.get(urn), after.get(urn)
        if new is None:
            return Change(urn, "delete", _state(before[urn]))
        if old is None:
            return Change(urn, "import" if new["importId"] else "create", None, _state(new))

        inputs = deepcopy(new["inputs"])
        inputs |= {key: _NEW_ID for key, sources in new["takesFrom"].items() if any(map(is_new, sources))}
        for path in new["ignoreChanges"]:
            _keep_old(old["inputs"], inputs, path.split("."))
        fields = field_changes(old["inputs"], inputs, _shown(urn))

        reasons = _replacing(old, new, inputs, after.get(new["provider"]))
        if is_new(new["provider"]):
            reasons.append("provider")
        if not (reasons or fields or old["protect"] != new["protect"]):
            return None
        op: Op = "replace" if reasons else "update" if fields else "same"
        return Change(urn, op, _state(old), _state(new), fields, tuple(reasons))

    return [change for urn in sorted(before | after) if (change := change_of(urn))]


def _state(resource: Json) -> ResourceState:
    return ResourceState(resource["inputs"], resource["protect"], bool(resource["importId"]))


def _shown(urn: str) -> Shown:
    return "release" if type_of(urn) == HELM_RELEASE else "values"


def _replacing(old: Json, new: Json, inputs: Json, provider: Json | None) -> list[str]:
    if new["type"] == _PROVIDER:
        return ["clusterIdentifier"] if inputs.get("clusterIdentifier") == _NEW_ID else []
    switch = "enableSecretMutable" if new["type"].endswith(":Secret") else "enableConfigMapMutable"
    mutable = provider is not None and provider["inputs"].get(switch) == "true"
    reasons = replacing_fields(new["type"], old["inputs"], inputs, mutable_content=mutable)
    changed = [f"{path}." for path, _, _ in differences(old["inputs"], inputs)]
    reasons += [
        watched
        for watched in new["replaceOnChanges"]
        if any(watched == "*" or path.startswith((f"{watched}.", f"{watched}[")) for path in changed)
    ]
    if new["importId"] and old["importId"] not in (None, new["importId"]):
        reasons.append("importId")
    return reasons


def _keep_old(old: Any, new: Any, path: list[str]) -> None:
    if not isinstance(old, dict) or not isinstance(new, dict):
        return
    key, *rest = path
    if rest:
        _keep_old(old.get(key), new.get(key), rest)
    elif key in old:
        new[key] = old[key]
    else:
        new.pop(key, None)
