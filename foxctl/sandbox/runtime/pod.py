"""One pod's containers as processes: first the init containers in turn, then the others, as its restart policy says."""

import signal
import subprocess
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Lock, Thread

from foxcore.objects.manifest import Json
from foxctl.sandbox.clock import now
from foxctl.sandbox.runtime.container import Launch, signal_all
from foxctl.sandbox.runtime.minio import is_healthy

TERMINATION_LOG = "/dev/termination-log"
_MESSAGE_BYTES = 4096
_CANNOT_START = 128
_LONGEST_BACK_OFF = 30


@dataclass
class RealContainer:
    spec: Json
    launch: Launch
    log: Path
    serves: str | None = None
    """The address at which it must answer before it is ready."""
    state: Json = field(default_factory=lambda: {"waiting": {"reason": "PodInitializing"}})
    ready: bool = False
    restarts: int = 0
    process: subprocess.Popen[bytes] | None = None

    @property
    def exit_code(self) -> int | None:
        code: int | None = self.state.get("terminated", {}).get("exitCode")
        return code

    def message(self, exit_code: int) -> str:
        written = Path(self.launch.surroundings.path(TERMINATION_LOG)).read_bytes()
        if not written and exit_code and self.spec.get("terminationMessagePolicy") == "FallbackToLogsOnError":
            written = self.log.read_bytes()[-_MESSAGE_BYTES // 2 :]
        return written[-_MESSAGE_BYTES:].decode(errors="replace")


class RealPod:
    def __init__(
        self,
        pod: Json,
        first: list[RealContainer],
        main: list[RealContainer],
        disks: Collection[Path],
        changed: Callable[[], None],
    ) -> None:
        self.first, self.main, self.disks = first, main, disks
        self.started = now()
        self.reported: Json = {}
        self._policy = pod["spec"]["restartPolicy"]
        self._changed = changed
        self._kill_at = float("inf")
        self._stopping, self._ended, self._starting = Event(), Event(), Lock()
        Thread(target=self._run, daemon=True).start()

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    def stop(self, grace_seconds: float) -> None:
        """SIGTERM now, and SIGKILL once the grace has passed. It does not wait."""
        with self._starting:
            self._kill_at = min(self._kill_at, time.monotonic() + grace_seconds)
            if not grace_seconds or not self._stopping.is_set():
                for process in filter(None, (each.process for each in [*self.first, *self.main])):
                    signal_all(process, signal.SIGTERM if grace_seconds else signal.SIGKILL)
            self._stopping.set()

    def kill(self) -> None:
        self.stop(0)
        self._ended.wait()

    def _run(self) -> None:
        try:
            for container in self.first:
                self._keep_running(container, "OnFailure" if self._policy == "Always" else self._policy)
                if container.exit_code != 0:
                    return
            threads = [Thread(target=self._keep_running, args=(each, self._policy), daemon=True) for each in self.main]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:
            self._ended.set()
            self._changed()

    def _keep_running(self, container: RealContainer, policy: str) -> None:
        while True:
            started = now()
            code = self._run_once(container, started)
            if self._stopping.is_set() or policy == "Never" or (policy == "OnFailure" and not code):
                ending = {"exitCode": code, "reason": "Error" if code else "Completed"}
                ending |= {"message": container.message(code), "startedAt": started, "finishedAt": now()}
                self._set(container, {"terminated": ending})
                return
            self._set(container, {"waiting": {"reason": "CrashLoopBackOff", "message": f"It exited with {code}."}})
            self._stopping.wait(min(2**container.restarts, _LONGEST_BACK_OFF))
            container.restarts += 1

    def _run_once(self, container: RealContainer, started: str) -> int:
        with self._starting:
            if self._stopping.is_set():
                return _CANNOT_START
            try:
                process = container.process = container.launch.start(container.log)
            except OSError as error:
                container.log.write_text(f"[sandbox] Cannot start the container: {error}\n")
                return _CANNOT_START
        running = {"running": {"startedAt": started}}
        self._set(container, running, ready=not container.serves)
        while process.poll() is None:
            time.sleep(0.1)
            if time.monotonic() >= self._kill_at:
                signal_all(process)
            elif container.serves and not container.ready and is_healthy(container.serves):
                self._set(container, running, ready=True)
        with self._starting:
            signal_all(process)
            container.process = None
        return process.returncode if process.returncode >= 0 else 128 - process.returncode

    def _set(self, container: RealContainer, state: Json, *, ready: bool = False) -> None:
        container.state, container.ready = state, ready
        self._changed()
