"""`make bench`: each row of docs/reference/performance.md, measured side by side. Name rows to run only those."""

import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import against_bare, against_checkov, compare, restore, scaling
from benchmarks.measure import Row
from benchmarks.peers.table import peers_table
from foxctl.tables import print_table

BENCHMARKS = {
    "check": against_checkov.speed,
    "preview": against_bare.previews,
    "scale": scaling.growth,
    "restore": restore.speed,
    "compare": compare.speed,
}
NAMES = [*BENCHMARKS, "peers"]


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"No benchmark is named {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    rows: list[Row] = []
    for name in names or NAMES:
        print(f"Measuring {name}", file=sys.stderr)
        with TemporaryDirectory() as folder:
            if name == "peers":
                print(peers_table(Path(folder)))
            else:
                rows += BENCHMARKS[name](Path(folder))
    print_table(["WORK", "FOXHUNT", "AGAINST", "RESULT", "TARGET", "MET"], rows)


main(sys.argv[1:])
