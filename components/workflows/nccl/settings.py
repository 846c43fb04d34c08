"""`nccl-test` in the stack file."""

from typing import Annotated

from pydantic import AfterValidator, Field

from components.workflows.shared.settings import Benchmark, Line, Variable
from foxcore.argo.schedule import without_names
from foxcore.settings.base import Bytes, Image, Model, Name, Positive, Quantity, Schedule, matching, section

MESSAGE_SIZE_PATTERN = r"[1-9][0-9]{0,11}[KMG]?"
MessageSize = Annotated[str, matching(MESSAGE_SIZE_PATTERN, "a number of bytes, with K, M or G for powers of 1024")]


class KueueSettings(Model):
    enabled: bool = False
    """Whether MPIJobs wait in a Kueue queue, which the stack then declares; `charts` can install Kueue."""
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
    schedule: Annotated[Schedule, AfterValidator(without_names)] = "30 8 * * *"
    """When the CronWorkflow runs, in UTC. Days and months are numbers."""
    kueue: KueueSettings = section()
    """Admission through Kueue; without it, runs take turns on an Argo mutex."""
