"""What the real nsys prints, against its own export. Stand-ins: the GPU's events, since there is no GPU."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from fractions import Fraction

import pytest

from foxcore.errors import InputError
from foxctl.profiles.comparison import compare
from foxctl.profiles.reading import read_profile
from tests.support.nsys import export_with_kernels, insert, nsys

KERNELS = {f"void gemm<{'float, ' * 20}{last}>(int)": [400_123_456] * 3 for last in (1, 2)} | {"softmax": [1001] * 1200}
REPORTS = "--report=cuda_api_sum,cuda_gpu_kern_sum,cuda_gpu_mem_time_sum"


def run_nsys(folder, *arguments):
    """Returns the log."""
    with (folder / "nsys.log").open("wb") as log:
        env = {"PATH": os.defpath, "HOME": str(folder)}
        subprocess.run([nsys(), *arguments], cwd=folder, env=env, stdout=log, stderr=log, check=True)
    return folder / "nsys.log"


def add_calls(export, name, count):
    with closing(sqlite3.connect(export)) as database, database:
        name_id = database.execute("INSERT INTO StringIds (value) VALUES (?)", [name]).lastrowid
        for _ in range(count):
            insert(database, "RUNTIME", end=10, nameId=name_id)


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    run_nsys(folder, "profile", "--trace=nvtx", "--sample=none", "--output=run", "true")
    export = folder / "kernels.sqlite"
    export_with_kernels(nsys(), folder / "run.nsys-rep", export, KERNELS)
    add_calls(export, "cudaLaunchKernel", 1206)
    with closing(sqlite3.connect(export)) as database, database:
        database.execute("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET graphNodeId = NULL")
        insert(database, "MEMCPY", end=5000, copyKind=1, graphNodeId=None)
        insert(database, "MEMSET", end=700, graphNodeId=None)
    yield export
    shutil.rmtree(folder)  # A report holds the environment of this machine's processes.


@pytest.mark.parametrize("options", [[], [REPORTS, "--format=table"], [REPORTS, "--format=csv"]], ids=str)
def test_what_nsys_stats_prints_equals_its_export(export, options):
    printed = read_profile(run_nsys(export.parent, "stats", *options, export), "log")
    assert (printed.nanoseconds, printed.launches, printed.memory) == (2_401_941_936, 1206, 5700)
    result = compare(read_profile(export, "export"), printed, (1, 1), Fraction(0))
    assert {kernel.percent for kernel in result.kernels} == {0} and result.percent_with_memory == 0
    assert not printed.may_hide_graphs


def test_a_graphs_time_is_counted_in_the_export_and_missed_by_the_tables_which_are_refused(export):
    graphs = shutil.copy(export, export.with_name("graphs.sqlite"))
    add_calls(graphs, "cudaGraphLaunch_v10000", 1)
    with closing(sqlite3.connect(graphs)) as database, database:
        insert(database, "GRAPH_TRACE", end=10**9)
    assert read_profile(graphs, "export").nanoseconds == 3_401_941_936
    with pytest.raises(InputError, match="--cuda-graph-trace=node"):
        read_profile(run_nsys(export.parent, "stats", REPORTS, graphs), "log")
