"""The real nsys. With no GPU it records no kernel, so tests put synthetic ones into its export."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache
from pathlib import Path


@cache
def nsys():
    from foxctl.sandbox.toolchain.conda import conda_environment

    [program] = conda_environment("nsight-compute=2026.1.0.9").glob("nsight-compute-*/host/target-linux-*/nsys")
    return program


def insert(database, kind, **values):
    """Adds an event of the GPU to an export, with 0 in the columns that are not given."""
    table = f"CUPTI_ACTIVITY_KIND_{kind}"
    row = {column[1]: 0 for column in database.execute(f"PRAGMA table_info({table})")} | values
    database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", list(row.values()))


def export_with_kernels(program, report, export, kernels):
    """`kernels` maps each name to the nanoseconds of its launches."""
    command = [program, "export", "--type=sqlite", "--lazy=false", f"--output={export}", report]
    subprocess.run(command, check=True, capture_output=True)
    with closing(sqlite3.connect(export)) as database, database:
        for name, launches in kernels.items():
            name_id = database.execute("INSERT INTO StringIds (value) VALUES (?)", [name]).lastrowid
            for nanoseconds in launches:
                names = dict.fromkeys(["demangledName", "shortName", "mangledName"], name_id)
                insert(database, "KERNEL", start=1000, end=1000 + nanoseconds, **names)


def install_stand_in_gpu(folder):
    """Puts an `nsys` into `folder` that is the real one, except that `stats` finds a synthetic kernel."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "nsys").write_text(f'#!/bin/sh\nexec "{sys.executable}" -I "{__file__}" "{nsys()}" "$@"\n')
    (folder / "nsys").chmod(0o755)
    return folder


if __name__ == "__main__":
    real, *arguments = sys.argv[1:]
    if arguments[0] == "stats":
        exported = Path(os.environ["TMPDIR"], "with-kernels.sqlite")
        export_with_kernels(real, arguments[-1], exported, {"synthetic_kernel": [1500, 2500]})
        arguments = [
            *(word for word in arguments[:-1] if not word.startswith(("--sqlite", "--force-export"))),
            exported,
        ]
    os.execv(real, [real, *arguments])
