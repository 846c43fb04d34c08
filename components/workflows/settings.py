"""`foxhunt:workflows` and `foxhunt:benchmarks`, which gather the settings of each workflow."""

from typing import Annotated, Any

from pydantic import ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

from components.workflows.ensure_binary.settings import EnsureBinarySettings
from components.workflows.gds.settings import GdsSettings
from components.workflows.load_data.settings import LoadDataSettings
from components.workflows.nccl.settings import NcclSettings
from components.workflows.nsys_test.settings import NsysTestSettings
from components.workflows.shared.settings import (
    BenchmarkImages,
    BucketSettings,
    BuildSettings,
    DataSettings,
    GitSettings,
    ImageSettings,
    Line,
)
from components.workflows.train_multi_seed.settings import TrainSettings
from foxcore.settings.base import (
    Count,
    Model,
    PoolRef,
    Switchable,
    section,
    unchecked,
)


def _used_by(*templates: str) -> WrapValidator:
    def validate(raw: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        used = any(name not in info.data or info.data[name].enabled for name in templates)
        return handler(raw) if used else unchecked(raw, handler, info)

    return WrapValidator(validate)


class EngineerSettings(Model):
    groups: list[Line] = []
    """The Kubernetes groups that get the `foxctl-user` Role."""
    users: list[Line] = []
    """The Kubernetes users that get the `foxctl-user` Role."""


class WorkflowSettings(Switchable):
    ensure_binary: EnsureBinarySettings = section()
    """The template that builds the training binary once for each commit."""
    nsys_test: NsysTestSettings = section()
    """The template that profiles one test."""
    train_multi_seed: TrainSettings = section()
    """The template that trains once for each seed and fold."""
    load_data: LoadDataSettings = section()
    """The template that fills a claim from the data bucket."""
    utility_pool: PoolRef = "platform"
    """An always-on pool for the small steps, so that a bad run fails before it wakes a node."""
    node_wait_minutes: Count = 60
    """How long a step may wait for a node before it fails; 0 for as long as its workflow's deadline allows."""
    git: GitSettings = section()
    """Where the code is."""
    images: ImageSettings = section()
    """The images of the steps."""
    build: Annotated[BuildSettings, _used_by("ensure_binary", "nsys_test", "train_multi_seed")] = section()
    """How the code is compiled."""
    data: Annotated[DataSettings, _used_by("nsys_test", "train_multi_seed")] = section()
    """The data that GPU pods read."""
    buckets: Annotated[BucketSettings, _used_by("ensure_binary", "nsys_test", "train_multi_seed", "load_data")] = (
        section()
    )
    """Which bucket holds what."""
    lock_team_templates: bool = False
    """Whether each step of the workflows in manifests/ gets a lock for every claim that it mounts, as ours do."""
    engineers: EngineerSettings = section()
    """Who may use `foxctl run`, `fetch` and `compare` without an admin kubeconfig."""

    @property
    def clones(self) -> bool:
        """Whether any template needs the git key."""
        return self.enabled and any(t.enabled for t in (self.ensure_binary, self.nsys_test, self.train_multi_seed))


class BenchmarkSettings(Model):
    nccl: NcclSettings = section()
    """`nccl-test`, which times NCCL's collectives."""
    gds: GdsSettings = section()
    """`gds-benchmark`, which times queries that read Parquet into GPU memory."""
    images: BenchmarkImages = section()
    """The images of the steps that need no GPU."""
