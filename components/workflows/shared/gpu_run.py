"""What the GPU pods of `nsys-test` and `train-multi-seed` share: the binary, the data and the profile's files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from components.site import Site
from components.workflows.settings import WorkflowSettings
from components.workflows.shared.build import CARGO_ENV, TARGET_PATH, WORKSPACE
from components.workflows.shared.data import Data
from components.workflows.shared.images import runtime_image
from components.workflows.shared.parameters import input_env, input_ref, literal
from components.workflows.shared.settings import GpuRunSettings
from components.workflows.shared.steps import OUT, Container, scratch, secret_mounts
from components.workflows.shared.store import download, upload
from foxcore.objects.manifest import Json
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import GPU

KERNEL_SUMMARY_SUFFIX = "_cuda_gpu_kern_sum.csv"
PROFILE_FILES = {"profile": ".nsys-rep", "kernel-summary": KERNEL_SUMMARY_SUFFIX, "profile-facts": ".json"}
"""The suffix of each, by the name of its artifact."""

_BUNDLE_PATH = f"{WORKSPACE.path}/bundle.tar.gz"
_MINUTES_TO_STORE = 30
_MINUTES_TO_STAGE = 90


@dataclass(frozen=True)
class GpuRun:
    settings: WorkflowSettings
    own: GpuRunSettings
    site: Site

    @property
    def data(self) -> Data:
        return Data(self.settings, self.site)

    @property
    def requests(self) -> dict[str, str]:
        return {GPU: "1", "cpu": self.own.cpu, "memory": self.own.memory, **self.data.requests}

    @property
    def minutes(self) -> int:
        """The pod outlives the script's own timeout, so that a run that hangs still stores what it has."""
        return self.own.timeout_minutes + _MINUTES_TO_STORE + (_MINUTES_TO_STAGE if self.data.staged else 0)

    @property
    def downloads(self) -> list[Json]:
        bucket = self.settings.buckets.binaries
        return [
            download(self.site.store, "bundle", _BUNDLE_PATH, bucket, input_ref("bundle-key")),
            *self.data.downloads,
        ]

    def container(self, script: Path, env: Mapping[str, str]) -> Container:
        shared = {
            **CARGO_ENV,
            "CUBLAS_WORKSPACE_CONFIG": ":4096:8",
            "CUDA_VISIBLE_DEVICES": "0",
            "RUST_LOG": "info",
            **self.data.env,
            **{name: literal(value) for name, value in self.own.env.items()},
            **input_env("commit"),
            "WORKFLOW": "{{workflow.name}}",
            "BUNDLE": _BUNDLE_PATH,
            "OUT": OUT.path,
            "TIMEOUT_SECONDS": str(self.own.timeout_minutes * 60),
            "REQUIRE_KERNELS": str(self.own.require_kernels).lower(),
        }
        memory_limit = f"{-(-2 * parse_quantity(self.own.memory) // 2**20)}Mi"
        return Container(
            runtime_image(self.settings, self.site),
            script,
            {**shared, **env},
            [WORKSPACE, scratch("cargo-target", TARGET_PATH), self.data.mount, OUT, *secret_mounts(self.own.secrets)],
            {"requests": self.requests, "limits": {GPU: "1", "memory": memory_limit}},
        )

    def profile_uploads(self, bucket: str, stem: str) -> list[Json]:
        """The files that scripts/gpu.sh leaves of a profile, stored side by side."""
        return [
            upload(self.site.store, name, f"{OUT.path}/profile{suffix}", bucket, stem + suffix)
            for name, suffix in PROFILE_FILES.items()
        ]
