"""Programs built from the Go modules that pins/ names, down to their checksums."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from foxctl.console import progress
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.toolchain.cache import cached
from foxctl.sandbox.toolchain.conda import conda_environment

PINS = Path(__file__).with_name("pins")
PROGRESS_SECONDS = 30
CONDA_GO = "go-nocgo=1.26"
# The first build is the longest wait that a user has. No debug data, no inlining outside the standard library, and a
# compiler that collects its garbage less often, together save about a third of it.
_QUICK_BUILD_FLAGS = ("-gcflags=all=-dwarf=false -l", "-gcflags=std=-dwarf=false")
_QUICK_BUILD_VARIABLES = {"GOGC": "400", "GOMEMLIMIT": "3GiB"}


@dataclass(frozen=True)
class GoProgram:
    name: str
    pins: str
    """The folder under pins/."""
    module: str
    package: str
    minutes: int
    """About how long the build takes on two cores."""
    linker_flags: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    """What to copy out of the module, by its new name. The build sees it, and it stays beside the program."""

    def installed(self) -> Path:
        pinned = [file.read_text() for file in sorted((PINS / self.pins).iterdir())]
        recipe = [self.package, self.linker_flags, *self.files, *self.files.values()]
        return cached(self.name, [*pinned, *recipe], self._build) / self.name

    def source(self) -> Path:
        """The module's folder in Go's module cache. This downloads it, and builds nothing."""
        return Path(json.loads(self._go(PINS / self.pins, "mod", "download", "-json", self.module))["Dir"])

    def _build(self, folder: Path) -> None:
        progress(f"Building {self.name} from its Go modules, once: about {self.minutes} minutes on two cores")
        shutil.copytree(PINS / self.pins, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        module = self.source()
        for name, pattern in self.files.items():
            (folder / name).write_bytes(b"\n---\n".join(file.read_bytes() for file in sorted(module.glob(pattern))))
        flags = [*_QUICK_BUILD_FLAGS, f"-ldflags=-s -w {self.linker_flags}"]
        self._go(folder, "build", "-o", self.name, *flags, self.package)

    def _go(self, folder: Path, *arguments: str) -> str:
        go, environment = _go_for(folder / "go.mod")
        started = time.monotonic()
        with (
            tempfile.TemporaryFile("w+") as output,
            tempfile.TemporaryFile("w+") as errors,
            subprocess.Popen([go, *arguments], cwd=folder, env=environment, stdout=output, stderr=errors) as process,
        ):
            while process.returncode is None:
                try:
                    process.wait(PROGRESS_SECONDS)
                except subprocess.TimeoutExpired:
                    progress(f"  {self.name}: go {arguments[0]} has run for {time.monotonic() - started:.0f} s")
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                raise SandboxError(f"Could not build {self.name}:\n{(errors.read() or output.read())[-2000:]}")
            return output.read()


def _go_for(go_mod: Path) -> tuple[Path, dict[str, str]]:
    """The Go on PATH if it is new enough for this module, or else conda-forge's, and the environment to run it in."""
    environment = {**_QUICK_BUILD_VARIABLES, **os.environ, "GOWORK": "off"}
    needed = _version(r"^go ([\d.]+)", go_mod.read_text())
    if on_path := shutil.which("go"):
        answer = subprocess.run([on_path, "version"], capture_output=True, text=True, cwd="/", check=False)
        if _version(r"go([\d.]+)", answer.stdout) >= needed:
            return Path(on_path), environment
    environment.pop("GOROOT", None)
    prefix = conda_environment(CONDA_GO)
    # conda-forge may lag by a patch release, which Go then fetches itself.
    return prefix / "bin" / "go", {**environment, "CGO_ENABLED": "0", "GOTOOLCHAIN": "auto"}


def _version(pattern: str, text: str) -> tuple[int, ...]:
    match = re.search(pattern, text, re.MULTILINE)
    return tuple(int(part) for part in match[1].split(".") if part) if match else ()
