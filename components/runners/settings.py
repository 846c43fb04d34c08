"""A GitLab runner in the stack file."""

from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from foxcore.objects.quantity import parse_quantity
from foxcore.settings.base import (
    FILLS_NAMESPACE,
    Count,
    Image,
    Model,
    Name,
    PoolRef,
    Positive,
    Quantity,
    VolumeRef,
    matching,
    with_a_unit,
)
from foxcore.settings.resource import ReleaseSettings, Url

RunnerName = Annotated[
    str, matching(r"[a-z]([-a-z0-9]{0,28}[a-z0-9])?", "a name of up to 30 lower-case letters and digits")
]


class Allowance(Model):
    request: Quantity
    """What a job reserves, unless it asks for another amount."""
    limit: Quantity
    """The most that a job may use or ask for."""

    @field_validator("limit")
    @classmethod
    def _not_below_request(cls, limit: str, info: ValidationInfo) -> str:
        if parse_quantity(info.data.get("request", 0)) > parse_quantity(limit):
            raise ValueError(f"request ({info.data['request']}) is above limit ({limit}).")
        return limit


class JobMount(Model):
    path: Annotated[str, matching(r"(/[\w.@+-]+)+/?", "an absolute path")]
    """Where jobs see the volume."""
    read_only: bool = False
    """Mounts it read-only. It is still tied to one node."""


class RunnerSettings(ReleaseSettings):
    gitlab_url: Annotated[Url, FILLS_NAMESPACE] = "http://gitlab-webservice-default.{namespace}.svc.cluster.local:8181"
    """Where the runner asks for jobs and clones from. `{namespace}` stands for the stack's."""
    manager_pool: PoolRef = "gitlab"
    """Where the runner's manager runs."""
    pool: PoolRef
    """Where jobs run."""
    other_pools: list[PoolRef] = Field(default_factory=list)
    """Pools in the same zone that a job may choose instead."""
    image: Image = "rust:1.89-slim"
    """The image of a job that names none."""
    cpu: Allowance = Allowance(request="1", limit="2")
    """CPU for each job."""
    memory: Allowance = Allowance(request="2Gi", limit="4Gi")
    """Memory for each job."""
    gpus: Count | None = None
    """GPUs that each job requests: 1 on a GPU pool, otherwise 0."""
    volumes: dict[VolumeRef, JobMount] = Field(default_factory=dict)
    """Volumes that every job mounts. Give each runner its own."""
    secrets: list[Name] = Field(default_factory=list)
    """Secrets that every job gets as files, in /secrets/NAME/."""
    max_jobs: Positive | None = None
    """Fewer jobs at once than the pools and volumes allow."""
    runtime_class: Name | None = None
    """A RuntimeClass for jobs. A pod that names a missing one is rejected, and wakes no node."""
    start_timeout_minutes: Positive = 30
    """How long a job waits for its node, volumes and image."""
    longest_job_hours: Positive = 24
    """How long the old manager waits for its running jobs after an upgrade."""

    @field_validator("memory")
    @classmethod
    def _memory_has_a_unit(cls, memory: Allowance) -> Allowance:
        with_a_unit(memory.request)
        return memory


def runner_token(runner: str) -> str:
    first, *rest = runner.split("-")
    return f"{first}{''.join(map(str.capitalize, rest))}RunnerToken"
