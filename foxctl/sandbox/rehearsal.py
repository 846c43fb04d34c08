"""`pulumi`, `kubectl`, `helm`, `scw` and `foxctl` commands that reach only the sandbox, to rehearse a runbook with.

The first three are the real programs, but for `kubectl exec`.
 `scw` is a stand-in, which knows only what our runbooks use.
"""

import shlex
import subprocess
import sys
from pathlib import Path

from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.console import EXIT_BAD_INPUT, progress
from foxctl.sandbox.execute import execute
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.scaleway.scw import run_scw
from foxctl.sandbox.state import FOLDER_VARIABLE, SandboxState
from foxctl.sandbox.toolchain.tools import pulumi_tools, tool

_ASKS_FIRST = (["up"], ["refresh"], ["cancel"], ["destroy"], ["state"])
_READ_A_CLUSTER = [(name,) for name in ("adopt", "backup", "compare", "doctor", "drift", "fetch", "restore", "run")]
_IF_EXEC = 'case $1:$2:$3 in exec:* | -*:exec:* | -n:*:exec | --namespace:*:exec) exec env {} "$@" ;; esac\n'


def install_commands(state: SandboxState) -> Path:
    """Returns the folder to put first on PATH."""
    folder = state.commands
    folder.mkdir(exist_ok=True)
    isolated = ["-i", f"HOME={state.home}", f"KUBECONFIG={state.kubeconfig}"]
    this_module = [f"{FOLDER_VARIABLE}={state.folder}", sys.executable, "-P", "-m", __name__]
    programs = {name: [*isolated, str(tool(name))] for name in ("kubectl", "helm")}
    programs |= {name: [*this_module, name] for name in ("pulumi", "scw", "foxctl")}
    for name, words in programs.items():
        preamble = _IF_EXEC.format(shlex.join([*this_module, "exec"])) if name == "kubectl" else ""
        (folder / name).write_text(f'#!/bin/sh\n{preamble}exec env {shlex.join(words)} "$@"\n')
        (folder / name).chmod(0o700)
    return folder


def main(name: str, *arguments: str) -> int:
    sandbox = Sandbox(SandboxState.current())
    if name == "foxctl":
        flag = ["--sandbox"] if arguments[:1] in _READ_A_CLUSTER else []
        return subprocess.call([sys.executable, "-m", "foxctl", *arguments, *flag])
    if name == "exec":
        return execute(sandbox, arguments)
    return run_scw(sandbox.cloud, arguments) if name == "scw" else _pulumi(sandbox, list(arguments))


def _pulumi(sandbox: Sandbox, arguments: list[str]) -> int:
    engine, options = sandbox.engine, dict(each.split("=", 1) for each in arguments if each[:2] == "--" and "=" in each)
    file = options.get("--config-file")
    project = Project.locate(options.get("--stack") or engine.stack or "prod", Path(file) if file else None)
    arguments = [each for each in arguments if not each.startswith("--config-file=")]
    match arguments:
        case ["stack", "select", "--create", stack]:
            engine.prepare(Project.locate(stack))
            return 0
        case ["config", "set", "--secret", *_, key]:
            # The sandbox keeps its secrets to itself. In the user's file they would come with its salt.
            engine.set_secret(key, sys.stdin.read().removesuffix("\n"))
            return 0
        case ["config", *_]:
            engine.prepare(project)
            edit = [str(pulumi_tools().cli), *arguments[:2], f"--config-file={project.stack_file}", *arguments[2:]]
            return subprocess.call(edit, cwd=engine.work_dir, env=engine.environment(project))
    arguments = arguments or ["help"]
    unattended = ["--yes"] if arguments[:1] in _ASKS_FIRST and "--yes" not in arguments else []
    return engine.start(project, *arguments, *unattended, "--non-interactive").wait()


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except InputError as error:
        progress(f"error: {error}")
        sys.exit(EXIT_BAD_INPUT)
