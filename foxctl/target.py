"""What a command acts on: the user's own cluster, Scaleway account and Pulumi state, or the sandbox's.

A command turns its `--sandbox` flag into a Target and hands that down. Each method imports what it needs, so a
command that never reaches the cluster does not wait for the Kubernetes client to load.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar, cast

from foxcore.errors import InputError
from foxcore.project import Project

if TYPE_CHECKING:
    from scaleway import Client  # type: ignore[import-untyped]

    from foxctl.live.account import Account
    from foxctl.live.connection import Connection
    from foxctl.live.inventory import Inventory


Function = TypeVar("Function", bound=Callable[..., Any])


class Backend(NamedTuple):
    url: str | None
    environment: Mapping[str, str]
    """The one in which Pulumi would use it."""


class PulumiResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


class Target(ABC):
    simulated: ClassVar[bool]
    """For the wording of messages. What differs in behaviour belongs in a method."""

    @staticmethod
    def of(*, sandbox: bool) -> "Target":
        return SandboxTarget() if sandbox else RealTarget()

    @abstractmethod
    def connect(self) -> "AbstractContextManager[Connection]":
        """Says which cluster it is. Inside the block, a refused or unreachable API becomes an InputError."""

    @abstractmethod
    def account(self, connection: "Connection", cluster: "Inventory") -> "Account | None":
        """What Scaleway knows of the cluster. None if there are no keys."""

    @abstractmethod
    def scaleway(self) -> "AbstractContextManager[Client | None]":
        """A client of Scaleway's API, which needs no cluster. None if there are no keys."""

    @abstractmethod
    def backend(self, project: Project) -> Backend:
        """Where the stack's state is."""

    @abstractmethod
    def pulumi(self, project: Project, *arguments: str) -> PulumiResult:
        """Runs a Pulumi command on the project's stack, to its end."""

    @abstractmethod
    def preamble(self) -> list[str]:
        """The shell lines that make the commands printed after them reach this target."""

    def vouch_for(self, job: Mapping[str, Any]) -> None:  # noqa: B027
        """Says that foxctl wrote this Job, so that a sandbox may run it. Never for one read from the cluster."""

    def s3_url(self, url: str) -> str:
        """Where this machine reaches an S3 endpoint outside the cluster."""
        return url


class RealTarget(Target):
    """Whatever kubectl, scw and pulumi would reach from this shell."""

    simulated = False

    def connect(self) -> "AbstractContextManager[Connection]":
        from foxctl.live.connection import open_connection

        listed = os.environ.get("KUBECONFIG") or "~/.kube/config"
        return open_connection([Path(name).expanduser() for name in listed.split(os.pathsep) if name])

    def account(self, connection: "Connection", cluster: "Inventory") -> "Account | None":
        from foxctl.live.scaleway import client_from_environment, cluster_id, read_account

        client = client_from_environment()
        return read_account(client, cluster_id(cluster, connection.config.cluster.server)) if client else None

    def scaleway(self) -> "AbstractContextManager[Client | None]":
        from foxctl.live.scaleway import client_from_environment

        return nullcontext(client_from_environment())

    def backend(self, project: Project) -> Backend:
        from foxctl.live.state import backend_url

        return Backend(backend_url(project, os.environ), os.environ)

    def pulumi(self, project: Project, *arguments: str) -> PulumiResult:
        import subprocess

        command = ["pulumi", *arguments, f"--stack={project.stack}"]
        try:
            done = subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8", check=False)
        except FileNotFoundError:
            raise InputError("`pulumi` is not on the PATH. To try this with no account, pass --sandbox.") from None
        return PulumiResult(done.returncode, done.stdout, done.stderr)

    def preamble(self) -> list[str]:
        return []


class SandboxTarget(Target):
    """The current sandbox. It never reads the user's kubeconfig, keys or state."""

    simulated = True

    def connect(self) -> "AbstractContextManager[Connection]":
        from foxctl.live.connection import open_connection
        from foxctl.sandbox.processes import running_kubeconfig

        return open_connection([running_kubeconfig()], remark=", where Scaleway and the pods are simulated")

    def account(self, connection: "Connection", cluster: "Inventory") -> "Account | None":
        from foxctl.live.scaleway import cluster_id, read_account

        with self.scaleway() as client:
            return read_account(client, cluster_id(cluster, connection.config.cluster.server))

    def scaleway(self) -> "AbstractContextManager[Client | None]":
        from foxctl.sandbox.scaleway.api import simulated_api
        from foxctl.sandbox.scaleway.cloud import Cloud
        from foxctl.sandbox.state import SandboxState

        return simulated_api(Cloud(SandboxState.current().folder))

    def backend(self, project: Project) -> Backend:
        from foxctl.sandbox.sandbox import Sandbox
        from foxctl.sandbox.state import SandboxState

        return Backend(f"file://{Sandbox(SandboxState.current()).engine.backend}", {})

    def pulumi(self, project: Project, *arguments: str) -> PulumiResult:
        from foxctl.sandbox.processes import running_kubeconfig
        from foxctl.sandbox.sandbox import Sandbox
        from foxctl.sandbox.state import SandboxState

        running_kubeconfig()  # Raises if no sandbox is running.
        run = Sandbox(SandboxState.current()).engine.run(project, *arguments)
        return PulumiResult(run.exit_code, run.stdout, run.stderr)

    def preamble(self) -> list[str]:
        import shlex

        from foxctl.sandbox.rehearsal import install_commands
        from foxctl.sandbox.state import SandboxState

        folder = str(install_commands(SandboxState.current()))
        return [f'export PATH={shlex.quote(folder)}:"$PATH"']

    def vouch_for(self, job: Mapping[str, Any]) -> None:
        from foxctl.sandbox.runtime.vouched import Vouched
        from foxctl.sandbox.state import SandboxState

        Vouched(SandboxState.current().folder).add(dict(job))

    def s3_url(self, url: str) -> str:
        from foxctl.sandbox.processes import running_kubeconfig
        from foxctl.sandbox.runtime.container import Surroundings
        from foxctl.sandbox.runtime.runtime import addresses
        from foxctl.sandbox.state import SandboxState

        running_kubeconfig()  # Raises if no sandbox is running.
        known = addresses(SandboxState.current()).read()
        return Surroundings(minio=known.minio, outside=known.object_storage).local(url)


def also_takes_sandbox(function: Function) -> Function:
    """The first release had `sandbox=` in place of `target`."""

    @wraps(function)
    def either(*arguments: Any, **named: Any) -> Any:
        if "sandbox" in named:
            named["target"] = Target.of(sandbox=named.pop("sandbox"))
        return function(*arguments, **named)

    return cast(Function, either)
