"""`nccl-test`: four collectives, as an MPIJob across nodes or as one pod on a node with several GPUs."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from components.site import Site
from components.workflows.nccl.mpi_job import ACCOUNT, JOB, MPI_API, MpiJob, describe_account
from components.workflows.nccl.operators import KUEUE, MPI_OPERATOR
from components.workflows.nccl.queue import KUEUE_API, describe_queue
from components.workflows.nccl.settings import MESSAGE_SIZE_PATTERN, NcclSettings
from components.workflows.settings import BenchmarkSettings, WorkflowSettings
from components.workflows.shared.benchmark import COUNT_PATTERN, results, results_key
from components.workflows.shared.gpu_pools import GpuPools
from components.workflows.shared.images import own_image
from components.workflows.shared.parameters import Parameter, checked_env, lines, parameter_env
from components.workflows.shared.steps import OUT, Container, call, in_order, pod_step, scratch
from components.workflows.shared.store import download
from components.workflows.shared.template import ARGO_API, Requirement, workflow_template
from foxcore.documents.origin import Origin
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, Manifest, kube_object
from foxcore.placement.pool import GPU, Pool

SCRIPTS = Path(__file__).with_name("scripts")

NAME = "nccl-test"
COLLECTIVES = ("all_gather", "all_reduce", "broadcast", "reduce_scatter")

_SHARED_MEMORY = scratch("shm", "/dev/shm", medium="Memory")
_SLACK_MINUTES = 10


def describe_nccl(settings: BenchmarkSettings, workflows: WorkflowSettings, site: Site) -> list[Manifest]:
    test = NcclTest(settings, workflows, site)
    if test.own.nodes * test.own.gpus_per_node < 2:
        raise InputError(f"{test.origin.at()}: One GPU has nobody to talk to. Raise nodes or gpusPerNode.")
    pools = [*test.pools.choices, test.utility_pool]
    others = [*describe_account(site), *(describe_queue(test.queue, pools, site) if test.queue else []), test.cron]
    return [test.template, *(Manifest(body, test.origin) for body in others)]


@dataclass(frozen=True)
class NcclTest:
    settings: BenchmarkSettings
    workflows: WorkflowSettings
    site: Site

    @property
    def own(self) -> NcclSettings:
        return self.settings.nccl

    @property
    def origin(self) -> Origin:
        return self.site.stack_file.of("benchmarks", "nccl")

    @property
    def queue(self) -> str | None:
        return self.own.kueue.queue if self.own.kueue.enabled else None

    @property
    def utility_pool(self) -> Pool:
        return self.site.pools[self.workflows.utility_pool]

    @cached_property
    def pools(self) -> GpuPools:
        return GpuPools.like(self.own.pool, self.site, self.origin)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        own, pool = self.own, self.pools.parameter
        image = own.image or own_image("nccl-tests", self.site)
        size = "in bytes, or with K, M or G for powers of 1024"
        parameters = [
            Parameter("image", image, "An image with sshd, Open MPI and nccl-tests.", "[A-Za-z0-9][A-Za-z0-9_.:/@-]*"),
            # Not an enum: which pools will do depends on the next two.
            Parameter(pool.name, pool.default, pool.description, "|".join(pool.choices)),
            Parameter("nodes", str(own.nodes), "How many nodes. One needs no MPI operator.", COUNT_PATTERN),
            Parameter("gpus-per-node", str(own.gpus_per_node), "How many GPUs of each node.", COUNT_PATTERN),
            Parameter("min-bytes", own.min_bytes, f"The smallest message, {size}.", MESSAGE_SIZE_PATTERN),
            Parameter("max-bytes", own.max_bytes, f"The largest message, {size}.", MESSAGE_SIZE_PATTERN),
            Parameter("iterations", str(own.iterations), "How often each size is timed.", COUNT_PATTERN),
            Parameter(
                "min-bus-bandwidth",
                f"{own.min_bus_bandwidth:.3f}".rstrip("0").rstrip("."),
                "The GB/s that each collective must reach with its largest message, such as 0.25; 0 for no floor.",
                r"[0-9]+(\.[0-9]+)?",
            ),
        ]
        if self.queue:
            wait = str(own.kueue.admission_minutes * 60)
            parameters.append(Parameter("admission-seconds", wait, "How many seconds to wait in Kueue.", COUNT_PATTERN))
        return {parameter.name: parameter for parameter in parameters}

    @property
    def template(self) -> Manifest:
        nodes = self.parameters["nodes"].ref
        one_node, several_nodes = f"'{nodes}' == '1'", f"'{nodes}' != '1'"
        requires = [Requirement(MPI_API, "MPIJob", MPI_OPERATOR.remedy(self.site), unless={"nodes": "1"})]
        if self.queue:
            requires.append(Requirement(KUEUE_API, "LocalQueue", KUEUE.remedy(self.site), unless={"nodes": "1"}))
        templates = [
            in_order(
                "measure",
                call("check"),
                call("submit", when=several_nodes),
                call("follow", when=several_nodes),
                call("one-node", when=one_node),
                call("report"),
            ),
            self._check,
            self._job.submit_step,
            self._follow,
            self._one_node,
            self._report,
            in_order("clean-up", call("delete-job", when=several_nodes)),
            self._kubectl_step("delete-job", "delete-job.sh", {}, minutes=10),
        ]
        # Two jobs that each held some of the nodes would wait for each other.
        turns = {} if self.queue else {"synchronization": {"mutexes": [{"name": NAME}]}}
        return workflow_template(
            NAME,
            "Measures the bandwidth of NCCL's collectives between GPUs.",
            self.site,
            self.origin,
            list(self.parameters.values()),
            templates,
            deadline_hours=self._follow_minutes // 60 + 2,
            requires=requires,
            onExit="clean-up",
            **turns,
        )

    @property
    def cron(self) -> Json:
        spec = {
            "schedules": [self.own.schedule],
            "timezone": "Etc/UTC",
            "concurrencyPolicy": "Forbid",
            "suspend": not self.own.scheduled,
            "workflowSpec": {"workflowTemplateRef": {"name": NAME}},
        }
        return kube_object(ARGO_API, "CronWorkflow", f"{NAME}-scheduled", self.site.namespace, spec=spec)

    @property
    def _job_minutes(self) -> int:
        return self.own.start_minutes + len(COLLECTIVES) * self.own.timeout_minutes + _SLACK_MINUTES

    @property
    def _follow_minutes(self) -> int:
        return (self.own.kueue.admission_minutes if self.queue else 0) + self._job_minutes + _SLACK_MINUTES

    @property
    def _requests(self) -> dict[str, str]:
        return {"cpu": self.own.cpu, "memory": self.own.memory}

    @property
    def _gpus(self) -> Json:
        return {"limits": {GPU: self.parameters["gpus-per-node"].ref}}

    def _env(self, *names: str) -> dict[str, str]:
        return parameter_env(*(self.parameters[name] for name in names if name in self.parameters))

    @property
    def _collectives_env(self) -> dict[str, str]:
        rank_env = {"NCCL_DEBUG": "WARN", **self.own.env}
        return {
            **self._env("nodes", "gpus-per-node", "min-bytes", "max-bytes", "iterations"),
            "COLLECTIVES": " ".join(COLLECTIVES),
            "TIMEOUT_SECONDS": str(self.own.timeout_minutes * 60),
            "RANK_ENV": lines(f"{name}={value}" for name, value in sorted(rank_env.items())),
        }

    @property
    def _job(self) -> MpiJob:
        image = self.parameters["image"].ref
        # Longer than `follow` waits, which can still describe the pods that did not start.
        patience = {"START_SECONDS": str(self.own.start_minutes * 60 + 120)}
        return MpiJob(
            site=self.site,
            launcher=Container(image, SCRIPTS / "launcher.sh", self._collectives_env | patience),
            launcher_placement=self.utility_pool.placement,
            worker=Container(
                image, SCRIPTS / "sshd.sh", {}, [_SHARED_MEMORY], {"requests": self._requests, **self._gpus}
            ),
            worker_placement=self.pools.placement,
            nodes=self.parameters["nodes"],
            gpus_per_node=self.parameters["gpus-per-node"],
            deadline_seconds=self._job_minutes * 60,
            queue=self.queue,
        )

    def _kubectl_step(self, name: str, script: str, env: dict[str, str], *, minutes: int, logs: bool = False) -> Json:
        env = {**env, "NAMESPACE": self.site.namespace, "JOB": JOB, "QUEUE": self.queue or ""}
        main = Container(self.settings.images.kubectl, SCRIPTS / script, env, [OUT] if logs else [])
        uploads = [results(self.site, self.own.bucket, NAME)] if logs else []
        step = pod_step(name, self.utility_pool.placement, main, minutes=minutes, uploads=uploads)
        return {**step, "serviceAccountName": ACCOUNT}

    @property
    def _check(self) -> Json:
        room = (f"{pool.name} {self.site.usable_nodes(pool)} {pool.node_type.gpus}" for pool in self.pools.choices)
        env = {
            "POOLS": lines(room),
            "MOST_ADMISSION_SECONDS": str(self.own.kueue.admission_minutes * 60),
            "NO_OPERATOR": MPI_OPERATOR.remedy(self.site),
            "NO_KUEUE": KUEUE.remedy(self.site),
        }
        return self._kubectl_step("check", "check-nccl.sh", checked_env(*self.parameters.values()) | env, minutes=10)

    @property
    def _follow(self) -> Json:
        env = {
            **self._env("admission-seconds"),
            "OUT": OUT.path,
            "OPERATOR_SECONDS": "120",
            "START_SECONDS": str(self.own.start_minutes * 60),
            "RUN_SECONDS": str(self._job_minutes * 60),
            "POLL_SECONDS": "5",
        }
        return self._kubectl_step("follow", "follow-job.sh", env, minutes=self._follow_minutes, logs=True)

    @property
    def _one_node(self) -> Json:
        main = Container(
            self.parameters["image"].ref,
            SCRIPTS / "one-node.sh",
            {**self._collectives_env, "OUT": OUT.path},
            [OUT, _SHARED_MEMORY],
            {"requests": self._requests},
        )
        uploads = [results(self.site, self.own.bucket, NAME)]
        step = pod_step("one-node", self.pools.placement, main, minutes=self._job_minutes, uploads=uploads)
        # A quantity can come from a parameter only through a patch.
        return {**step, "podSpecPatch": json.dumps({"containers": [{"name": "main", "resources": self._gpus}]})}

    @property
    def _report(self) -> Json:
        inputs = scratch("in", "/in")
        log = f"{inputs.path}/launcher.log"
        env = {
            **parameter_env(*self.parameters.values()),
            "COLLECTIVES": " ".join(COLLECTIVES),
            "WORKFLOW": "{{workflow.name}}",
            "LOG": log,
            "OUT": OUT.path,
        }
        return pod_step(
            "report",
            self.utility_pool.placement,
            Container(self.settings.images.python, SCRIPTS / "nccl_report.py", env, [OUT, inputs]),
            minutes=10,
            downloads=[download(self.site.store, "log", log, self.own.bucket, f"{results_key(NAME)}/launcher.log")],
            uploads=[results(self.site, self.own.bucket, NAME)],
        )
