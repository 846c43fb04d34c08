"""Programs from conda-forge, with no conda on the machine."""

import asyncio
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from foxctl.console import progress
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.toolchain.cache import cache_dir, cached

RATTLER = "py-rattler==0.30.0"


def conda_environment(*specs: str) -> Path:
    """The prefix of an environment with these packages, such as "etcd=3.4.16". Programs are in its bin/."""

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
                thread.submit(asyncio.run, _install(specs, prefix)).result()
            except Exception as error:  # rattler's errors share no base class.
                raise SandboxError(f"Could not install {', '.join(specs)} from conda-forge: {error}") from error

    return cached(re.split(r"[^\w-]", specs[0])[0], sorted(specs), install)


async def _install(specs: tuple[str, ...], prefix: Path) -> None:
    import rattler

    downloads = cache_dir() / "conda"
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())
