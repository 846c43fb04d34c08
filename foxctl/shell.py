"""Commands for an operator to run. Every name goes through `shlex`, so it stays text."""

import json
import shlex
from collections.abc import Iterable

from components.config import set_secret_command
from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE


def command(*words: object) -> str:
    return shlex.join(map(str, words))


def kubectl(*words: object, namespace: str | None = None) -> str:
    return command("kubectl", *(["-n", namespace] if namespace else []), *words)


def chained(commands: Iterable[str], indent: str) -> str:
    """One to a line. Pasted into a shell together, they stop at the first that fails."""
    return " &&\n".join(indent + each for each in commands)


def compact(data: Json) -> str:
    return json.dumps(data, separators=(",", ":"))


def copy_secret(secret: str, field: str, stack: str, key: str, namespace: str = NAMESPACE) -> str:
    """Hands a value from a live Secret to the stack without showing it. If kubectl fails, nothing is set."""
    template = f"--output=go-template={{{{index .data {json.dumps(field)} | base64decode}}}}"
    read = kubectl("get", "secret", secret, template, namespace=namespace)
    return f'(value=$({read}) && printf %s "$value" | {set_secret_command(stack, key)})'
