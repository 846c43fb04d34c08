"""Part of `make lock`: pins the sandbox's conda packages for this system. With --upgrade, the pins may move."""

import asyncio
import json
import sys

from foxctl.sandbox.toolchain.conda import CONDA_LOCK, locked, solve
from foxctl.sandbox.toolchain.tools import CONDA_ENVIRONMENTS


def pins_for(specs: tuple[str, ...]) -> list[str]:
    if (kept := locked(specs)) and "--upgrade" not in sys.argv:
        return kept
    return sorted(f"{each.name.normalized} =={each.version} {each.build}" for each in asyncio.run(solve(specs, [])))


if __name__ == "__main__":
    lock = {" ".join(specs): pins_for(specs) for specs in CONDA_ENVIRONMENTS}
    CONDA_LOCK.write_text(json.dumps(lock, indent=2) + "\n")
