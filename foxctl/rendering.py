"""The platform's manifests and Helm values as YAML, with no secret in them."""

from typing import Any

from components.platform import Platform
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json, Manifest, SecretRef, map_at
from foxcore.objects.secret_words import HIDDEN, hidden
from foxcore.rules.survey import Survey
from foxcore.rules.verdict import Verdict
from foxctl.yaml_writer import dump_yaml


def render_platform(platform: Platform, name: str | None = None) -> str:
    secrets = Verdict.of(Survey(platform)).secrets
    if name is None:
        return "".join(_document(manifest, secrets) for manifest in platform.manifests)
    wanted = name.casefold()
    documents = [
        _document(manifest, secrets)
        for manifest in platform.manifests
        if wanted in (manifest.name, manifest.body["metadata"].get("name"), str(manifest).casefold())
    ]
    documents += [
        f"---\n# The values of the Helm release {release.name}\n{_as_yaml(release.values, secrets)}"
        for release in platform.releases
        if wanted in (release.name, f"release/{release.name}")
    ]
    if not documents and (files := _files_named(name, platform)):
        if len(files) > 1:
            raise InputError(f"{len(files)} ConfigMaps hold a file {name!r}. Name one: {', '.join(files)}")
        [text] = files.values()
        return str(hidden(text, secrets, name))
    if not documents:
        names = {manifest.name for manifest in platform.manifests} | {release.name for release in platform.releases}
        raise InputError(f"The stack has nothing named {name!r}. {suggest(name, names)}")
    return "".join(documents)


def _files_named(name: str, platform: Platform) -> dict[str, str]:
    config_maps = {str(each): map_at(each.body, "data") for each in platform.manifests if each.kind == "ConfigMap"}
    return {holder: data[name] for holder, data in config_maps.items() if isinstance(data.get(name), str)}


def _document(manifest: Manifest, secrets: set[str]) -> str:
    if manifest.kind != "Secret":
        return f"---\n{_as_yaml(manifest.body, secrets)}"
    # Applied, or copied into manifests/, a Secret with placeholders or with no values would replace the real one.
    keys = sorted(key for field in ("data", "stringData") for key in manifest.body.get(field) or ())
    return f"# The Secret {manifest.name!a} is left out. Its keys: {keys!a}\n"


def _as_yaml(data: Json, secrets: set[str]) -> str:
    written = _without_secrets(data)
    shown = hidden(written, secrets)
    warning = "" if shown == written else f"# {HIDDEN} stands for a value that is left out. Do not apply this.\n"
    return warning + dump_yaml(shown)


def _without_secrets(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_secrets(item) for key, item in data.items() if not isinstance(item, SecretRef)}
    if isinstance(data, list | tuple):
        return [_without_secrets(item) for item in data if not isinstance(item, SecretRef)]
    return data
