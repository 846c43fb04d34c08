"""Starts, finds and ends a sandbox's processes.

Each carries the sandbox's folder in its environment and hands it down to its children. That finds them after a crash,
with no stale process ids, and also finds Pulumi's plugins, which leave their parent's process group.
"""

import os
import site
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.state import SandboxState

_OWNER = "FOXHUNT_SANDBOX_OWNER"
_ROLE = "FOXHUNT_SANDBOX_ROLE"
_INHERITED = ("PATH", "LANG", "LC_ALL", "TERM", "NO_COLOR", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH", "SSL_CERT_FILE")
START_SECONDS = 300


class Processes:
    def __init__(self, state: SandboxState) -> None:
        self._state = state
        self._started: dict[str, subprocess.Popen[bytes]] = {}

    def environment(self, role: str) -> dict[str, str]:
        """Only what is listed gets in, so the user's KUBECONFIG, SCW_* and PULUMI_* never do."""
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            "HOME": str(self._state.home),
            "PYTHONUSERBASE": site.getuserbase(),
            _OWNER: str(self._state.folder),
            _ROLE: role,
        }

    def start(
        self,
        role: str,
        command: Sequence[str | Path],
        environment: Mapping[str, str] | None = None,
        keep_open: Sequence[int] = (),
    ) -> None:
        """Starts a server that outlives this process."""
        with self._log(role).open("ab") as log:
            self._started[role] = subprocess.Popen(
                command,
                cwd=self._state.folder,
                env={**self.environment(role), **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=keep_open,
                start_new_session=True,
            )

    def wait_for(self, role: str, ready: Callable[[], object]) -> None:
        """Fails as soon as any server that was started here has exited."""
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            for name, process in self._started.items():
                if process.poll() is not None:
                    raise self._failure(name, f"exited with status {process.returncode}")
            if time.monotonic() > deadline:
                raise self._failure(role, f"was not ready after {START_SECONDS} s")
            time.sleep(0.2)

    def running(self, role: str | None = None) -> dict[psutil.Process, str]:
        """The live processes, each with its role."""
        found = {}
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                environment = process.environ()
                if environment.get(_OWNER) == str(self._state.folder) and role in (None, environment.get(_ROLE)):
                    found[process] = environment[_ROLE]
        return found

    def roles(self) -> set[str]:
        return set(self.running().values())

    def kill(self, role: str | None = None) -> None:
        """Nothing in a sandbox is worth a graceful stop. Looks again until no new child has appeared."""
        while found := self.running(role):
            for process in found:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            while any(_alive(process) for process in found):
                time.sleep(0.05)
        for name in [name for name in self._started if role in (None, name)]:
            process_started_here = self._started.pop(name)
            process_started_here.kill()
            process_started_here.wait()

    def _log(self, role: str) -> Path:
        return self._state.logs / f"{role}.log"

    def _failure(self, role: str, what: str) -> SandboxError:
        last_lines = self._log(role).read_text(errors="replace").splitlines()[-10:]
        return SandboxError("\n".join([f"The sandbox's {role} {what}. The end of {self._log(role)}:", *last_lines]))


def running_kubeconfig() -> Path:
    """The current sandbox's kubeconfig, or an error that says how to start one."""
    state = SandboxState.current()
    if "kube-apiserver" not in Processes(state).roles():
        raise SandboxError("No sandbox is running. Start one: foxctl sandbox up")
    return state.kubeconfig


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
