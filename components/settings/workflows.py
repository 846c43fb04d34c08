"""`foxhunt:workflows`: what the WorkflowTemplates build, where they run, and the data that they read."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

from components.settings.base import (
    BucketRef,
    Bytes,
    Image,
    Model,
    ObjectName,
    PoolRef,
    Positive,
    Quantity,
    Switchable,
    VolumeRef,
    matching,
    section,
    unchecked,
)

PATH_PATTERN = r"[A-Za-z0-9_][A-Za-z0-9_.=-]*(/[A-Za-z0-9_][A-Za-z0-9_.=-]*)*"

Line = Annotated[str, matching(r"(?!.*\{\{)[^\n\r\0]*", "one line without '{{', which Argo would substitute")]
Command = Annotated[list[Line], Field(min_length=1)]
Variable = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", "the name of an environment variable")]
RelativePath = Annotated[str, matching(PATH_PATTERN, "a relative path such as futures/2025")]
CargoName = Annotated[str, matching(r"[A-Za-z0-9_][A-Za-z0-9_-]*", "the name of a cargo package or target")]


def _used_by(*templates: str) -> WrapValidator:
    def validate(raw: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        used = any(name not in info.data or info.data[name].enabled for name in templates)
        return handler(raw) if used else unchecked(raw, handler, info)

    return WrapValidator(validate)


def _unless_staged(raw: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
    return unchecked(raw, handler, info) if info.data.get("source") == "bucket" else handler(raw)


class GitSettings(Model):
    url: Annotated[Line, matching(r".+", "a repository's address")] = (
        "ssh://git@gitlab-gitlab-shell.foxhunt.svc.cluster.local:2222/root/foxhunt.git"
    )
    """The repository that the templates build."""
    key_secret: ObjectName = "argo-git-ssh-key"
    """The Secret whose `ssh-privatekey` may read the repository."""
    known_hosts: list[Line] = []
    """The git server's host keys, as `ssh-keyscan` prints them; if empty, `known_hosts` in the key's Secret is used."""


class ImageSettings(Model):
    git: Image = "docker.io/alpine/git:v2.49.1@sha256:c0280cf9572316299b08544065d3bf35db65043d5e3963982ec50647d2746e26"
    """An image with a POSIX shell, git and ssh, which is the only one to see the git key."""
    builder: Image | None = None
    """The image that compiles; by default images/builder in the stack's registry."""
    runtime: Image | None = None
    """The image that runs on GPUs, with nsys; by default images/training-runtime in the same registry."""


class BuildSettings(Model):
    pool: PoolRef = "ci-compile"
    """The CPU pool that compiles."""
    package: CargoName = "ml"
    """The cargo package to build."""
    example: CargoName = "train_baseline_rl"
    """The cargo example that is the training binary."""
    command: Command = ["cargo", "build", "--release"]
    """Builds the training binary; the package, the example and the features are appended."""
    test_command: Command = ["cargo", "test", "--release", "--lib", "--no-run"]
    """Builds the one test binary that `nsys-test` profiles; the package is appended."""
    hook: list[Line] = ["bash", "scripts/ptx-cache-invalidate.sh", "{target}/.ptx_cache"]
    """A command to run in the checkout before cargo, where `{target}` is cargo's target directory; empty for none."""
    env: dict[Variable, Line] = {}
    """More environment variables for the build; changing them changes which kept binary is used."""
    cpu: Quantity = "8"
    """The CPU that a build requests; it may use more."""
    memory: Bytes = "16Gi"
    """The memory that a build requests; it may use more."""
    timeout_minutes: Positive = 90
    """How long a build may take once it has a node."""


class DataSettings(Model):
    source: Literal["claim", "bucket"] = "claim"
    """Whether GPU pods mount the claim, which one node has at a time, or each download a copy from the bucket."""
    claim: Annotated[VolumeRef, WrapValidator(_unless_staged)] = "training-data-pvc"
    """The volume that is mounted at /data."""
    directories: dict[Variable, RelativePath] = {
        "FOXHUNT_TEST_DATA": "futures-baseline",
        "TEST_DATA_DIR": "futures-baseline",
        "FOXHUNT_MBP10_DATA": "futures-baseline-mbp10",
        "FOXHUNT_TRADES_DATA": "futures-baseline-trades",
    }
    """The directories of the claim or the bucket that must hold data, by the variable that points a run at each."""
    staged_size: Bytes = "50Gi"
    """The room on the node's root volume that a pod requests for its copy of the data."""


class BucketSettings(Model):
    data: BucketRef = "foxhunt-training-data"
    """Training data, which `load-data` copies to a claim and staged runs download."""
    binaries: BucketRef = "foxhunt-binaries"
    """Binaries, by commit and build options."""
    models: BucketRef = "foxhunt-models"
    """The models of finished training runs."""
    results: BucketRef = "foxhunt-training-results"
    """Training results, and the profiles of `nsys-test`."""
    profiles: BucketRef = "foxhunt-training-artifacts"
    """The profiles of training runs."""


class EnsureBinarySettings(Switchable):
    pool: PoolRef = "ci-training-l40s"
    """The GPU pool that the binary is built for, unless a run names another."""
    cache_claim: VolumeRef = "cargo-target-cuda"
    """The volume that keeps cargo's downloads and compiled dependencies between builds."""
    deadline_hours: Positive = 6
    """How long the whole workflow may take, waiting for locks and nodes included."""


class GpuRunSettings(Switchable):
    pool: PoolRef = "ci-training-l40s"
    """The GPU pool, unless a run names another."""
    cpu: Quantity = "4"
    """The CPU that a GPU pod requests."""
    memory: Bytes = "32Gi"
    """The memory that a GPU pod requests; it may use twice as much."""
    env: dict[Variable, Line] = {}
    """More environment variables for the GPU pod; nsys writes them into its report, so no secrets."""
    require_kernels: bool = True
    """Whether a profile in which no CUDA kernel ran fails the run."""


class NsysTestSettings(GpuRunSettings):
    cache_claim: VolumeRef = "cargo-target-cuda-test"
    """The volume that keeps cargo's downloads and compiled dependencies between builds."""
    test: Annotated[str, matching(r"\w+(::\w+)*", "the name of a Rust test")] = (
        "performance::test_real_data_single_epoch"
    )
    """The test to profile, unless a run names another."""
    timeout_minutes: Positive = 60
    """How long the test may run before it is stopped and its profile stored."""
    deadline_hours: Positive = 24
    """How long the whole workflow may take, waiting for locks and nodes included."""


class TrainSettings(GpuRunSettings):
    cache_claim: VolumeRef = "cargo-target-cuda"
    """The volume that keeps cargo's downloads and compiled dependencies between builds."""
    command: Command = ["{binary}", "--seed={seed}", "--fold={fold}", "--data-dir={data}", "--output-dir={models}"]
    """One run, where `{binary}`, `{seed}`, `{fold}`, `{data}`, `{models}` and `{results}` are filled in."""
    capture_range: Literal["cudaProfilerApi", "none"] = "cudaProfilerApi"
    """Whether a profile covers what the binary marks with cudaProfilerStart and cudaProfilerStop, or the whole run."""
    timeout_minutes: Positive = 720
    """How long one run may take before it is stopped."""
    deadline_hours: Positive = 168
    """How long the whole workflow may take, waiting for locks and nodes included."""


class LoadDataSettings(Switchable):
    claims: Annotated[list[VolumeRef], Field(min_length=1)] = ["training-data-pvc"]
    """The volumes that may be filled; the first is the default."""
    timeout_minutes: Positive = 360
    """How long the copy may take."""
    deadline_hours: Positive = 24
    """How long the whole workflow may take, waiting for the claim included."""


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
