"""Turns a script file into the `command` and `args` of a container."""

import re
from functools import cache
from pathlib import Path

from foxcore.objects.manifest import Json

SCRIPTS = Path(__file__).with_name("scripts")

_INTERPRETERS = {"#!/bin/sh": "sh", "#!/usr/bin/env bash": "bash", "#!/usr/bin/env python3": "python3"}
_SOURCED = re.compile(r"^\. (\.\.?/\S+)\n", re.MULTILINE)
_IMPORTED = re.compile(r"^from \.(\w+) import [^(\n]*\n", re.MULTILINE)
_LINT_DIRECTIVE = re.compile(r"^ *# shellcheck .*\n", re.MULTILINE)
# Argo substitutes {{...}}. Kubernetes turns $$ into $, and $(NAME) into that variable's value.
_REWRITTEN = re.compile(r"\{\{|\$\$|\$\([A-Z_][A-Z0-9_]*\)")


def script(path: Path) -> Json:
    """Runs the file with the interpreter of its first line.

    A line `. ./other.sh` or `from .other import name` is replaced by that file.
    """
    shebang, _, body = _read(path).partition("\n")
    if rewritten := _REWRITTEN.search(body):
        raise ValueError(f"{path} holds {rewritten[0]!r}, which would be rewritten before the script runs.")
    return {"command": [_INTERPRETERS[shebang], "-c"], "args": [body]}


@cache
def _read(path: Path) -> str:
    text = _LINT_DIRECTIVE.sub("", path.read_text(encoding="utf-8"))
    text = _SOURCED.sub(lambda line: _read(path.parent / line[1]), text)
    return _IMPORTED.sub(lambda line: _read(path.with_name(f"{line[1]}.py")), text)
