"""Takes the secrets out of a live release's values. In doubt, a value is a secret."""

import base64
import json
import re
from collections.abc import Collection
from typing import Any

from components.charts.settings import FROM_SECRET
from components.config import set_secret_command
from foxcore.documents.origin import KeyPath
from foxcore.objects.manifest import Json, map_at
from foxctl.adoption.leaks import SecretFinder
from foxctl.live.helm import Release
from foxctl.shell import command

_PASSWORD = re.compile(r"passw(or)?d$", re.IGNORECASE)
_SHORTEST_INSIDE = 8


class SplitValues:
    """`taken` are the keys that the stack has already."""

    def __init__(self, release: Release, finder: SecretFinder, taken: Collection[str]) -> None:
        self._release, self._finder, self._taken = release, finder, taken
        objects = release.objects
        self._in_secrets = [text for each in objects if each["kind"] == "Secret" for text in _contents(each)]
        self._in_clear = json.dumps([each for each in objects if each["kind"] != "Secret"], default=str)
        self.paths: dict[str, KeyPath] = {}
        """Where each new secret of the stack is in the live values."""
        self.unquoted: list[str] = []
        """Secrets that are numbers. The stack's are text, so it would give the chart another value."""
        self.public: Json = self._without_secrets(release.values, (), "")

    def commands(self, stack: str) -> list[str]:
        """They hand each value from Helm to the stack without showing it."""
        release = self._release
        read = command("helm", "get", "values", release.name, f"--namespace={release.namespace}", "--output=json")
        return [
            f'(values=$({read}) && printf %s "$values" | {_printing(path)} | {set_secret_command(stack, key)})'
            for key, path in self.paths.items()
        ]

    def _without_secrets(self, value: Any, path: KeyPath, name: str) -> Any:
        if isinstance(value, dict):
            own = str(value.get("name", ""))
            return {
                key: self._without_secrets(inner, (*path, key), own if key == "value" else key)
                for key, inner in value.items()
            }
        if isinstance(value, list):
            return [self._without_secrets(inner, (*path, index), "") for index, inner in enumerate(value)]
        if isinstance(value, str) and value and self._is_secret(value, name):
            return {FROM_SECRET: self._new_key(path)}
        if type(value) is int and (_PASSWORD.search(name) or str(value) in self._in_secrets):
            self.unquoted.append(".".join(map(str, path)))
        return value

    def _is_secret(self, text: str, name: str) -> bool:
        in_a_secret = text in self._in_secrets or (
            len(text) >= _SHORTEST_INSIDE and any(text in each for each in self._in_secrets)
        )
        only_there = in_a_secret and json.dumps(text)[1:-1] not in self._in_clear
        return bool(only_there or _PASSWORD.search(name) or self._finder.find({name or "item": text}))

    def _new_key(self, path: KeyPath) -> str:
        first, *rest = re.findall(r"[A-Za-z0-9]+", " ".join(map(str, (self._release.name, *path))))
        stem = (first if first[0].isalpha() else f"chart{first}") + "".join(w[0].upper() + w[1:] for w in rest)
        key, number = stem, 1
        while key in self._taken or key in self.paths:
            key = f"{stem}{(number := number + 1)}"
        self.paths[key] = path
        return key


def _contents(secret: Json) -> list[str]:
    encoded = (each for each in map_at(secret, "data").values() if each)
    decoded = [base64.b64decode(each).decode(errors="replace") for each in encoded]
    return [*decoded, *map(str, map_at(secret, "stringData").values())]


def _printing(path: KeyPath) -> str:
    steps = "".join(f"[{json.dumps(step, ensure_ascii=False)}]" for step in path)
    return command("python3", "-c", f"import json, sys; print(json.load(sys.stdin){steps})")
