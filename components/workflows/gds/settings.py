"""`gds-benchmark` in the stack file."""

from typing import Annotated

from pydantic import Field

from components.workflows.shared.settings import Benchmark, Command, Line, RelativePath, Variable
from foxcore.settings.base import Bytes, Image, Model, Positive, Quantity, VolumeRef, matching, section

Properties = dict[Annotated[str, matching(r"\w[\w.-]*", "the name of a Presto property")], Line]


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
    """Where in the volume the tables are, as `sfN/TABLE/*.parquet`."""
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
