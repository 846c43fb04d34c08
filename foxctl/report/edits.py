"""What differs between two stack files, setting by setting, with the defaults filled in.

Both are read by the running code, so this asks nothing of an older commit.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from components.backup.settings import BACKUP_PASSWORD, OffSiteBackupSettings
from components.schema import descriptions
from components.stack import Settings
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.objects.manifest import Json, map_at
from foxcore.project import PROJECT
from foxcore.rules.finding import listing
from foxcore.settings.bag import read_stack_file, settings_in
from foxcore.settings.base import Model
from foxctl.report.change import FieldChange
from foxctl.report.fields import described, joined
from foxctl.words import code

_NOUNS = {"pools": "pool", "volumes": "volume", "minio.buckets": "bucket", "runners": "runner", "charts": "chart"}
_HELM_VALUES = {"values", "extraValues"}


@dataclass(frozen=True)
class StackFile:
    written: Json
    settings: Settings | None
    """None if the running code does not accept them."""
    secrets: Json = field(repr=False)
    """Their ciphertexts."""
    foreign: Json = field(repr=False)
    """What Pulumi and its providers read."""

    @classmethod
    def read(cls, path: Path) -> Self:
        bag, content = read_stack_file(path), read_yaml(path, PULUMI)[0].data
        written, settings = settings_in(bag), None
        with suppress(ValidationError):
            settings = Settings.model_validate(written, by_name=False)
        config = {key.removeprefix(f"{PROJECT}:"): value for key, value in map_at(content, "config").items()}
        secrets = {key: value for key, value in config.items() if {key, f"{PROJECT}:{key}"} & bag.secret_keys}
        foreign = {key: value for key, value in config.items() if ":" in key and key not in secrets}
        return cls(written, settings, secrets, foreign | {key: content[key] for key in content if key != "config"})


@dataclass(frozen=True)
class Edit:
    """Holds only what may be shown."""

    setting: FieldChange
    meaning: str = ""
    """The setting's entry in the manual."""
    noun: str = ""
    """What a whole entry that comes or goes is, such as "pool", or "secret"."""
    name: str = ""
    content: tuple[FieldChange, ...] = ()
    """The settings of such an entry."""
    risk: str = ""
    """What it does to the backup, which no resource's diff tells."""

    def to_json(self) -> Json:
        return {key: getattr(self.setting, key) for key in ("path", "what", "old", "new")} | {"risk": self.risk}


def edits_between(old: StackFile, new: StackFile) -> list[Edit]:
    """Whole entries first, and secrets last."""
    before, after = (old.settings, new.settings) if old.settings and new.settings else (old.written, new.written)
    edits = sorted(_edits(before, after, (), "", (old.written, new.written)), key=lambda edit: not edit.noun)
    edits += [Edit(setting) for setting in _named(old.foreign, new.foreign)]
    edits += [Edit(setting, noun="secret", name=setting.path) for setting in _named(old.secrets, new.secrets)]
    risks = dict(_weakened(old.settings.backup, new.settings.backup)) if old.settings and new.settings else {}
    return [replace(edit, risk=risks.get(edit.setting.path, "")) for edit in edits]


def _weakened(old: OffSiteBackupSettings, new: OffSiteBackupSettings) -> Iterator[tuple[str, str]]:
    if not old.enabled:
        return
    if not new.enabled:
        yield "backup.enabled", "No bucket or volume is backed up any more."
        return
    if dropped := [code(name) for name in new.exclude if name not in old.exclude]:
        yield "backup.exclude", f"The backup no longer covers {listing(dropped, most=12)}."
    for period, count in new.keep:
        if count < getattr(old.keep, period):
            yield f"backup.keep.{period}", "The next drill deletes the snapshots that are no longer kept."
    for key in ("bucket", "folder", "endpoint"):
        yield f"backup.{key}", "Unless you copy the repository there, the backup starts with no history."
    yield BACKUP_PASSWORD, "If its value is new, the repository opens only once restic has it as a key."


def _named(old: Json, new: Json) -> list[FieldChange]:
    return [described(key, old.get(key), new.get(key), "paths") for key in new | old if old.get(key) != new.get(key)]


def _edits(old: Any, new: Any, path: tuple[str, ...], meaning: str, written: tuple[Json, Json]) -> Iterator[Edit]:
    if _plain(old) == _plain(new):
        return
    name, is_helms = reduce(joined, path, ""), not _HELM_VALUES.isdisjoint(path)
    before, after = _keys(old), _keys(new)
    if isinstance(old or new, Model) and None in (old, new):
        file = written[old is None]
        given = {"zone": file.get("zone")} | _plain(map_at(file, *path))
        content = {key: given[key] for key in _keys(old or new) or () if key in given}
        noun = _NOUNS.get(".".join(path[:-1]), "")
        settings = tuple(edit.setting for edit in _edits({}, content, (), "", written))
        yield Edit(described(name, old and {}, new and {}, "paths"), meaning, noun, path[-1], settings)
    elif before is not None and after is not None and not (is_helms and None in (old, new)):
        meanings = descriptions(type(new)) if isinstance(new, Model) else {}
        for key in after | before:
            pair = before.get(key), after.get(key)
            yield from _edits(*pair, (*path, key), meanings.get(key, ""), written)
    else:
        yield Edit(_setting(name, _plain(old), _plain(new), is_helms), meaning)


def _keys(value: Any) -> Json | None:
    if isinstance(value, Model):
        return {each.alias or name: getattr(value, name) for name, each in type(value).model_fields.items()}
    return {} if value is None else value if isinstance(value, dict) else None


def _plain(value: Any) -> Any:
    if isinstance(value, Model | dict):
        return {key: _plain(inner) for key, inner in (_keys(value) or {}).items() if inner is not None}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _setting(name: str, old: Any, new: Any, is_helms: bool) -> FieldChange:
    """A list of maps, such as the waivers, shows the items that come and go."""
    if not is_helms and any(isinstance(item, dict) for side in (old, new) if isinstance(side, list) for item in side):
        before, after = (
            "".join(f"{json.dumps(item, ensure_ascii=False)}\n" for item in side or ()) for side in (old, new)
        )
        return described(name, before or "\n", after or "\n", "values")
    return described(name, old, new, "amounts" if is_helms else "values")
