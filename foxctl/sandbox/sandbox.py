"""One sandbox: a real control plane and the real Pulumi engine, around a simulated Scaleway and kubelet."""

import subprocess
import sys
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from lightkube import Client

from foxctl.sandbox import control_plane
from foxctl.sandbox.client import connect
from foxctl.sandbox.engine.workspace import Engine
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.processes import Processes
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.simulation.controls import Controls
from foxctl.sandbox.state import SandboxState
from foxctl.sandbox.toolchain.tools import tool

SIMULATOR = "simulator"
SERVERS = (*control_plane.ROLES, SIMULATOR)


class Sandbox:
    def __init__(self, state: SandboxState) -> None:
        self.state = state
        self.processes = Processes(state)
        self.engine = Engine(state, self.processes)
        self.cloud = Cloud(state.folder)
        self.controls = Controls(state.folder)
        self.service_proxy: str | None = None
        """An HTTP proxy that leads to Services. Admission webhooks are called only if it is set before the start."""

    @cached_property
    def client(self) -> Client:
        return connect(self.state)

    def start(self, *, simulator: bool = True, keep: Collection[Path] = ()) -> None:
        """Starts from nothing but `keep`. A start that fails leaves its logs, and no process."""
        self.stop()
        self.state.remove_all_but(keep) if keep else self.state.create()
        try:
            control_plane.start_control_plane(self.state, self.processes, self.service_proxy)
            if simulator:
                self._start_simulator()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self.processes.kill()
        if client := vars(self).pop("client", None):
            client.close()

    def down(self) -> None:
        self.stop()
        self.state.remove()

    def missing_servers(self) -> list[str]:
        running = self.processes.roles()
        return [server for server in SERVERS if server not in running]

    def kubectl(self, *arguments: str | Path, stdin: str | None = None) -> str:
        return self._run("kubectl", arguments, stdin)

    def helm(self, *arguments: str | Path, stdin: str | None = None) -> str:
        return self._run("helm", arguments, stdin)

    def _start_simulator(self) -> None:
        ready = self.state.provider_port
        # The same foxctl as this one, even if it is not the one that is installed.
        path = {"PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "-P", "-m", "foxctl.sandbox.simulation.simulator", str(self.state.folder)]
        self.processes.start(SIMULATOR, command, path)
        self.processes.wait_for(SIMULATOR, lambda: ready.exists() and ready.read_text())

    def _run(self, name: str, arguments: tuple[str | Path, ...], stdin: str | None) -> str:
        environment = {**self.processes.environment(name), "KUBECONFIG": str(self.state.kubeconfig)}
        done = subprocess.run(
            [tool(name), *arguments], input=stdin or "", env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise SandboxError(f"{name} {arguments[0]} failed in the sandbox:\n{done.stderr.strip()}")
        return done.stdout
