"""`gds-benchmark`: SQL queries that read Parquet into GPU memory, with GPUDirect Storage or without."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path

from components.site import Site
from components.workflows.gds.presto import CONTROL, COORDINATOR_URL, servers
from components.workflows.gds.scripts.worker_env import parse_env, quoted_env
from components.workflows.gds.settings import GdsSettings
from components.workflows.settings import BenchmarkSettings, WorkflowSettings
from components.workflows.shared.benchmark import COUNT_PATTERN, results
from components.workflows.shared.gpu_pools import GpuPools
from components.workflows.shared.parameters import BOOLEAN, Parameter, checked_env, input_env, literal, parameter_env
from components.workflows.shared.steps import (
    OUT,
    SMALL,
    Container,
    Mount,
    call,
    claim_mount,
    in_order,
    output,
    output_ref,
    pod_step,
)
from components.workflows.shared.stopping import storing_when_stopped
from components.workflows.shared.template import workflow_template
from foxcore.documents.origin import Origin
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, Manifest, kube_object
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import GPU

SCRIPTS = Path(__file__).with_name("scripts")

NAME = "gds-benchmark"
_SQL = Mount("sql", "/sql", {"configMap": {"name": f"{NAME}-sql"}}, read_only=True)
_START_MINUTES = 10
_WORKER_ENV = "worker-env"


def describe_gds(settings: BenchmarkSettings, workflows: WorkflowSettings, site: Site) -> list[Manifest]:
    benchmark = GdsBenchmark(settings, workflows, site)
    sql = kube_object("v1", "ConfigMap", _SQL.source["configMap"]["name"], site.namespace, data=_tpch())
    return [Manifest(sql, benchmark.origin), benchmark.template]


def _tpch() -> dict[str, str]:
    """Each part of tpch.sql, by the file name on the line above it."""
    text = Path(__file__).with_name("tpch.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- (\w+\.sql)\n", text, flags=re.MULTILINE)
    return {name: sql.strip() + "\n" for name, sql in zip(parts[::2], parts[1::2], strict=True)}


@dataclass(frozen=True)
class GdsBenchmark:
    settings: BenchmarkSettings
    workflows: WorkflowSettings
    site: Site

    @property
    def own(self) -> GdsSettings:
        return self.settings.gds

    @property
    def origin(self) -> Origin:
        return self.site.stack_file.of("benchmarks", "gds")

    @cached_property
    def pools(self) -> GpuPools:
        driver, coordinator, worker = SMALL["requests"], self.own.coordinator, self.own.worker
        cpu = map(parse_quantity, [driver["cpu"], coordinator.cpu, *[worker.cpu] * worker.count])
        memory = map(parse_quantity, [driver["memory"], coordinator.memory, *[worker.memory] * worker.count])
        requests = {GPU: str(worker.count), "cpu": f"{ceil(sum(cpu) * 1000)}m", "memory": str(ceil(sum(memory)))}
        return GpuPools.like(self.own.pool, self.site, self.origin, requests)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        own = self.own
        workers = [str(index) for index in range(own.worker.count)]
        parameters = [
            self.pools.parameter,
            Parameter("gds", str(own.gds).lower(), "true for GPUDirect Storage, false for POSIX.", choices=BOOLEAN),
            Parameter("profile", "false", "true stores an nsys report for each query.", choices=BOOLEAN),
            Parameter("nsys-worker-id", "0", f"The worker to profile: {', '.join(workers)}.", choices=workers),
            Parameter("metrics", "false", "true stores the coordinator's statistics of each query.", choices=BOOLEAN),
            Parameter("queries", "all", "all, or names between commas, such as 1,6 or Q1,Q6.", "[A-Za-z0-9_, ]+"),
            Parameter("scale-factor", str(own.scale_factor), "The N of the tables' folder sfN.", COUNT_PATTERN),
            Parameter("iterations", str(own.iterations), "How often each query is timed, 1 to 99.", "[1-9][0-9]?"),
            Parameter(_WORKER_ENV, self._worker_env, "The workers' environment: NAME=value lines.", is_env_file=True),
        ]
        return {parameter.name: parameter for parameter in parameters}

    @property
    def template(self) -> Manifest:
        parsed_env = {_WORKER_ENV: output_ref("check", _WORKER_ENV)}
        return workflow_template(
            NAME,
            "Times TPC-H queries on Presto's GPU workers, with GPUDirect Storage or without.",
            self.site,
            self.origin,
            list(self.parameters.values()),
            [in_order("measure", call("check"), call("benchmark", parsed_env)), self._check, self._benchmark],
            deadline_hours=self._minutes // 60 + 24,  # Others may hold the claim for long.
        )

    @property
    def _minutes(self) -> int:
        return _START_MINUTES + self.own.timeout_minutes + 2 * self.own.flush_minutes + 30

    @property
    def _worker_env(self) -> str:
        try:
            return literal(quoted_env(parse_env(quoted_env(dict(sorted(self.own.worker.env.items()))))))
        except ValueError as error:
            raise InputError(f"{self.origin.at()}: benchmarks.gds.worker.env: {error}") from None

    @property
    def _data(self) -> Mount:
        return claim_mount("data", "/data", self.own.claim, read_only=True)

    @property
    def _places(self) -> dict[str, str]:
        return {"DATA_DIR": self._data.path, "DIRECTORY": self.own.directory, "SQL_DIR": _SQL.path, "OUT": OUT.path}

    @property
    def _check(self) -> Json:
        env = {**checked_env(*self.parameters.values()), **self._places, "CLAIM": self.own.claim}
        return pod_step(
            "check",
            self.site.pools[self.workflows.utility_pool].placement,
            Container(self.settings.images.python, SCRIPTS / "gds_check.py", env, [OUT, _SQL, self._data]),
            minutes=10,
            outputs=[output(_WORKER_ENV, "")],
        )

    @property
    def _benchmark(self) -> Json:
        given = parameter_env(*self.parameters.values()) | input_env(_WORKER_ENV)
        for_workers = {name: given[name] for name in ("GDS", "PROFILE", "NSYS_WORKER_ID", "WORKER_ENV")}
        beside = servers(self.own, self.site, self._data, {**for_workers, "DATA_DIR": self._data.path})
        env: dict[str, str | Json] = {
            **given,
            **self._places,
            "WORKFLOW": "{{workflow.name}}",
            "NODE": {"fieldRef": {"fieldPath": "spec.nodeName"}},
            "SERVERS": " ".join(beside),
            "COORDINATOR_URL": COORDINATOR_URL,
            "CONTROL_DIR": CONTROL.path,
            "START_SECONDS": str(_START_MINUTES * 60),
            "TIMEOUT_SECONDS": str(self.own.timeout_minutes * 60),
            "FLUSH_SECONDS": str(self.own.flush_minutes * 60),
        }
        step = pod_step(
            "benchmark",
            self.pools.placement,
            Container(self.settings.images.python, SCRIPTS / "gds_driver.py", env, [OUT, CONTROL, _SQL, self._data]),
            minutes=self._minutes,
            beside=beside,
            inputs=[_WORKER_ENV],
            uploads=[results(self.site, self.own.bucket, NAME)],
        )
        return storing_when_stopped(step)
