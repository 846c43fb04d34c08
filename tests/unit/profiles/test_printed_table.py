import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foxcore.errors import InputError
from foxctl.profiles.kernel_summary import read_kernel_summary
from tests.support.kernel_summaries import KERNELS, as_csv, printed, stats_log, summary_rows

LOG = stats_log()
TABLE = printed(summary_rows())


def read(log):
    return read_kernel_summary(log if isinstance(log, bytes) else log.encode(), "job.log")


def times(log):
    return {name: kernel.nanoseconds for name, kernel in read(log).kernels.items()}


def prefixed(prefix, log=LOG):
    return "".join(prefix(index) + line for index, line in enumerate(log.splitlines(keepends=True)))


def in_locale(decimal, group):
    return LOG.translate({ord("."): decimal, ord(","): "\0"}).replace("\0 ", ", ").replace("\0", group)


def with_shapes():
    header, *rows = summary_rows()
    shapes = ["1024 1024    1", "  32    1    1"]
    return printed([[*header[:-1], "GridXYZ", "BlockXYZ", "Name"], *([*row[:-1], *shapes, row[-1]] for row in rows)])


def boxed():
    header, *rows = (f"| {' | '.join(row)} |\n" for row in summary_rows())
    return "+---+---+\n".join(["", header, "".join(rows), "1.0 2 3 4 after the table\n"])


LOGS = {
    "nsys profile --stats=true": LOG,
    "the table alone": TABLE.strip(),
    "printed twice": LOG + LOG,
    "microseconds": printed(summary_rows(unit="us")),
    "no grouping": re.sub(r",(?=\d)", "", LOG),
    "german": in_locale(",", "."),
    "french": in_locale(",", "\N{NARROW NO-BREAK SPACE}"),
    "french, pasted": in_locale(",", " "),
    "swiss": in_locale(".", "\N{RIGHT SINGLE QUOTATION MARK}"),
    "indian": LOG.replace("612,345,678", "61,23,45,678"),
    "2020": LOG.replace("Time (%)", "Time(%)")
    .replace(" (ns)", "")
    .replace("Num Calls", "Calls")
    .replace("'cuda_gpu_kern_sum' stats report", "\nCUDA Kernel Statistics (nanoseconds)"),
    "2022": with_shapes(),
    "--format table": boxed(),
    "GitLab": prefixed(lambda index: f"2026-03-01T10:00:{index:02}.123456Z 01O "),
    "GitHub": prefixed(lambda index: f"gpu\tRun nsys\t2026-03-01T10:00:{index:02}.1234567Z "),
    "growing times": prefixed(lambda index: f"[{index**2:4}.5s] "),
    "srun": prefixed(lambda index: "0: "),
    "mpirun": prefixed(lambda index: "[1,0]<stdout>:"),
    "quoted": prefixed(lambda index: "> "),
    "colours": prefixed(lambda index: "\x1b[0K\x1b[32;1mmain:\x1b[0;m "),
    "a terminal in a container": LOG.replace("\n", "\r\r\n"),
    "PowerShell": LOG.replace("\n", "\r\n").encode("utf-16"),
    "copied from a web page": LOG.replace(" ", "\N{NO-BREAK SPACE}"),
    "binary output": b"\0\x81\n" + TABLE.encode("cp1252"),
    "double-spaced": LOG.replace("\n", "\n\n"),
    "spaces squeezed": re.sub(" +", " ", LOG),
    "other output between the rows": LOG.replace("softmax", "softmax\nWARNING: 3 workers are idle"),
    "figures after the table": TABLE + "\n0.5 12 13 14 loss\n",
    "a clipped average": LOG.replace("510,288.1", "510,2\N{HORIZONTAL ELLIPSIS}"),
    "CSV in a log": prefixed(lambda index: f"10:00:{index:02} ", f"$ nsys stats\n{as_csv(summary_rows())}\nJob done\n"),
}


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_the_kernels_are_found_in_a_log(log):
    assert times(log) == KERNELS and read(log).launches == 4800


@pytest.mark.parametrize(
    ("log", "complaint"),
    [
        (TABLE + stats_log({"gemm": 5}), "kernel tables start on lines 1 and 23"),
        (re.sub(".*softmax.*", "   ...", LOG), "rows are missing"),
        (LOG.replace("softmax", ""), "job.log:21: The table is cut off"),
        (LOG.replace("120,000,100", "120,000,\N{HORIZONTAL ELLIPSIS}"), "cannot be a total time"),
        (LOG.replace(" (ns)", ""), "names no unit"),
        (LOG.partition("[6/8]")[0], "no table of kernels"),
        (LOG.partition("[6/8]")[0].replace("LaunchKernel", "GraphLaunch"), "only with --cuda-graph-trace=node"),
        ("NVTX Range,Style,Total Time (ns),Kernel Name\nouter,PushPop,5,gemm\n", "no table of kernels"),
    ],
    ids=range(8),
)
def test_a_log_that_cannot_be_trusted_is_refused(log, complaint):
    with pytest.raises(InputError, match=complaint):
        read(log)


def test_a_log_cut_anywhere_before_its_last_kernels_name_is_refused():
    for length in range(TABLE.rindex("größe") + 1):
        with pytest.raises(InputError):
            read(TABLE[:length])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 10**12), min_size=1, max_size=20), st.sampled_from(["ns", "us", "ms"]))
def test_a_printed_table_gives_what_its_csv_gives(nanoseconds, unit):
    kernels = {f"{index}d_kernel<1, 2>": time for index, time in enumerate(nanoseconds)}
    assert times(printed(summary_rows(kernels, unit))) == kernels
