"""A stack's settings as plain data, to try a change on before anyone writes it down."""

import json
from pathlib import Path

from components.config import decoded, parse
from components.platform import Platform, describe
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Json
from foxcore.parts.bundle import Bundle
from foxcore.project import PROJECT, Project
from foxcore.settings.bag import ConfigBag, read_stack_file

_PREFIX = f"{PROJECT}:"


def read_settings(stack_file: Path) -> Json:
    """By key without the project's name, as written and not yet validated. Secrets are left out."""
    bag = read_stack_file(stack_file)
    own = {key: text for key, text in bag.values.items() if key.startswith(_PREFIX) and key not in bag.secret_keys}
    return {key.removeprefix(_PREFIX): decoded(text) for key, text in own.items() if text}


def describe_settings(settings: Json, team: Bundle, stack: str, project: Project | None = None) -> Platform:
    values = {_PREFIX + key: value if isinstance(value, str) else json.dumps(value) for key, value in settings.items()}
    config = parse(ConfigBag(values, frozenset(), Origin(f"Pulumi.{stack}.yaml")), stack)
    return describe(config.settings, team, config.origin, project=project)
