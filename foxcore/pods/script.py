"""Reads a script that runs in a pod, where the files that it includes are not at hand."""

import re
from functools import cache
from pathlib import Path

_SOURCED = re.compile(r"^\. (\.\.?/\S+)\n", re.MULTILINE)
_IMPORTED = re.compile(r"^from \.(\w+) import [^(\n]*\n", re.MULTILINE)
_LINT_DIRECTIVE = re.compile(r"^ *# shellcheck .*\n", re.MULTILINE)


@cache
def read_script(path: Path) -> str:
    """A line `. ./other.sh` or `from .other import name` is replaced by that file."""
    text = _LINT_DIRECTIVE.sub("", path.read_text(encoding="utf-8"))
    text = _SOURCED.sub(lambda line: read_script(path.parent / line[1]), text)
    return _IMPORTED.sub(lambda line: read_script(path.with_name(f"{line[1]}.py")), text)
