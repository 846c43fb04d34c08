"""Programs from conda-forge, with no conda on the machine."""

import asyncio
import json
import platform
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from foxctl.console import progress
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.toolchain.cache import cache_dir, cached

if TYPE_CHECKING:
    from rattler import RepoDataRecord

RATTLER = "py-rattler==0.30.0"
CONDA_LOCK = Path(__file__).with_name("pins") / f"conda-{platform.system().lower()}-{platform.machine()}.json"


def conda_environment(*specs: str) -> Path:
    """The prefix of an environment with these packages, such as "etcd=3.4.16". Programs are in its bin/."""
    pins = locked(specs)

    def install(prefix: Path) -> None:
        if not find_spec("rattler"):
            raise SandboxError(
                f"Installing {', '.join(specs)} from conda-forge needs foxhunt's `sandbox` extra. Add it:\n"
                f"  {shlex.quote(sys.executable)} -m pip install {RATTLER}"
            )
        progress(f"Installing {', '.join(specs)} from conda-forge")
        # In a thread of its own, because the caller may already run an event loop.
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(asyncio.run, _install(specs, pins, prefix)).result()
            except Exception as error:  # rattler's errors share no base class.
                raise SandboxError(f"Could not install {', '.join(specs)} from conda-forge: {error}") from error

    return cached(re.split(r"[^\w-]", specs[0])[0], [*sorted(specs), *pins], install)


def locked(specs: tuple[str, ...]) -> list[str]:
    """Every package that these bring, down to its build. None on a system that `make lock` has not run on."""
    return list(json.loads(CONDA_LOCK.read_text()).get(" ".join(specs), ())) if CONDA_LOCK.exists() else []


async def solve(specs: tuple[str, ...], pins: list[str]) -> list["RepoDataRecord"]:
    import rattler

    return await rattler.solve(
        ["conda-forge"],
        specs,
        constraints=pins,
        gateway=rattler.Gateway(cache_dir=cache_dir() / "conda/repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )


async def _install(specs: tuple[str, ...], pins: list[str], prefix: Path) -> None:
    import rattler

    records = await solve(specs, pins)
    await rattler.install(records, prefix, cache_dir=cache_dir() / "conda/packages", show_progress=sys.stderr.isatty())
