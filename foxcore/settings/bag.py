"""A stack's configuration as the engine hands it to a program: one string for each key.

Settings are parsed from this form alone, so that foxctl and Pulumi cannot read one file in two ways.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foxcore.documents.origin import Origin
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.errors import InputError, suggest
from foxcore.project import PROJECT

STAND_IN_SECRET = "stand-in-for-a-secret"
_FILE_KEYS = ("config", "encryptionsalt", "encryptedkey", "secretsprovider", "environment")


@dataclass(frozen=True)
class ConfigBag:
    values: Mapping[str, str]
    """By full key, such as foxhunt:zone. Maps and lists are JSON."""
    secret_keys: frozenset[str]
    origin: Origin
    """Lines by the settings' own paths, such as ("pools", "gitlab", "max")."""


def read_stack_file(path: Path) -> ConfigBag:
    """Reads the file as Pulumi does. Nothing is decrypted: each secret gets a stand-in."""
    documents = read_yaml(path, PULUMI)
    if not documents:
        raise InputError(f"{path} is empty. It needs a `config:` with {PROJECT}:zone and {PROJECT}:pools.")
    if len(documents) > 1:
        raise InputError(f"{documents[1].origin.at()}: Pulumi reads only the first document. Remove the `---`.")
    content, origin = documents[0].data, documents[0].origin
    config = _config_section(content, origin)

    values, secret_keys = {}, set()
    for written, value in config.items():
        key = written if ":" in written else f"{PROJECT}:{written}"
        if key in values:
            raise InputError(f"{origin.at('config', written)}: {key} is set twice, with and without its prefix.")
        if _holds_secret(value):
            secret_keys.add(key)
        try:
            values[key] = _as_string(value)
        except ValueError:
            raise InputError(
                f"{origin.at('config', written)}: {key} holds .inf or .nan, which Pulumi refuses."
            ) from None
    return ConfigBag(values, frozenset(secret_keys), _by_setting(origin))


def settings_in(bag: ConfigBag) -> dict[str, Any]:
    """By key without the project's name, as written and not yet validated. Secrets are left out."""
    prefix = f"{PROJECT}:"
    own = {key: text for key, text in bag.values.items() if key.startswith(prefix) and key not in bag.secret_keys}
    return {key.removeprefix(prefix): decoded(text) for key, text in own.items() if text}


def decoded(text: str) -> Any:
    """Maps and lists arrive as JSON, in any order. Other top-level settings are text, or true or false."""
    if text[0] in "{[" or text in ("true", "false"):
        try:
            return json.loads(text, object_pairs_hook=lambda pairs: dict(sorted(pairs, key=lambda pair: pair[0])))
        except (ValueError, RecursionError):
            pass
    return text


def _config_section(content: Any, origin: Origin) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise InputError(f"{origin.at()}: A stack file is a map with the key `config`.")
    for key in content:
        if key not in _FILE_KEYS:
            advice = "Indent it under `config:`." if ":" in key else suggest(key, _FILE_KEYS)
            raise InputError(f"{origin.at(key)}: Pulumi ignores the top-level key {key!r}. {advice}")
    config = content.get("config") or {}
    if not isinstance(config, dict):
        raise InputError(f"{origin.at('config')}: `config` must be a map of settings.")
    return config


def _is_ciphertext(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 1 and isinstance(value.get("secure"), str)


def _holds_secret(value: Any) -> bool:
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return _is_ciphertext(value) or any(map(_holds_secret, children))


def _as_string(value: Any) -> str:
    if _is_ciphertext(value):
        return STAND_IN_SECRET
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(_with_whole_floats_as_ints(value), sort_keys=True, allow_nan=False)


def _with_whole_floats_as_ints(value: Any) -> Any:
    """Go writes 2.0 as 2."""
    match value:
        case dict():
            return {key: _with_whole_floats_as_ints(item) for key, item in value.items()}
        case list():
            return [_with_whole_floats_as_ints(item) for item in value]
        case float() if value.is_integer() and abs(value) < 1e21:
            return int(value)
    return value


def _by_setting(origin: Origin) -> Origin:
    lines = {
        (str(path[1]).removeprefix(f"{PROJECT}:"), *path[2:]): line
        for path, line in origin.lines.items()
        if len(path) > 1 and path[0] == "config"
    }
    return Origin(origin.file, origin.at("config").line, lines)
