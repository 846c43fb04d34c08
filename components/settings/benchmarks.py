"""`foxhunt:benchmarks`: the WorkflowTemplates that measure the GPUs, the network and the storage."""

from typing import Annotated

from pydantic import Field

from components.settings.base import (
    BucketRef,
    Bytes,
    Image,
    Model,
    Name,
    PoolRef,
    Positive,
    Quantity,
    Schedule,
    Switchable,
    VolumeRef,
    matching,
    section,
)
from components.settings.workflows import Command, Line, RelativePath, Variable

MESSAGE_SIZE_PATTERN = r"[1-9][0-9]{0,11}[KMG]?"

MessageSize = Annotated[str, matching(MESSAGE_SIZE_PATTERN, "a number of bytes, with K, M or G for powers of 1024")]
Properties = dict[Annotated[str, matching(r"\w[\w.-]*", "the name of a Presto property")], Line]


class Benchmark(Switchable):
    enabled: bool = False
    """Whether the stack declares this template."""
    pool: PoolRef = "ci-training-l40s"
    """The GPU pool, unless a run names another."""
    bucket: BucketRef = "foxhunt-training-results"
    """Where the results go, under benchmarks/."""


class KueueSettings(Model):
    enabled: bool = False
    """Whether MPIJobs wait in a Kueue queue, which the stack then declares; install Kueue first."""
    queue: Name = "foxhunt-gpus"
    """The name of the ClusterQueue and of its LocalQueue."""
    admission_minutes: Positive = 60
    """How long a job may wait in the queue; a run may ask for less."""


class NcclSettings(Benchmark):
    image: Image | None = None
    """An image with sshd, Open MPI and nccl-tests; by default images/nccl-tests in the stack's registry."""
    nodes: Positive = 2
    """How many nodes take part, unless a run says otherwise."""
    gpus_per_node: Positive = 1
    """How many GPUs of each node take part, unless a run says otherwise."""
    min_bytes: MessageSize = "1K"
    """The smallest message, unless a run says otherwise."""
    max_bytes: MessageSize = "256M"
    """The largest message, unless a run says otherwise."""
    iterations: Positive = 20
    """How often each size is timed, unless a run says otherwise."""
    min_bus_bandwidth: Annotated[float, Field(ge=0, lt=10_000)] = 0
    """The bus bandwidth in GB/s that each collective must reach with its largest message; 0 for no floor."""
    env: dict[Variable, Line] = {}
    """More environment variables for every rank, such as NCCL_SOCKET_NTHREADS."""
    cpu: Quantity = "4"
    """The CPU that each node's pod requests."""
    memory: Bytes = "16Gi"
    """The memory that each node's pod requests."""
    start_minutes: Positive = 30
    """How long an admitted job may take to get its nodes and its image."""
    timeout_minutes: Positive = 15
    """How long one collective may take before it is stopped and the next one starts."""
    scheduled: bool = False
    """Whether the CronWorkflow runs; each run is paid for, and needs GPU quota for all its nodes."""
    schedule: Schedule = "30 8 * * *"
    """When the CronWorkflow runs, in UTC."""
    kueue: KueueSettings = section()
    """Admission through Kueue; without it, runs take turns on an Argo mutex."""


class ServerSettings(Model):
    image: Image | None = None
    """The server's image, with bash; by default presto-coordinator or presto-worker in the stack's registry."""
    properties: Properties = {}
    """Additions and corrections to the server's config.properties."""
    catalog: Properties = {}
    """Additions and corrections to the server's catalog/hive.properties."""


class CoordinatorSettings(ServerSettings):
    command: Command = ["/opt/presto-server/bin/launcher", "run", "--etc-dir={etc}", "--data-dir={state}"]
    """Runs the coordinator, where `{etc}` is its configuration, `{state}` a scratch folder and `{port}` its port."""
    cpu: Quantity = "1"
    """The CPU that the coordinator requests."""
    memory: Bytes = "8Gi"
    """The coordinator's memory, of which three quarters are its heap."""


class WorkerSettings(ServerSettings):
    command: Command = ["presto_server", "--etc-dir={etc}", "--logtostderr=1"]
    """Runs a worker, where `{etc}` is its configuration, `{state}` a scratch folder and `{port}` its port."""
    count: Annotated[int, Field(ge=1, le=8)] = 1
    """How many workers there are; each takes one GPU of the same node."""
    cpu: Quantity = "5"
    """The CPU that each worker requests."""
    memory: Bytes = "64Gi"
    """Each worker's memory."""
    env: dict[Variable, Line] = {"KVIKIO_TASK_SIZE": "16MiB", "KVIKIO_NTHREADS": "16"}
    """The workers' environment, unless a run replaces it; KvikIO's sizes may have a unit."""


class GdsSettings(Benchmark):
    gds: bool = True
    """Whether workers read with GPUDirect Storage or with POSIX calls, unless a run says otherwise."""
    claim: VolumeRef = "test-data-pvc"
    """The volume that holds the tables."""
    directory: RelativePath = "tpch"
    """Where in the volume the tables are, as sfN/TABLE/*.parquet."""
    scale_factor: Positive = 10
    """The TPC-H scale factor, unless a run names another."""
    iterations: Annotated[int, Field(ge=1, le=99)] = 3
    """How often each query is timed, unless a run says otherwise."""
    coordinator: CoordinatorSettings = section()
    """Presto's coordinator."""
    worker: WorkerSettings = section()
    """Presto's native workers, built with Velox and cuDF."""
    timeout_minutes: Positive = 120
    """How long all the queries together may take."""
    flush_minutes: Positive = 10
    """How long nsys may take to write a report."""


class BenchmarkImages(Model):
    kubectl: Image = (
        "docker.io/alpine/k8s:1.36.2@sha256:44ef4942e171939b9c665a4a84beb80e2dcdb9a24330d4651cfdfd2e9deecc47"
    )
    """An image with bash and a kubectl within one minor version of the cluster's."""
    python: Image = (
        "docker.io/library/python:3.13-alpine3.22"
        "@sha256:e81548ac35b07a3bd4805f275107592ef458b1e893c0e04d45aedaa19416cca5"
    )
    """An image with Python 3.11 or later."""


class BenchmarkSettings(Model):
    nccl: NcclSettings = section()
    """`nccl-test`, which times NCCL's collectives."""
    gds: GdsSettings = section()
    """`gds-benchmark`, which times queries that read Parquet into GPU memory."""
    images: BenchmarkImages = section()
    """The images of the steps that need no GPU."""
