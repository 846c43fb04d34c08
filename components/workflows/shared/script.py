"""Turns a script file into the `command` and `args` of a container."""

import re
from pathlib import Path

from foxcore.objects.manifest import Json
from foxcore.pods.script import read_script

SCRIPTS = Path(__file__).with_name("scripts")

_INTERPRETERS = {"#!/bin/sh": "sh", "#!/usr/bin/env bash": "bash", "#!/usr/bin/env python3": "python3"}
# Argo substitutes {{...}}. Kubernetes turns $$ into $, and $(NAME) into that variable's value.
_REWRITTEN = re.compile(r"\{\{|\$\$|\$\([A-Z_][A-Z0-9_]*\)")


def script(path: Path) -> Json:
    """Runs the file with the interpreter of its first line."""
    shebang, _, body = read_script(path).partition("\n")
    if rewritten := _REWRITTEN.search(body):
        raise ValueError(f"{path} holds {rewritten[0]!r}, which would be rewritten before the script runs.")
    return {"command": [_INTERPRETERS[shebang], "-c"], "args": [body]}
