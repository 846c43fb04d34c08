"""The real Pulumi engine, with a home, a state and secrets that belong to one sandbox."""

import json
import secrets
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import yaml
from pydantic import BaseModel, Field

from components.config import required_secrets
from components.loader import load_config, load_platform
from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxcore.project import PROJECT, STACK_FILE_VARIABLE, Project
from foxctl.sandbox.engine.run import Run
from foxctl.sandbox.engine.stack_copy import StackCopy, qualified
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.processes import Processes
from foxctl.sandbox.runtime.prepare import prepare_storage
from foxctl.sandbox.state import SandboxState
from foxctl.sandbox.stored import Stored
from foxctl.sandbox.toolchain.tools import pulumi_tools

ROLE = "pulumi"
_RUNS_THE_PROGRAM = ("up", "preview", "refresh", "destroy")


class _Vault(BaseModel):
    """Throwaway secrets, in clear and as Pulumi encrypted them."""

    passphrase: str = Field(default_factory=lambda: secrets.token_hex(16))
    stack: str | None = None
    salt: str = ""
    values: dict[str, str] = {}
    ciphertexts: dict[str, str] = {}

    def value(self, key: str) -> str:
        prefix = "glrt-" if key.endswith("RunnerToken") else ""
        return self.values.setdefault(key, f"{prefix}sandbox{secrets.token_hex(12)}")


class Engine:
    def __init__(self, state: SandboxState, processes: Processes) -> None:
        self._state = state
        self._processes = processes
        self._vault = Stored(state.folder / "secrets.json", _Vault)
        self.work_dir = state.folder / "project"
        self.backend = state.folder / "backend"

    @property
    def stack(self) -> str | None:
        """The name of the stack that this sandbox holds."""
        return self._vault.read().stack

    def secret(self, key: str) -> str:
        """The sandbox's value for one of the stack's secrets: a random one, unless it was set."""
        with self._vault.edit() as vault:
            return vault.value(qualified(key))

    def set_secret(self, key: str, value: str) -> None:
        with self._vault.edit() as vault:
            vault.values[qualified(key)] = value
            vault.ciphertexts.pop(qualified(key), None)

    @property
    def like_git(self) -> list[Path]:
        """The files that stand for the repository and the passphrase."""
        return [self.work_dir, self._vault.file]

    def forget_stack(self) -> None:
        """The next command creates it anew, from the salt in its file."""
        with self._vault.edit() as vault:
            vault.stack = None

    def start(self, project: Project, *arguments: str, **streams: Any) -> subprocess.Popen[str]:
        """Starts any Pulumi command, in a fresh process, on a fresh copy of the stack file."""
        self.prepare(project)
        if arguments[0] == "up":
            with suppress(InputError):  # The program will say what is wrong.
                prepare_storage(self._state, load_platform(project), self.secret)
        command = [str(pulumi_tools().cli), *arguments]
        if arguments[0] in _RUNS_THE_PROGRAM:
            command = [sys.executable, "-P", str(Path(__file__).with_name("launcher.py")), str(project.root), *command]
        return subprocess.Popen(
            command,
            cwd=self.work_dir,
            env=self.environment(project),
            stdin=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
            **streams,
        )

    def run(self, project: Project, *arguments: str) -> Run:
        """Runs any Pulumi command to its end, and keeps what it printed and did."""
        with NamedTemporaryFile("r", dir=self._state.folder, suffix=".events") as log:
            if arguments[0] in _RUNS_THE_PROGRAM:
                arguments = (*arguments, "--event-log", log.name)
            process = self.start(project, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
            stdout, stderr = process.communicate()
            return Run(process.returncode, stdout, stderr, [json.loads(line) for line in log if line.endswith("\n")])

    def kill(self) -> None:
        """Ends the running command as a power cut would, with its program and its plugins."""
        self._processes.kill(ROLE)

    def checkpoint(self) -> Json:
        """The stack's state as Pulumi last saved it. Empty before the first `up`."""
        for file in self.backend.glob(f".pulumi/stacks/{PROJECT}/*.json"):
            return json.loads(file.read_text())["checkpoint"].get("latest") or {}
        return {}

    def was_interrupted(self) -> bool:
        locked = any(self.backend.glob(".pulumi/locks/**/*.json"))
        return locked or bool(self.checkpoint().get("pending_operations"))

    def environment(self, project: Project) -> dict[str, str]:
        return {
            **self._processes.environment(ROLE),
            STACK_FILE_VARIABLE: str(project.stack_file),
            "FOXHUNT_SANDBOX_KUBECONFIG": str(self._state.kubeconfig),  # For the launcher alone.
            "PULUMI_STACK": project.stack,
            "PULUMI_HOME": str(self._home),
            "PULUMI_BACKEND_URL": f"file://{self.backend}",
            "PULUMI_CONFIG_PASSPHRASE": self._vault.read().passphrase,
            "PULUMI_DEBUG_PROVIDERS": f"scaleway:{self._state.provider_port.read_text()}",
            "PULUMI_DEBUG_COMMANDS": "true",  # For --event-log.
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
            "PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS": "true",
            "PULUMI_IGNORE_AMBIENT_PLUGINS": "true",
        }

    def prepare(self, project: Project) -> None:
        """Writes the stack file's copy, creating the stack the first time."""
        copy = StackCopy(project)
        stack_file = self.work_dir / f"Pulumi.{project.stack}.yaml"
        if self.stack is None:
            self._create_stack(project, stack_file)
        elif self.stack != project.stack:
            raise SandboxError(f"The sandbox holds the stack {self.stack}. First remove it: foxctl sandbox down")
        self._copy_project_file(project)
        self._link_locks(project)
        required = {}
        with suppress(InputError):  # The program will say what is wrong.
            required = required_secrets(load_config(project).settings)
        with self._vault.edit() as vault:
            keys = copy.secret_keys(vault.values, required)
            if new := [f"--secret={key}={vault.value(key)}" for key in keys if key not in vault.ciphertexts]:
                stack_file.write_text(yaml.safe_dump({"encryptionsalt": vault.salt}))
                self._quietly(project, "config", "set-all", *new)
                encrypted = yaml.safe_load(stack_file.read_text())["config"]
                vault.ciphertexts |= {key: value["secure"] for key, value in encrypted.items()}
        stack_file.write_text(copy.text(vault.salt, {key: vault.ciphertexts[key] for key in keys}))

    @property
    def _home(self) -> Path:
        return self._state.home / ".pulumi"

    def _create_stack(self, project: Project, stack_file: Path) -> None:
        plugin = pulumi_tools().kubernetes_plugin
        # The engine looks for the SDK's version. It warns if the plugin reports an older one.
        link = self._home / "plugins" / f"resource-kubernetes-v{version('pulumi-kubernetes')}" / plugin.name
        for folder in (link.parent, self.work_dir, self.backend):
            folder.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(plugin)
        self._copy_project_file(project)
        with self._vault.edit():
            pass  # Fixes the passphrase.
        self._quietly(project, "stack", "init", project.stack)
        with self._vault.edit() as vault:
            vault.stack, vault.salt = project.stack, yaml.safe_load(stack_file.read_text())["encryptionsalt"]

    def _copy_project_file(self, project: Project) -> None:
        try:
            (self.work_dir / "Pulumi.yaml").write_bytes((project.root / "Pulumi.yaml").read_bytes())
        except FileNotFoundError:
            raise SandboxError(f"{project.root} has no Pulumi.yaml. Make a project: foxctl init DIR") from None

    def _link_locks(self, project: Project) -> None:
        """The provider looks for a locked chart from the folder that the engine runs in."""
        if project.locks_dir.is_dir() and project.locks_dir.is_relative_to(project.root):
            link = self.work_dir / project.locks_dir.relative_to(project.root)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(project.locks_dir.resolve())

    def _quietly(self, project: Project, *arguments: str) -> None:
        command = [str(pulumi_tools().cli), *arguments, "--non-interactive"]
        done = subprocess.run(
            command, cwd=self.work_dir, env=self.environment(project), capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise SandboxError(f"pulumi {' '.join(arguments[:2])} failed in the sandbox:\n{done.stderr.strip()}")
