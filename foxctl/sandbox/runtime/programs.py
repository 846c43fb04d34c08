"""The folder of programs that stands for the images of the pods that run."""

from collections.abc import Iterable

from foxctl.sandbox.state import SandboxState
from foxctl.sandbox.toolchain.tools import tool

_STAND_INS = {
    "chown": "Every file in the sandbox belongs to the user who started it.",
    "sync": "The real one would wait for every disk of this machine.",
}


def provide_programs(state: SandboxState, names: Iterable[str]) -> None:
    folder = state.programs
    folder.mkdir(exist_ok=True)
    for name in names:
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(tool(name))
    for name, why in _STAND_INS.items():
        if not (folder / name).exists():
            (folder / name).write_text(f"#!/bin/sh\n# A stand-in that does nothing. {why}\n")
            (folder / name).chmod(0o700)
