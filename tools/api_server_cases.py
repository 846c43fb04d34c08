"""Seeded cases for the API server's oracle: a valid object with one or two slips of the kind that people make."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import yaml

from foxcore.objects.manifest import Json
from foxcore.objects.schemas import schemas_for

_SCHEMAS = schemas_for("1.34")
"""Fixed, so that a seed always gives the same case."""
_NOT_WRITTEN = {"status", "creationTimestamp", "generation", "managedFields", "resourceVersion", "namespace"}
"""The stack drops what the cluster sets before it deploys an object, and the oracle has one namespace."""
_TEXTS = (
    *("", "other", "Upper", "snake_case", "dotted.name", "with space", "a/b", "-lead", "trail-", "9lives", "x" * 64),
    *("/absolute", "../up", "8080", "0", "150%", "10%", "10GB", "1.5Gi", "-1", "500m", "1e3", "é", "a=b", "a:b"),
    *("Always", "Never", "None", "Exists", "NotIn", "Gt", "UDP", "Recreate", "OnDelete", "NodePort", "ExternalName"),
    *("ReadWriteMany", "ClusterRole", "User", "10.0.0.300", "10.2.0.0/16", "*.example.org", "Mars/Olympus"),
)
_SCHEDULES = (
    "@daily",
    "@often",
    "@every 90m",
    "0 0 3 * * *",
    "61 * * * *",
    "0 3 * * 7",
    "*/5 * ? JAN MON",
    "0 5-1 * * *",
)
_NUMBERS = (-1, 0, 1, 2, 100, 101, 644, 31000, 65536, 2**31, 1.5)
_OTHER_TYPES: tuple[Any, ...] = (None, True, 3, "text", [], {}, ["text"], {"key": "text"})
_API_VERSIONS = ("v1", "v2", "apps/v1", "batch/v1", "apps/v1beta1", "batch/v1beta1", "extensions/v1beta1", "core/v1")


@dataclass(frozen=True)
class Spot:
    """One value of an object, by the map or list that holds it."""

    holder: Any
    key: Any
    path: str
    parent: "Spot | None"

    @property
    def value(self) -> Any:
        return self.holder[self.key]


@dataclass(frozen=True)
class Case:
    body: Json
    sample: Json
    changes: tuple[str, ...]


@cache
def samples() -> list[Json]:
    return list(yaml.load_all(Path(__file__).with_name("api_server_samples.yaml").read_text(), yaml.CSafeLoader))


def make_case(seed: int) -> Case:
    """A sample is drawn in proportion to its size, so that each value is as likely to change as any other."""
    chance = Random(seed)
    [sample] = chance.choices(samples(), _sizes())
    body, changes = copy.deepcopy(sample), list[str]()
    wanted = chance.choice([1, 1, 1, 1, 2])
    while len(changes) < wanted:
        spots, before = list(_spots(body)), copy.deepcopy(body)
        spot, mutate = chance.choice(spots), chance.choice(_MUTATIONS)
        mutate(spot, spots, chance)
        if body != before:
            changes.append(f"{mutate.__name__[1:]} {spot.path}")
    return Case(body, sample, tuple(changes))


@cache
def _sizes() -> list[int]:
    return [len(list(_spots(sample))) for sample in samples()]


def _spots(value: Any, parent: Spot | None = None) -> Iterator[Spot]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (spot := Spot(value, key, f"{parent.path}.{key}" if parent else str(key), parent))
        yield from _spots(value[key], spot)


def _remove(spot: Spot, spots: list[Spot], chance: Random) -> None:
    del spot.holder[spot.key]


def _misspell(spot: Spot, spots: list[Spot], chance: Random) -> None:
    if isinstance(key := spot.key, str):
        spot.holder[chance.choice([key.lower(), key.title(), key[:-1], f"{key}s", f"{key} x"])] = spot.holder.pop(key)


def _outdent(spot: Spot, spots: list[Spot], chance: Random) -> None:
    above = spot.parent
    while above and not isinstance(above.holder, dict):
        above = above.parent
    if above and isinstance(spot.key, str):
        above.holder[spot.key] = spot.holder.pop(spot.key)


def _retype(spot: Spot, spots: list[Spot], chance: Random) -> None:
    spot.holder[spot.key] = copy.deepcopy(chance.choice([*_OTHER_TYPES, [spot.value], str(spot.value)]))


def _repeat(spot: Spot, spots: list[Spot], chance: Random) -> None:
    if isinstance(spot.holder, list):
        spot.holder.append(copy.deepcopy(spot.value))


def _rewrite(spot: Spot, spots: list[Spot], chance: Random) -> None:
    value = spot.value
    if isinstance(value, bool):
        spot.holder[spot.key] = not value
    elif isinstance(value, int):
        spot.holder[spot.key] = chance.choice(_NUMBERS)
    elif isinstance(value, str):
        special = {"schedule": _SCHEDULES, "apiVersion": _API_VERSIONS}.get(spot.key)
        neighbour = chance.choice([each.value for each in spots if isinstance(each.value, str)])
        spot.holder[spot.key] = chance.choice(special or [*_TEXTS, *[value.swapcase(), value[:-1], neighbour] * 4])


def _borrow(spot: Spot, spots: list[Spot], chance: Random) -> None:
    """Adds a key that another sample has under a key of the same name."""
    if isinstance(spot.value, dict) and (offers := _keys_under().get(_last_name(spot))):
        key, value = chance.choice(offers)
        spot.value[key] = copy.deepcopy(value)


def _add(spot: Spot, spots: list[Spot], chance: Random) -> None:
    """Adds any key that the schema has here, with a value of the right type, so that rare keys are tried too."""
    root = spots[0].holder
    name = _SCHEMAS.kinds.get(str(root.get("apiVersion")), {}).get(str(root.get("kind")))
    if name and isinstance(spot.value, dict) and (known := _schema_at(spot, {"$ref": name}).get("properties")):
        key = chance.choice(sorted(known.keys() - _NOT_WRITTEN))
        spot.value[key] = _invented(known[key], chance)


def _schema_at(spot: Spot | None, root: Json) -> Json:
    if spot is None:
        return _resolved(root)
    above = _schema_at(spot.parent, root)
    return _resolved(above.get("items") or above.get("properties", {}).get(spot.key, {}))


def _resolved(schema: Json) -> Json:
    return _SCHEMAS[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _invented(schema: Json, chance: Random) -> Any:
    schema = _resolved(schema)
    sort = schema.get("type", "string")
    match sort[0] if isinstance(sort, list) else sort:
        case "object":
            known = schema.get("properties", {})
            return {key: _invented(known[key], chance) for key in schema.get("required", ())}
        case "array":
            return [_invented(schema["items"], chance)]
        case "boolean":
            return chance.random() < 0.5
        case "integer":
            return chance.choice(_NUMBERS)
    return chance.choice(["other", chance.choice(_TEXTS)])


@cache
def _keys_under() -> dict[str, list[tuple[str, Any]]]:
    found: dict[str, list[tuple[str, Any]]] = {}
    for spot in (spot for sample in samples() for spot in _spots(sample) if isinstance(spot.value, dict)):
        found.setdefault(_last_name(spot), []).extend(spot.value.items())
    return found


def _last_name(spot: Spot) -> str:
    """A pod's spec is told apart from other specs."""
    if "containers" in spot.value:
        return "pod"
    return str(spot.parent.key if spot.parent and isinstance(spot.key, int) else spot.key)


_MUTATIONS: tuple[Callable[[Spot, list[Spot], Random], None], ...] = (
    *(_remove, _remove, _misspell, _outdent, _retype, _repeat, _repeat, _borrow, _borrow, _add, _add, _add, _add),
    *[_rewrite] * 7,
)
