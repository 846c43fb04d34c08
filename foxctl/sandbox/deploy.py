"""What `foxctl sandbox up`, `preview` and `lose` do, and what they leave behind when they are interrupted."""

import fcntl
import re
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import filterfalse

from components.loader import load_platform
from foxcore.project import Project
from foxctl.console import progress
from foxctl.sandbox import argo
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.externals import provide_externals
from foxctl.sandbox.incident.scenario import build_incident
from foxctl.sandbox.sandbox import SERVERS, Sandbox
from foxctl.sandbox.toolchain.tools import install_tools

_SAYS_NOTHING = re.compile(r".* \w+ing( \w+)? \(\d+s\) (\[diff: .*\];? ?)?(Skipping await logic)?\s*")
"""Pulumi prints several such lines for each resource, before the one that says that it is done."""


class FailedError(Exception):
    """Pulumi has already said why."""


def up(sandbox: Sandbox, project: Project, *, with_argo: bool) -> None:
    platform = load_platform(project)  # A mistake is reported before anything is installed or started.
    install_tools(argo=with_argo)
    with _in_use(sandbox):
        with_argo = _prepare_argo(sandbox, with_argo, can_run=platform.settings.argo.enabled)
        provide_externals(sandbox, platform)
        # An empty stack has nothing for a preview to protect.
        preview_flags = [] if sandbox.engine.checkpoint() else ["--skip-preview"]
        _pulumi(sandbox, project, "up", "--yes", *preview_flags)
        if with_argo:
            argo.start_controller(sandbox, platform.default_namespace)


def up_incident(sandbox: Sandbox, *, with_argo: bool) -> None:
    if not sandbox.missing_servers():
        raise SandboxError("A scenario starts from nothing, and a sandbox is running. End it: foxctl sandbox down")
    with _in_use(sandbox):
        with_argo = _prepare_argo(sandbox, with_argo)
        progress("Building the incident's cluster with kubectl and helm")
        build_incident(sandbox)
        if with_argo:
            argo.start_controller(sandbox)


def preview(sandbox: Sandbox, project: Project, *flags: str) -> None:
    """With no sandbox running, one is started for the preview alone."""
    load_platform(project)
    install_tools(argo=False)
    with _in_use(sandbox) as started_here:
        _pulumi(sandbox, project, "preview", *flags)
        if started_here:
            sandbox.stop() if sandbox.state.wants_argo.exists() else sandbox.down()


def strike(sandbox: Sandbox, disaster: Callable[[Sandbox], None]) -> None:
    if sandbox.missing_servers():
        raise SandboxError("No sandbox is running. Start one: foxctl sandbox up")
    with _in_use(sandbox):
        disaster(sandbox)


def _prepare_argo(sandbox: Sandbox, asked: bool, *, can_run: bool = True) -> bool:
    """Whether its controller is to run: if asked for now, or earlier in this sandbox's life."""
    earlier = sandbox.state.wants_argo.exists() or argo.ROLE in sandbox.processes.roles()
    if wanted := asked or (earlier and can_run):
        sandbox.state.wants_argo.touch()
        argo.install_crds(sandbox)
    return wanted


def _pulumi(sandbox: Sandbox, project: Project, *arguments: str) -> None:
    progress(f"pulumi {arguments[0]}: the engine and Kubernetes are real; Scaleway, the kubelet and the charts are not")
    quiet = ("--non-interactive", "--suppress-progress", "--suppress-outputs")
    process = sandbox.engine.start(project, *arguments, *quiet, stdout=subprocess.PIPE)
    for line in filterfalse(_SAYS_NOTHING.fullmatch, process.stdout or ()):
        print(line, end="", flush=True)
    if process.wait():
        raise FailedError


@contextmanager
def _in_use(sandbox: Sandbox) -> Iterator[bool]:
    """Gives one command at a time a working sandbox, and says whether it had to be started.

    A sandbox that was started here ends with a failure or an interruption. One that was already running stays.
    """
    folder = sandbox.state.folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = folder.with_name(f"{folder.name}.lock").open("w")
    except OSError as error:
        raise SandboxError(f"Cannot keep a sandbox in {folder}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SandboxError("Another foxctl command is using the sandbox. Wait for it to end.") from None
        _on_ending_signals(signal.default_int_handler)
        sandbox.engine.kill()
        must_start = _must_start(sandbox)
        try:
            if must_start:
                progress(f"Starting a control plane on loopback, in {folder}")
                wanted_argo = sandbox.state.wants_argo.exists()
                sandbox.start()
                if wanted_argo:
                    sandbox.state.wants_argo.touch()
            yield must_start
        except BaseException:
            _on_ending_signals(signal.SIG_IGN)  # A second Ctrl-C must not cut the clean-up short.
            sandbox.engine.kill()
            if must_start:
                sandbox.stop()
            raise


def _on_ending_signals(handler: "signal._HANDLER") -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)


def _must_start(sandbox: Sandbox) -> bool:
    """A sandbox's data is only for rehearsing, so the way back from a crash is to build it anew."""
    missing = sandbox.missing_servers()
    if 0 < len(missing) < len(SERVERS):
        progress(f"The sandbox has lost its {', '.join(missing)}. Building it anew")
    elif not missing and sandbox.engine.was_interrupted():
        progress("The last `up` was interrupted. Building the sandbox anew")
        return True
    return bool(missing)
