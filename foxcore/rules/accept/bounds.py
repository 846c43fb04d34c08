"""The limits that a CustomResourceDefinition can set on a value. Its CEL rules and its alternatives are not read."""

import json
import re
from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.objects.go_pattern import compile_go_pattern
from foxcore.objects.manifest import Json
from foxcore.pods.workload import Fault
from foxcore.rules.accept.formats import must, one_of

_SIZES: dict[type, tuple[str, str]] = {
    str: ("Length", "characters"),
    list: ("Items", "items"),
    dict: ("Properties", "keys"),
}


def out_of_bounds(field: Field, schema: Json) -> Iterator[Fault]:
    value = field.value
    if (choices := schema.get("enum")) and field.plain() not in choices:
        if isinstance(value, str):
            yield from one_of(*map(str, choices)).filled(field)
        else:
            yield must(field, f"be one of {json.dumps(choices)}")
    if type(value) in (int, float):
        for key, sign, word in (("minimum", 1, "above"), ("maximum", -1, "below")):
            is_exclusive = schema.get(f"exclusive{key.title()}")
            if key in schema and (sign * value < sign * schema[key] or (is_exclusive and value == schema[key])):
                yield must(field, f"be {word} {schema[key]}" if is_exclusive else f"be {schema[key]} or {word}")
    if type(value) in _SIZES:
        key, unit = _SIZES[type(value)]
        # Defaults may add keys to a map.
        if len(value) < schema.get(f"min{key}", 0) and not schema.get("properties"):
            yield must(field, f"have at least {schema[f'min{key}']} {unit}")
        if len(value) > schema.get(f"max{key}", len(value)):
            yield must(field, f"have at most {schema[f'max{key}']} {unit}")
    if isinstance(value, str) and "pattern" in schema and _misses(schema["pattern"], value):
        yield must(field, f"match {schema['pattern']}")
    if schema.get("x-kubernetes-list-type") in ("set", "map"):
        yield from _repeated(field, schema.get("x-kubernetes-list-map-keys"))


def _misses(pattern: str, text: str) -> bool:
    try:
        return not compile_go_pattern(pattern).search(text)
    except re.error:
        return False


def _repeated(items: Field, keys: list[str] | None) -> Iterator[Fault]:
    seen = set()
    for item in items:
        identity = json.dumps((item.only(*keys) if keys else item).plain(), sort_keys=True, default=str)
        if identity in seen:
            yield must(item, f"differ from the others in {', '.join(keys)}" if keys else "differ from the others")
        seen.add(identity)
