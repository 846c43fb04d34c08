"""The sandbox's copy of a stack file: the user's settings, with the sandbox's secrets and stand-in charts.

The copy is edited as a tree of YAML nodes, so each of the user's values reaches Pulumi spelt as they wrote it.
"""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from components.backup.settings import ACCESS_KEY, BACKUP_PASSWORD, SECRET_KEY
from components.minio.settings import MINIO_PASSWORD
from components.runners.settings import runner_token
from components.workflows.shared.settings import GIT_KEY
from foxcore.documents.text_file import TextFile
from foxcore.documents.yaml_reader import parse_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.objects.manifest import Json, map_at
from foxcore.project import PROJECT, Project

CHARTS = Path(__file__).parent.with_name("charts")


class _Verbatim(yaml.resolver.BaseResolver):
    """Gives every unquoted scalar one tag, so that PyYAML never acts on its own idea of what the scalar means."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return "?" if kind is yaml.ScalarNode and implicit[0] else super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]


class _Loader(_Verbatim, yaml.CBaseLoader):
    pass


class _Dumper(_Verbatim, yaml.BaseDumper):
    def emit(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.CollectionStartEvent):
            event.flow_style = False  # Between brackets, PyYAML would quote a value such as 8:30.
        super().emit(event)


class StackCopy:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        file = TextFile.read(project.stack_file)
        documents = parse_yaml(file.text, file.name, PULUMI)
        self._config = map_at(documents[0].data, "config") if documents else {}
        self._text = file.text

    def secret_keys(self, chosen: Collection[str], required: Collection[str] = ()) -> list[str]:
        """The secrets that the stack needs or holds, and the optional ones among `chosen`, with their namespace."""
        tokens = [runner_token(name) for name, runner in self._runners().items() if runner.get("enabled") is not False]
        ours = [MINIO_PASSWORD, *tokens, *required, *([GIT_KEY] if qualified(GIT_KEY) in chosen else [])]
        if (backup := map_at(self._config, self._spelling(qualified("backup")))).get("enabled"):
            ours += [BACKUP_PASSWORD, *([ACCESS_KEY, SECRET_KEY] if backup.get("endpoint") else [])]
        in_file = {qualified(key): "secure" in map_at(value) for key, value in self._config.items()}
        return [key for key, is_secret in (dict.fromkeys(map(qualified, ours), True) | in_file).items() if is_secret]

    def text(self, salt: str, ciphertexts: Mapping[str, str]) -> str:
        """The user's salt and secrets provider stay behind: nothing that they encrypted can be read here."""
        root = _node({"encryptionsalt": salt, "config": {}})
        if self._config:
            original = next(
                each for each in yaml.compose_all(self._text, _Loader) if isinstance(each, yaml.MappingNode)
            )
            _set(root, ["config"], _child(original, "config"))
        for key, ciphertext in ciphertexts.items():
            _set(root, ["config", self._spelling(key)], _node({"secure": ciphertext}))
        for path, chart in self._charts():
            _set(root, ["config", *path, "chart"], _node(chart))
        return yaml.serialize(root, Dumper=_Dumper, allow_unicode=True, width=float("inf"))

    def _charts(self) -> Iterator[tuple[list[str], Json]]:
        runners, argo = self._spelling(qualified("runners")), self._spelling(qualified("argo"))
        releases = [([runners, name], "gitlab-runner", runner) for name, runner in self._runners().items()]
        for path, stand_in, settings in [*releases, ([argo], "argo-workflows", map_at(self._config, argo))]:
            chart = map_at(settings, "chart")
            given = chart.get("path")
            if isinstance(given, str) and not given.startswith("oci://"):
                yield path, {**chart, "path": str(self._root / given)}
            else:
                yield path, {"path": str(CHARTS / stand_in)}

    def _runners(self) -> dict[str, Json]:
        runners = map_at(self._config, self._spelling(qualified("runners")))
        return {name: map_at(runner) for name, runner in runners.items()}

    def _spelling(self, key: str) -> str:
        """A stack file may leave the project's name off its keys."""
        return next((written for written in self._config if qualified(written) == key), key)


def qualified(key: str) -> str:
    return key if ":" in key else f"{PROJECT}:{key}"


def _node(value: Json | str) -> yaml.Node:
    return yaml.representer.SafeRepresenter().represent_data(value)


def _child(mapping: yaml.Node, key: str) -> Any:
    """Follows merge keys, as Pulumi does."""
    entries = {name.value: value for name, value in mapping.value if isinstance(name, yaml.ScalarNode)}
    if key in entries or "<<" not in entries:
        return entries.get(key)
    sources = entries["<<"].value if isinstance(entries["<<"], yaml.SequenceNode) else [entries["<<"]]
    return next(filter(None, (_child(source, key) for source in sources)), None)


def _set(mapping: yaml.Node, path: list[str], value: yaml.Node) -> None:
    """Copies the maps on the way, since an alias elsewhere may share them."""
    key, *rest = path
    if rest:
        inner = _child(mapping, key)
        if inner is None or inner.value in ("", "~", "null"):
            inner = _node({})
        if not isinstance(inner, yaml.MappingNode):
            return
        inner = yaml.MappingNode(inner.tag, list(inner.value))
        _set(inner, rest, value)
        value = inner
    others = [(name, item) for name, item in mapping.value if name.value != key]
    mapping.value = [*others, (_node(key), value)]
