"""From a bag of strings to Settings, or to one error that lists every mistake."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from components.catalog.node_types import canonical, catalog
from components.errors import nearest
from components.kube.manifest import map_at
from components.kube.origin import Origin
from components.project import PROJECT
from components.settings.bag import ConfigBag
from components.settings.base import Declared
from components.settings.conflicts import conflicts
from components.settings.minio import STANDARD_BUCKETS
from components.settings.mistakes import Mistake, SettingsError, explain
from components.settings.secrets import secret_keys, set_secret_command
from components.settings.stack import Settings


@dataclass(frozen=True)
class StackConfig:
    settings: Settings
    origin: Origin
    secrets: dict[str, str] = field(repr=False)


def parse(bag: ConfigBag, stack: str) -> StackConfig:
    prefix = f"{PROJECT}:"
    own = {key.removeprefix(prefix): text for key, text in bag.values.items() if key.startswith(prefix) and text}
    encrypted = {key for key in own if prefix + key in bag.secret_keys}
    raw = {key: decoded(text) for key, text in own.items()}
    allowed_secrets = secret_keys(map_at(raw, "runners"))
    secrets = {key: own[key] for key in allowed_secrets & own.keys()}

    mistakes = [*_misspelt_prefixes(bag), *_no_always_on_pool(raw)]
    mistakes += [
        Mistake((key,), f"This secret is in clear. Replace it: {set_secret_command(stack, key)}")
        for key in secrets.keys() - encrypted
    ]
    known = {field.alias for field in Settings.model_fields.values()}
    if hidden := encrypted & known:
        # Stop here: other messages quote values, and these were decrypted.
        problem = "A `secure:` value here makes the whole setting secret. Secrets are top-level keys of their own."
        raise SettingsError([*mistakes, *(Mistake((key,), problem) for key in hidden)], bag.origin)

    plain = {key: value for key, value in raw.items() if key not in secrets}
    try:
        settings = Settings.model_validate(plain, context=_declared(raw))
    except ValidationError as error:
        raise SettingsError([*mistakes, *explain(error, Settings, allowed_secrets)], bag.origin) from None
    if mistakes := mistakes or list(conflicts(settings)):
        raise SettingsError(mistakes, bag.origin)
    return StackConfig(settings, bag.origin, secrets)


def decoded(text: str) -> Any:
    """Maps and lists arrive as JSON, in any order. Every other top-level setting is text."""
    if text[0] in "{[":
        try:
            return json.loads(text, object_pairs_hook=lambda pairs: dict(sorted(pairs, key=lambda pair: pair[0])))
        except (ValueError, RecursionError):
            pass
    return text


def _declared(raw: dict[str, Any]) -> Declared:
    offered = {name: set(node_type.hourly_eur) for name, node_type in catalog().node_types.items()}
    for name, facts in map_at(raw, "nodeTypes").items():
        offered.setdefault(canonical(name), set()).update(map_at(facts, "hourlyEur"))
    zone = raw.get("zone")
    pools = map_at(raw, "pools")
    return Declared(
        names={
            "pool": pools,
            "volume": map_at(raw, "volumes"),
            "bucket": {*STANDARD_BUCKETS, *map_at(raw, "minio", "buckets")},
        },
        zone=zone if isinstance(zone, str) and any(zone in zones for zones in offered.values()) else None,
        node_type_zones=offered,
        # A missing or misspelt `pools` is one mistake, not one for each reference to a pool.
        switched_off=not pools,
    )


def _misspelt_prefixes(bag: ConfigBag) -> Iterator[Mistake]:
    for key in bag.values:
        prefix, _, name = key.partition(":")
        if prefix != PROJECT and nearest(prefix, [PROJECT]):
            yield Mistake((key,), f"Nothing reads this key. Did you mean '{PROJECT}:{name}'?")


def _no_always_on_pool(raw: dict[str, Any]) -> Iterator[Mistake]:
    pools = raw.get("pools")
    if isinstance(pools, dict) and all(map_at(pool).get("min") == 0 for pool in pools.values()):
        yield Mistake(("pools",), "No pool is always on. Kapsule needs one: give a pool a min of 1 or more.")
