"""Turns a rendered container into a process of this machine. Only the paths of its mounts and addresses change."""

import os
import re
import signal
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from foxcore.objects.manifest import Json

_REFERENCE = re.compile(r"\$\$|\$\(([^)]*)\)")
_ADDRESS = re.compile(r"https?://([^/\s]+)")
_IN_CLUSTER = re.compile(r"localhost:9000|.+\.svc(\.cluster\.local)?(:\d+)?")
_ON_THIS_MACHINE = re.compile(r"(localhost|127\.0\.0\.1)(:\d+)?")


def expand(text: str, variables: Mapping[str, str]) -> str:
    """What Kubernetes does to a command, an argument and a variable's value."""
    return _REFERENCE.sub(lambda found: "$" if found[0] == "$$" else variables.get(found[1], found[0]), text)


class Surroundings(BaseModel):
    """What stands on this machine for what a container would find around it."""

    paths: dict[str, Path] = {}
    """By the path in the container."""
    minio: str
    """As host:port. It takes the place of every address in the cluster."""
    outside: str | None = None
    """Takes the place of every other address that is not this machine's."""

    def path(self, text: str) -> str:
        for inside in sorted(self.paths, key=len, reverse=True):
            if f"{text}/".startswith(f"{inside}/"):
                return f"{self.paths[inside]}{text.removeprefix(inside)}"
        return text

    def local(self, text: str) -> str:
        """For a whole value or argument. A script stays as it is."""
        return text if "\n" in text else _ADDRESS.sub(self._address, self.path(text))

    def _address(self, found: re.Match[str]) -> str:
        if _IN_CLUSTER.fullmatch(found[1]):
            return f"http://{self.minio}"
        return found[0] if _ON_THIS_MACHINE.fullmatch(found[1]) or not self.outside else f"http://{self.outside}"


class Launch(BaseModel):
    command: list[str]
    environment: dict[str, str]
    folder: Path
    surroundings: Surroundings

    @classmethod
    def of(
        cls,
        container: Json,
        surroundings: Surroundings,
        *,
        folder: Path,
        image: Mapping[str, str],
        look_up: Callable[[Json], str],
    ) -> Self:
        """`image` holds the variables that the image would set, and `look_up` reads a variable's `valueFrom`."""
        variables: dict[str, str] = {}
        for each in container.get("env", []):
            source = each.get("valueFrom")
            value = look_up(source) if source else expand(surroundings.local(each.get("value", "")), variables)
            variables[each["name"]] = value
        words = [*container.get("command", []), *container.get("args", [])]
        return cls(
            command=[expand(surroundings.local(word), variables) for word in words],
            environment={**image, **variables},
            folder=folder,
            surroundings=surroundings,
        )

    def start(self, log: Path) -> subprocess.Popen[bytes]:
        with log.open("ab") as output:
            return subprocess.Popen(
                self.command,
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
            )


def signal_all(process: subprocess.Popen[bytes], number: signal.Signals = signal.SIGKILL) -> None:
    """A container's processes end together."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, number)
