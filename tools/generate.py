"""Writes the files under docs/ that come from the code: `make docs`. A test fails when one is out of date."""

import json
from collections.abc import Iterator
from pathlib import Path

from components.minio.settings import STANDARD_BUCKETS, BucketSettings
from components.schema import stack_file_schema
from foxcore.objects.manifest import Json
from tools.rules_page import rules_page

DOCS = Path(__file__).parents[1] / "docs"
_TYPES = {"string": "text", "integer": "integer", "number": "number", "boolean": "true or false"}
_INTRODUCTION = """\
# Settings

<!-- Generated from the settings' models by `make docs`. -->

Each top-level key goes under `config:` in `Pulumi.<stack>.yaml`, with the prefix `foxhunt:`. An unknown key is an
error. Text that looks like a number, such as `"1.36"` or `"8"`, needs quotes. For completion in an editor, start the
file with `# yaml-language-server: $schema=PATH`, where PATH holds the output of `foxctl schema`.

## Secrets

Set each with `pulumi config set --secret KEY`. A secret in clear, or nested inside another setting, is an error.

| Key | Needed | Holds |
|---|---|---|
| `minioRootPassword` | With MinIO | One line of 8 characters or more. The scoped keys derive from it: make it random. |
| `NAMERunnerToken` | For each enabled runner | Its `glrt-` token, as in `mainRunnerToken`. |
| Any other | When `secrets` or `charts` names it | [The team's own](../change/charts.md). |
| `gitSshKey` | No | The private key that reads the repository. Without it, list its Secret under `external`. |
"""


def generated_files() -> dict[Path, str]:
    schema = stack_file_schema()
    return {
        DOCS / "reference/rules.md": rules_page(),
        DOCS / "stack.schema.json": json.dumps(schema, indent=2) + "\n",
        DOCS / "reference/settings.md": "\n".join([_INTRODUCTION, *_SettingsPage(schema).lines(), *_standard_buckets()])
        + "\n",
    }


class _SettingsPage:
    def __init__(self, schema: Json) -> None:
        self._definitions = schema["$defs"]
        self._config = schema["properties"]["config"]
        self._headings: dict[str, str] = {}

    def lines(self) -> Iterator[str]:
        return self._section("Top level", "", self._config)

    def _section(self, heading: str, prefix: str, model: Json) -> Iterator[str]:
        """A table of the model's keys, then a section for each model that it is the first to use."""
        yield from (f"## {heading}", "", "| Key | Type | Default | Meaning |", "|---|---|---|---|")
        new: list[tuple[str, Json]] = []
        for written, field in model["properties"].items():
            key = written.rpartition(":")[2]
            default = "required" if written in model.get("required", ()) else _default(field)
            meaning = " ".join(field["description"].split())
            cells = (f"`{key}`", self._type(field, prefix + key, new), default, meaning)
            yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
        yield ""
        for path, inner in new:
            yield from self._section(f"`{path}`", f"{path}.", inner)

    def _type(self, field: Json, path: str, new: list[tuple[str, Json]]) -> str:
        match field:
            case {"$ref": reference}:
                name = reference.rpartition("/")[2]
                if name not in self._headings:
                    self._headings[name] = path
                    new.append((path, self._definitions[name]))
                anchor = "".join(filter(str.isalnum, self._headings[name])).lower()
                return f"[section](#{anchor})"
            case {"anyOf": members}:
                return " or ".join(self._type(each, path, new) for each in members if each.get("type") != "null")
            case {"enum": choices}:
                return ", ".join(f"`{choice}`" for choice in choices)
            case {"items": item}:
                return f"list of {self._type(item, f'{path}[]', new)}"
            case {"additionalProperties": dict(value)}:
                return f"map of {self._type(value, f'{path}.NAME', new)}"
        return _TYPES.get(field["type"], "map")


def _default(field: Json) -> str:
    default = field.get("default")
    if isinstance(default, dict):
        default = {key: value for key, value in default.items() if value is not None}
    if default in (None, [], {}):
        return ""
    return f"`{default}`" if isinstance(default, str) and default[:1].isalpha() else f"`{json.dumps(default)}`"


def _standard_buckets() -> Iterator[str]:
    yield from ("## The standard buckets", "", "| Bucket | workflows | runners | engineers |", "|---|---|---|---|")
    for name, written in STANDARD_BUCKETS.items():
        bucket = BucketSettings.model_validate(written)
        yield f"| `{name}` | {bucket.workflows} | {bucket.runners} | {bucket.engineers} |"


if __name__ == "__main__":
    for file, text in generated_files().items():
        file.write_text(text)
