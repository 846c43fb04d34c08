"""A further stack: the settings of one that exists, with names of its own and nothing that belongs to that one."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from components.loader import load_config
from components.stack import Settings
from foxcore.documents.text_file import TextFile, display_name
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, map_at
from foxcore.project import PROJECT, Project
from foxctl.stack_data import read_settings, validated
from foxctl.yaml_writer import dump_yaml

_OF_ONE_DEPLOYMENT = (
    "imports",
    "namespace.importId",
    "cluster.importId",
    "cluster.network.importId",
    "cluster.network.name",
    "pools.*.importId",
    "volumes.*.importId",
    "volumes.*.disk",
    "minio.adopted",
    "registry.importId",
    "backup.importId",
    "backup.projectId",
    "runners.*.importId",
    "argo.importId",
    "charts.*.importId",
)


@dataclass(frozen=True)
class NewStack:
    project: Project
    settings: Settings
    renamed: dict[str, str]
    left_out: list[str]


def create_stack(source: Project, name: str) -> NewStack:
    if not re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,28}[a-z0-9])?", name):
        raise InputError(f"{name!r} is not a name of at most 30 lower-case letters, digits and hyphens.")
    project = source.sibling(name)
    if project.stack_file.exists():
        raise InputError(f"{display_name(project.stack_file)} exists already. Nothing was written.")

    renamed = _own_names(load_config(source).settings, source.stack, name)
    [document] = read_yaml(source.stack_file, PULUMI)
    written = {key.removeprefix(f"{PROJECT}:"): value for key, value in document.data["config"].items()}
    settings = read_settings(source.stack_file)
    # Maps keep the order in which they were written. JSON parts the values that an alias shares.
    settings |= {key: json.loads(json.dumps(written[key])) for key in settings if isinstance(written[key], dict)}
    left_out = [key for key in written if key not in settings]
    left_out += [removed for pattern in _OF_ONE_DEPLOYMENT for removed in _remove(settings, pattern.split("."))]
    for setting, value in renamed.items():
        _set(settings, setting.split("."), value)
    try:
        checked = validated(settings, name).settings
    except InputError as error:
        raise InputError(f"The copy would not be valid. Nothing was written.\n{error}") from None

    schema = re.match(r"# yaml-language-server:.*\n", TextFile.read(source.stack_file).text)
    config = {f"{PROJECT}:{key}": value for key, value in settings.items()}
    project.stack_file.write_text((schema[0] if schema else "") + dump_yaml({"config": config}), encoding="utf-8")
    return NewStack(project, checked, renamed, left_out)


def _own_names(settings: Settings, source: str, stack: str) -> dict[str, str]:
    names = {"cluster.name": settings.cluster.name}
    if settings.registry.enabled:
        names["registry.name"] = settings.registry.name
    if (backup := settings.backup).enabled:
        names |= {"backup.folder": backup.folder} if backup.endpoint else {"backup.bucket": backup.bucket}
    if settings.minio.backup:
        names["minio.backup.bucket"] = settings.minio.backup.bucket
    return {setting: f"{name.removesuffix(f'-{source}')}-{stack}" for setting, name in names.items()}


def _remove(section: Any, path: list[str]) -> Iterator[str]:
    """Yields each setting that it removed. In `path`, `*` stands for any key."""
    first, *rest = path
    for key in [key for key in map_at(section) if first in (key, "*")]:
        if rest:
            yield from (f"{key}.{removed}" for removed in _remove(section[key], rest))
        else:
            del section[key]
            yield key


def _set(section: Json, path: list[str], value: str) -> None:
    for key in path[:-1]:
        section[key] = section.get(key) or {}
        section = section[key]
    section[path[-1]] = value
