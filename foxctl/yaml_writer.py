"""Writes YAML for people, which kubectl, Helm and Pulumi all read as it was meant."""

import re
from typing import Any

import yaml

# PyYAML quotes what PyYAML would misread. Go's readers also take these for a number or a boolean.
_NOT_TEXT_TO_GO = re.compile(r"[-+]?(\.?\d[\d_.]*([eE][-+]?\d+)?|0[oObBxX][\da-fA-F_]+)|[yYnN]|\d{4}-\d\d?-\d\d?.*")


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = "|" if "\n" in text else '"' if _NOT_TEXT_TO_GO.fullmatch(text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)


def dump_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
