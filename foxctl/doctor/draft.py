"""The stack as it will be once the steps printed so far have been run, and the commands that edit it."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any

from components.platform import Platform, describe
from foxcore.documents.origin import KeyPath
from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxcore.parts.bundle import Bundle
from foxcore.project import Project
from foxcore.rules.check import check
from foxcore.rules.finding import Finding as RuleFinding
from foxctl.charts.drafts import entries_of, with_current_locks
from foxctl.shell import command
from foxctl.stack_data import validated

Changes = Mapping[tuple[Any, ...], Any]
"""New values by their path in the settings. None removes a key."""
_PULUMI_WOULD_RETYPE = re.compile(r"true|false|[-+]?[\d.]+|", re.IGNORECASE)


class Draft:
    def __init__(self, project: Project, settings: Json, team: Bundle) -> None:
        self.settings = settings
        self.has_run_up = False
        self._team = team
        self._project = project
        self._flags = [f"--stack={project.stack}"]
        if project.stack_file != project.root / f"Pulumi.{project.stack}.yaml":
            self._flags.append(f"--config-file={project.stack_file}")

    def describe(self, changes: Changes | None = None, deleted: Collection[str] = ()) -> Platform:
        """`deleted` names files of manifests/. Raises InputError if the changes would make the settings invalid."""
        config = validated(_changed(self.settings, changes or {}), self._project.stack)
        with with_current_locks(config, self._project) as project:
            return describe(config.settings, self._without(deleted), config.origin, project=project)

    def new_errors(self, changes: Changes, deleted: Collection[str] = ()) -> list[RuleFinding]:
        """The errors for which `pulumi up` would refuse the changes."""
        before = {(each.rule, each.object, each.subject) for each in check(self.describe())}
        after = check(self.describe(changes, deleted))
        return [each for each in after if each.is_error and (each.rule, each.object, each.subject) not in before]

    def appending(self, key: str, items: Sequence[Any]) -> Changes:
        return {(key, index): item for index, item in enumerate(items, len(self.settings.get(key, [])))}

    def edit(self, changes: Changes) -> list[str]:
        """Makes the changes here, and returns the commands that make them in the stack file."""
        removed = [_path(path) for path, value in changes.items() if value is None and _has(self.settings, path)]
        leaves = [leaf for path, value in changes.items() if value is not None for leaf in _leaves(path, value)]
        texts = [
            (path, value) for path, value in leaves if isinstance(value, str) and _PULUMI_WOULD_RETYPE.fullmatch(value)
        ]
        plain = [f"--plaintext={path}={_spelt(value)}" for path, value in leaves if (path, value) not in texts]
        before = self._chart_values()
        self.settings = _changed(self.settings, changes)
        stale = [name for name, values in self._chart_values().items() if values != before.get(name)]
        return [
            *([self.pulumi("config", "set-all", "--path", *plain)] if plain else []),
            *(self.pulumi("config", "set", "--path", "--type=string", *text) for text in texts),
            *([self.pulumi("config", "rm-all", "--path", *removed)] if removed else []),
            *([command("foxctl", "charts", "lock", *self._foxctl_flags, *stale)] if stale else []),
        ]

    def deploy(self, changes: Changes | None = None) -> list[str]:
        self.has_run_up = True
        return [*self.edit(changes or {}), self.pulumi("up")]

    def delete_files(self, files: Collection[str]) -> list[str]:
        self._team = self._without(files)
        return [command("rm", *sorted(files))] if files else []

    def doctor(self, *words: str) -> str:
        return command("foxctl", "doctor", *self._foxctl_flags, *words)

    def pulumi(self, verb: str, *words: str) -> str:
        if verb == "config":
            return command("pulumi", verb, words[0], *self._flags, *words[1:])
        return command("pulumi", verb, *self._flags[: 1 if verb == "cancel" else None], *words)

    @property
    def _foxctl_flags(self) -> list[str]:
        return [flag.replace("--config-file", "--config") for flag in self._flags]

    def _chart_values(self) -> dict[str, Json]:
        with suppress(InputError):  # Settings that are invalid are for `up` to refuse.
            if self.settings.get("charts"):
                entries = entries_of(validated(self.settings, self._project.stack), self._project)
                return {each.name: each.settings.values for each in entries}
        return {}

    def _without(self, files: Collection[str]) -> Bundle:
        kept = tuple(manifest for manifest in self._team.manifests if manifest.origin.file not in files)
        return replace(self._team, manifests=kept)


def refusal(error: RuleFinding) -> str:
    place = "" if error.location.file.startswith("Pulumi.") else f"{error.location}: "
    return f"The preview would refuse it: {place}[{error.rule}] {error.message}"


def _changed(settings: Json, changes: Changes) -> Json:
    settings = deepcopy(settings)
    for path, value in changes.items():
        if value is None and not _has(settings, path):
            continue
        parent: Any = settings
        for key, inner in pairwise(path):
            parent = (
                parent[key] if isinstance(key, int) else parent.setdefault(key, [] if isinstance(inner, int) else {})
            )
        if value is None:
            del parent[path[-1]]
        elif isinstance(parent, list) and path[-1] == len(parent):
            parent.append(value)
        else:
            parent[path[-1]] = value
    return settings


def _has(settings: Json, path: KeyPath) -> bool:
    try:
        reduce(lambda parent, key: parent[key], path, settings)  # type: ignore[index]
    except LookupError:
        return False
    return True


def _leaves(path: KeyPath, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves((*path, key), inner)
    else:
        yield _path(path), value


def _path(path: KeyPath) -> str:
    parts = [f".{key}" if re.fullmatch(r"[A-Za-z][\w-]*", str(key)) else f"[{json.dumps(key)}]" for key in path]
    return "".join(parts).removeprefix(".")


def _spelt(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
