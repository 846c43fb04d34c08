"""Where one sandbox keeps its files. Sandboxes in different folders know nothing of each other."""

import os
import platform
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.toolchain.cache import cache_dir

FOLDER_VARIABLE = "FOXHUNT_SANDBOX"


@dataclass(frozen=True)
class SandboxState:
    folder: Path

    @classmethod
    def current(cls) -> Self:
        if platform.system() != "Linux":
            raise SandboxError("The sandbox needs Linux, as Kubernetes' servers do. `foxctl preview` runs anywhere.")
        return cls(Path(os.environ.get(FOLDER_VARIABLE) or cache_dir() / "sandbox").resolve())

    @property
    def kubeconfig(self) -> Path:
        return self.folder / "kubeconfig"

    @property
    def certificate(self) -> Path:
        return self.folder / "tls.crt"

    @property
    def key(self) -> Path:
        return self.folder / "tls.key"

    @property
    def home(self) -> Path:
        """Stands in for the user's home, so that no tool finds their kubeconfig, keys or Pulumi state."""
        return self.folder / "home"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    @property
    def commands(self) -> Path:
        """A `pulumi`, a `kubectl` and so on that reach only this sandbox."""
        return self.folder / "bin"

    @property
    def programs(self) -> Path:
        """First on the PATH of each pod that runs."""
        return self.folder / "programs"

    @property
    def provider_port(self) -> Path:
        """Written by the simulator once it is ready."""
        return self.folder / "provider.port"

    @property
    def wants_argo(self) -> Path:
        """There from `up --argo` until `down`, since a crash may take the controller too."""
        return self.folder / "wants-argo"

    @property
    def _mark(self) -> Path:
        return self.folder / ".foxhunt-sandbox"

    def create(self) -> None:
        """Starts from an empty folder that only this user can read."""
        self.remove()
        try:
            self.folder.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise SandboxError(f"Cannot create the sandbox's folder {self.folder}: {error.strerror}") from error
        self._mark.touch()
        self.home.mkdir()
        self.logs.mkdir()

    def remove(self) -> None:
        if not self.folder.exists():
            return
        if not self._mark.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise SandboxError(
                f"{self.folder} holds files that no sandbox made. Set {FOLDER_VARIABLE} to a new folder."
            )
        remove_tree(self.folder)

    def remove_all_but(self, kept: Collection[Path]) -> None:
        for path in set(self.folder.iterdir()) - {*kept, self._mark, self.wants_argo, self.home, self.logs}:
            remove_tree(path) if path.is_dir() else path.unlink()


def remove_tree(folder: Path) -> None:
    """A disk may hold folders that not even their owner may write."""
    for parent, names, _ in os.walk(folder):
        for inner in (Path(parent, name) for name in names):
            if not inner.is_symlink():
                inner.chmod(0o700)
    shutil.rmtree(folder)
