"""A stack's settings as plain data, to try a change on before anyone writes it down."""

import json
from pathlib import Path

from components.config import StackConfig, parse
from components.platform import Platform, describe
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Json
from foxcore.parts.bundle import Bundle
from foxcore.project import PROJECT, Project
from foxcore.settings.bag import ConfigBag, read_stack_file, settings_in

_PREFIX = f"{PROJECT}:"


def read_settings(stack_file: Path) -> Json:
    return settings_in(read_stack_file(stack_file))


def validated(settings: Json, stack: str) -> StackConfig:
    values = {_PREFIX + key: value if isinstance(value, str) else json.dumps(value) for key, value in settings.items()}
    return parse(ConfigBag(values, frozenset(), Origin(f"Pulumi.{stack}.yaml")), stack)


def describe_settings(settings: Json, team: Bundle, stack: str, project: Project | None = None) -> Platform:
    config = validated(settings, stack)
    return describe(config.settings, team, config.origin, project=project)
