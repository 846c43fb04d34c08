"""`kubectl exec` for the sandbox's own kubectl: the command runs on this machine, with a container's variables."""

import argparse
import json
import subprocess
from collections.abc import Sequence

from foxcore.objects.manifest import Json
from foxctl.console import progress
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.runtime.container import Launch
from foxctl.sandbox.runtime.runtime import launch_file
from foxctl.sandbox.sandbox import Sandbox


def execute(sandbox: Sandbox, arguments: Sequence[str]) -> int:
    if "--" not in arguments[:-1]:
        raise SandboxError("Name the command after two hyphens: kubectl exec POD -- COMMAND")
    split = arguments.index("--")
    parser = argparse.ArgumentParser("kubectl")
    parser.add_argument("verb")
    parser.add_argument("target")
    parser.add_argument("-n", "--namespace", default="default")
    parser.add_argument("-c", "--container")
    for flags in (("-i", "--stdin"), ("-t", "--tty")):
        parser.add_argument(*flags, action="store_true")
    given = parser.parse_intermixed_args(arguments[:split])
    pod = _running_pod(sandbox, given.namespace, given.target)
    file = launch_file(sandbox.state, pod, given.container or pod["spec"]["containers"][0]["name"])
    if not file.exists():
        progress("[sandbox] That container is simulated, so exec shows nothing.")
        return 0
    launch = Launch.model_validate_json(file.read_text())
    command = [launch.surroundings.local(word) for word in arguments[split + 1 :]]
    stdin = None if given.stdin else subprocess.DEVNULL
    try:
        return subprocess.call(command, env=launch.environment, cwd=launch.folder, stdin=stdin)
    except OSError as error:
        raise SandboxError(f"Cannot run {command[0]}: {error.strerror}") from None


def _running_pod(sandbox: Sandbox, namespace: str, target: str) -> Json:
    def get(*what: str) -> Json:
        found: Json = json.loads(sandbox.kubectl("get", *what, f"--namespace={namespace}", "--output=json"))
        return found

    found = get(target if "/" in target else f"pod/{target}")
    pods = [found]
    if found["kind"] != "Pod":
        selector = found["spec"].get("selector", {})
        labels = ",".join(f"{key}={value}" for key, value in selector.get("matchLabels", selector).items())
        pods = get("pods", f"--selector={labels}")["items"]
    for pod in pods:
        if pod["status"]["phase"] == "Running" and not pod["metadata"].get("deletionTimestamp"):
            return pod
    raise SandboxError(f"{target} has no running pod.")
