"""Commands for an operator to run. Every name goes through `shlex`, so it stays text."""

import json
import shlex

from components.kube.manifest import Json
from components.settings.secrets import set_secret_command
from components.site import NAMESPACE


def command(*words: object) -> str:
    return shlex.join(map(str, words))


def kubectl(*words: object, namespace: str | None = None) -> str:
    return command("kubectl", *(["-n", namespace] if namespace else []), *words)


def compact(data: Json) -> str:
    return json.dumps(data, separators=(",", ":"))


def copy_secret(secret: str, field: str, stack: str, key: str) -> str:
    """Hands a value from a live Secret to the stack without showing it."""
    template = f"--output=go-template={{{{index .data {json.dumps(field)} | base64decode}}}}"
    return f"{kubectl('get', 'secret', secret, template, namespace=NAMESPACE)} | {set_secret_command(stack, key)}"
