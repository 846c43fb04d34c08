"""The settings that several workflows read: the code, the images, the data and the buckets."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, ValidatorFunctionWrapHandler, WrapValidator

from foxcore.settings.base import (
    FILLS_NAMESPACE,
    BucketRef,
    Bytes,
    Image,
    Model,
    Name,
    ObjectName,
    PoolRef,
    Positive,
    Quantity,
    Switchable,
    VolumeRef,
    matching,
    unchecked,
)

GIT_KEY = "gitSshKey"
PATH_PATTERN = r"[A-Za-z0-9_][A-Za-z0-9_.=-]*(/[A-Za-z0-9_][A-Za-z0-9_.=-]*)*"
_PYTHON = (
    "docker.io/library/python:3.13-alpine3.22@sha256:e81548ac35b07a3bd4805f275107592ef458b1e893c0e04d45aedaa19416cca5"
)

Line = Annotated[str, matching(r"(?!.*\{\{)[^\n\r\0]*", "one line without '{{', which Argo would substitute")]
Command = Annotated[list[Line], Field(min_length=1)]
Variable = Annotated[str, matching(r"[A-Za-z_][A-Za-z0-9_]*", "the name of an environment variable")]
RelativePath = Annotated[str, matching(PATH_PATTERN, "a relative path such as futures/2025")]
CargoName = Annotated[str, matching(r"[A-Za-z0-9_][A-Za-z0-9_-]*", "the name of a cargo package or target")]


def _unless_staged(raw: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
    return unchecked(raw, handler, info) if info.data.get("source") == "bucket" else handler(raw)


class GitSettings(Model):
    url: Annotated[Line, matching(r".+", "a repository's address"), FILLS_NAMESPACE] = (
        "ssh://git@gitlab-gitlab-shell.{namespace}.svc.cluster.local:2222/root/foxhunt.git"
    )
    """The repository that the templates build. `{namespace}` stands for the stack's."""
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
    python: Image = _PYTHON
    """An image with Python 3.11 or later, for the CronJob that enforces `nodeWaitMinutes`."""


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
    keep: list[Annotated[str, matching(rf"\.?{PATH_PATTERN}", "a relative path such as .ptx_cache")]] = [".ptx_cache"]
    """Files and folders of the target directory that go to the GPU with the binary, if the build leaves them."""
    env: dict[Variable, Line] = {}
    """More environment variables for the build; changing them changes which kept binary is used."""
    secrets: list[Name] = []
    """Secrets that a build gets as files, in /secrets/NAME/."""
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


class GpuRunSettings(Switchable):
    pool: PoolRef = "ci-training-l40s"
    """The GPU pool, unless a run names another."""
    cpu: Quantity = "4"
    """The CPU that a GPU pod requests."""
    memory: Bytes = "32Gi"
    """The memory that a GPU pod requests; it may use twice as much."""
    env: dict[Variable, Line] = {}
    """More environment variables for the GPU pod; nsys writes them into its report, so no secrets."""
    secrets: list[Name] = []
    """Secrets that the GPU pod gets as files, in /secrets/NAME/. A report does not record those."""
    require_kernels: bool = True
    """Whether a profile in which no CUDA kernel ran fails the run."""
    timeout_minutes: Positive


class Benchmark(Switchable):
    enabled: bool = False
    """Whether the stack declares this template."""
    pool: PoolRef = "ci-training-l40s"
    """The GPU pool, unless a run names another."""
    bucket: BucketRef = "foxhunt-training-results"
    """Where the results go, under benchmarks/."""


class BenchmarkImages(Model):
    kubectl: Image = (
        "docker.io/alpine/k8s:1.36.2@sha256:44ef4942e171939b9c665a4a84beb80e2dcdb9a24330d4651cfdfd2e9deecc47"
    )
    """An image with bash and a kubectl within one minor version of the cluster's."""
    python: Image = _PYTHON
    """An image with Python 3.11 or later."""
