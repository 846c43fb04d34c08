#!/usr/bin/env python3
"""Times the queries, collects their profiles and statistics, and writes result.json whatever happens."""

import json
import os
import signal
import statistics
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from .presto_client import Presto, PrestoError
from .sidecars import RunError, Sidecars, wait_for
from .suite import load_suite

_STOPPED = "The run was stopped."


class Run:
    def __init__(self) -> None:
        env = os.environ
        self.gds, self.profile, self.metrics = (env[switch] == "true" for switch in ("GDS", "PROFILE", "METRICS"))
        self.out = Path(env["OUT"])
        self.suite = load_suite()
        self.presto = Presto(env["COORDINATOR_URL"])
        self.sidecars = Sidecars(
            Path(env["CONTROL_DIR"]), env["SERVERS"].split(), self.out / "profiles", float(env["FLUSH_SECONDS"])
        )
        self.workers = [name for name in self.sidecars.names if name.startswith("worker-")]
        self.deadline = float("inf")
        self.queries: dict[str, Any] = {}
        self.profiled: list[str] = []
        self.problems: list[str] = []
        self.stopped = False

    def stop(self, *_: object) -> None:
        self.stopped = True
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # More may come, and Python drops a handler as it exits.

    def measure(self) -> None:
        self._wait_for_servers()
        self.deadline = time.monotonic() + float(os.environ["TIMEOUT_SECONDS"])
        for statement in self.suite.setup:
            try:
                self.presto.execute(statement, self._carry_on)
            except PrestoError as error:
                raise RunError(f"setup.sql failed: {error}") from None
        for name, sql in self.suite.queries.items():
            self._carry_on()
            if self.profile:
                self.sidecars.start_profile(name)
            try:
                self._time_query(name, sql)
            finally:
                if self.profile:
                    self.sidecars.stop_profile(name)
                    self.profiled.append(name)

    def conclude(self) -> None:
        if missing := self.sidecars.missing_reports(self.profiled):
            waited = self.sidecars.flush_seconds
            self.problems.append(f"nsys wrote no report for {', '.join(missing)} in {waited:g} seconds.")
        self.sidecars.dismiss()
        io_path = self._io_path()
        if self.gds and io_path == "posix":
            self.problems.append("gds is true, but the workers did not read through GDS. Run with -p gds=false.")
        env = os.environ
        result = {
            "workflow": env["WORKFLOW"],
            "passed": not self.problems,
            "problems": self.problems,
            "gdsRequested": self.gds,
            "ioPath": io_path,
            "profiledWorker": int(env["NSYS_WORKER_ID"]) if self.profile else None,
            "scaleFactor": int(env["SCALE_FACTOR"]),
            "workerEnv": dict(line.split("=", 1) for line in env["WORKER_ENV"].splitlines()),
            "queries": self.queries,
        }
        self._write("result.json", result)
        print(f"I/O path: {io_path or 'none'}", flush=True)

    def _wait_for_servers(self) -> None:
        nodes: list[Any] = []

        def ready() -> bool:
            self._carry_on()
            with suppress(PrestoError):
                if not self.presto.get("/v1/info")["starting"]:
                    nodes[:] = self.presto.get("/v1/node")
            return len(nodes) >= len(self.workers)

        seconds = float(os.environ["START_SECONDS"])
        if not wait_for(ready, seconds):
            raise RunError(f"Presto had {len(nodes)} of {len(self.workers)} workers after {seconds:g} seconds.")
        self._write("nodes.json", {"pool": os.environ["GPU_POOL"], "node": os.environ["NODE"], "workers": nodes})

    def _carry_on(self) -> None:
        if self.stopped:
            raise RunError(_STOPPED)
        self.sidecars.require_running()
        if time.monotonic() > self.deadline:
            raise RunError(f"The queries took more than {os.environ['TIMEOUT_SECONDS']} seconds.")

    def _time_query(self, name: str, sql: str) -> None:
        """A query that fails is recorded, and the next one still runs."""
        result: dict[str, Any] = {"seconds": [], "medianSeconds": None, "rows": None, "error": None}
        self.queries[name] = result
        infos: list[Any] = []
        for _ in range(int(os.environ["ITERATIONS"])):
            self._drop_page_cache()
            try:
                execution = self.presto.execute(sql, self._carry_on)
            except PrestoError as error:
                result["error"] = str(error)
                self.problems.append(f"{name} failed: {error}")
                self._keep_statistics(name, error.query_id, infos)
                break
            result["seconds"].append(execution.seconds)
            result |= {"medianSeconds": statistics.median(result["seconds"]), "rows": execution.rows}
            self._keep_statistics(name, execution.query_id, infos)
        print(f"{name:<6}", result["error"] or f"{result['medianSeconds']:9.3f} s", flush=True)

    def _keep_statistics(self, name: str, query_id: str | None, infos: list[Any]) -> None:
        """At once, since the coordinator forgets old queries."""
        if self.metrics and query_id:
            try:
                infos.append(self.presto.get(f"/v1/query/{query_id}"))
            except PrestoError as error:
                self.problems.append(f"{name} has no statistics: {error}")
            else:
                self._write(f"metrics/{name}.json", {"query": name, "iterations": infos})

    def _drop_page_cache(self) -> None:
        """GDS bypasses the cache, so POSIX reads from memory would not compare."""
        for path in self.suite.tables.rglob("*"):
            if path.is_file():
                with path.open("rb") as file:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def _io_path(self) -> str | None:
        """None if no query finished. It is GDS only if cuFile ran in every worker, and never fell back."""
        if not any(query["seconds"] for query in self.queries.values()):
            return None
        logs = [path for worker in self.workers if (path := self.out / "logs" / f"cufile-{worker}.log").exists()]
        fell_back = any(b"running in compatible mode" in log.read_bytes() for log in logs)
        return "gds" if self.gds and len(logs) == len(self.workers) and not fell_back else "posix"

    def _write(self, name: str, content: object) -> None:
        path = self.out / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content, indent=2) + "\n")


def main() -> None:
    run = Run()
    signal.signal(signal.SIGTERM, run.stop)
    try:
        run.measure()
    except RunError as error:
        run.problems.append(str(error))
    run.conclude()
    if run.problems:
        print(*(f"error: {problem}" for problem in run.problems), sep="\n", file=sys.stderr)
        sys.exit(143 if _STOPPED in run.problems else 1)  # A step that ends with 143 is tried again.


if __name__ == "__main__":
    main()
