"""From a ref to a binary in MinIO. `ensure-binary` is just these steps; the GPU templates start with them.

The binary travels as a bundle in a bucket, not on a claim, so that pods on several nodes can use it at once.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from components.site import Site
from components.workflows.settings import WorkflowSettings
from components.workflows.shared.gpu_pools import GpuPools, capability
from components.workflows.shared.images import builder_image
from components.workflows.shared.parameters import Parameter, checked_env, input_env, input_ref, lines, literal
from components.workflows.shared.script import SCRIPTS
from components.workflows.shared.steps import (
    OUT,
    Container,
    Mount,
    call,
    claim_mount,
    output,
    output_ref,
    pod_step,
    scratch,
    secret_mounts,
)
from components.workflows.shared.store import client_env, upload
from foxcore.errors import InputError
from foxcore.objects.manifest import Json

COMMIT_REF = Parameter(
    "commit-ref",
    "HEAD",
    "A branch, tag or commit, such as main, v1.2 or 737c2c1.",
    pattern="[A-Za-z0-9_][A-Za-z0-9_./@+~^#=,-]*",
)
FEATURES = Parameter(
    "features", "", "Cargo features, separated by commas.", pattern="([A-Za-z0-9_][A-Za-z0-9_/,.+-]*)?"
)

RESOLVED = ("commit", "short-commit", "compute-cap", "bundle-key")
"""What `resolve` hands to the later steps."""
UNRESOLVED = "unresolved"
"""Each of its outputs, if it fails."""

# The same in the build and on the GPU, since a binary may have them compiled in.
WORKSPACE = scratch("workspace", "/workspace")
TARGET_PATH = "/cargo-target"
CARGO_ENV = {
    "SOURCE_DIR": f"{WORKSPACE.path}/src",
    "CARGO_TARGET_DIR": TARGET_PATH,
    "CARGO_HOME": f"{TARGET_PATH}/cargo-home",
    "CARGO_TERM_COLOR": "always",
    "CUDA_COMPUTE_CAP": input_ref("compute-cap"),
    "LD_LIBRARY_PATH": "/usr/local/nvidia/lib64:/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64",
    "SQLX_OFFLINE": "true",
}


def resolved(*names: str) -> dict[str, str]:
    """Arguments for a step that comes after `resolve`."""
    return {name: output_ref("resolve", name) for name in names}


@dataclass(frozen=True)
class Build:
    settings: WorkflowSettings
    site: Site
    gpu_pools: GpuPools
    cache_claim: str
    parameters: Sequence[Parameter]
    """All of the workflow's: `resolve` comes first, so it checks them."""
    with_tests: bool = False

    def __post_init__(self) -> None:
        pool = self.gpu_pools.default
        if not capability(pool):
            raise InputError(
                f"{self.site.stack_file.at('nodeTypes', pool.node_type.name)}: Binaries are built for the pool "
                f'{pool.name!r}, so its node type {pool.node_type.name} needs a computeCapability, such as "8.9".'
            )

    def calls(self, *checks: Json) -> list[Json]:
        """`checks` run as soon as the parameters are known to be good, before any node is woken."""
        return [call("resolve"), *checks, *self.compile_unless_kept(resolved)]

    def compile_unless_kept(self, arguments: Callable[..., dict[str, str]]) -> list[Json]:
        """`arguments` says where the values of `RESOLVED` with the given names are."""
        missing = f"{output_ref('look-up', 'kept')} != true"
        return [
            call("look-up", arguments("bundle-key")),
            call("compile", arguments("commit", "compute-cap", "bundle-key"), when=missing),
        ]

    @property
    def templates(self) -> list[Json]:
        return [self._resolve(), self._look_up(), self._compile()]

    def _resolve(self) -> Json:
        recipe = json.dumps([builder_image(self.settings, self.site), self._recipe()], sort_keys=True)
        env = {
            **checked_env(*self.parameters),
            "POOL_CAPABILITIES": " ".join(f"{pool.name}={capability(pool)}" for pool in self.gpu_pools.choices),
            "PACKAGE": self.settings.build.package,
            "BUCKET": self.settings.buckets.binaries,
            "RECIPE": hashlib.sha256(recipe.encode()).hexdigest(),
            "OUT": OUT.path,
        }
        return pod_step(
            "resolve",
            self.site.pools[self.settings.utility_pool].placement,
            self._git("resolve.sh", env, OUT),
            minutes=10,
            outputs=[output(name, UNRESOLVED, reported=name in ("commit", "binary")) for name in (*RESOLVED, "binary")],
        )

    def _look_up(self) -> Json:
        env = {**input_env("bundle-key"), "BUCKET": self.settings.buckets.binaries, "OUT": OUT.path}
        return pod_step(
            "look-up",
            self.site.pools[self.settings.utility_pool].placement,
            Container(self.site.store.image, SCRIPTS / "look-up.sh", {**env, **client_env(self.site.store)}, [OUT]),
            minutes=10,
            inputs=["bundle-key"],
            outputs=[output("kept", "false")],
        )

    def _compile(self) -> Json:
        build, store, bucket = self.settings.build, self.site.store, self.settings.buckets.binaries
        features = FEATURES.ref if FEATURES in self.parameters else ""
        checkout = self._git("checkout.sh", {**input_env("commit"), "SOURCE_DIR": CARGO_ENV["SOURCE_DIR"]}, WORKSPACE)
        main = Container(
            builder_image(self.settings, self.site),
            SCRIPTS / "compile.sh",
            {**self._recipe(), "FEATURES": features, "OUT": OUT.path},
            [WORKSPACE, claim_mount("cargo-target", TARGET_PATH, self.cache_claim), OUT, *secret_mounts(build.secrets)],
            {"requests": {"cpu": build.cpu, "memory": build.memory}},
        )
        key = input_ref("bundle-key")
        return pod_step(
            "compile",
            self.site.pools[build.pool].placement,
            main,
            minutes=build.timeout_minutes,
            before={"checkout": checkout},
            inputs=["commit", "compute-cap", "bundle-key"],
            uploads=[
                upload(store, "bundle", f"{OUT.path}/bundle.tar.gz", bucket, key),
                upload(store, "bundle-checksum", f"{OUT.path}/bundle.sha256", bucket, f"{key}.sha256"),
            ],
        )

    def _recipe(self) -> dict[str, str]:
        """The settings that decide what comes out of a build."""
        build = self.settings.build
        return {
            **CARGO_ENV,
            **{name: literal(value) for name, value in build.env.items()},
            "PACKAGE": build.package,
            "EXAMPLE": build.example,
            "HOOK": lines(build.hook),
            "KEEP": " ".join(build.keep),
            "BUILD_COMMAND": lines(build.command),
            "TEST_COMMAND": lines(build.test_command if self.with_tests else []),
        }

    def _git(self, script: str, env: dict[str, str], mount: Mount) -> Container:
        """The key is mounted in no container that runs the repository's code."""
        git = self.settings.git
        key = Mount("git-key", "/etc/git-ssh", {"secret": {"secretName": git.key_secret, "defaultMode": 0o400}}, True)
        access = {"REPOSITORY": literal(git.url), "GIT_KEY_DIR": key.path, "KNOWN_HOSTS": lines(git.known_hosts)}
        return Container(self.settings.images.git, SCRIPTS / script, {**env, **access}, [key, mount])
