"""GPU time that a total of kernels leaves out is counted, refused or named."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.cli import foxctl
from tests.support.kernel_summaries import as_csv, stats_log, summary_rows, write_export
from tests.support.stacks import ROOT

FLAG = "--cuda-graph-trace=node"
KERNELS = {"gemm": 600, "scan": 400}
KERNEL = "CUPTI_ACTIVITY_KIND_KERNEL"
GRAPH_LAUNCHES = """
    INSERT INTO StringIds VALUES (7, 'cudaGraphLaunch_v10000');
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT 0 AS start, 1 AS "end", 7 AS nameId;
"""


@pytest.fixture
def compare(tmp_path):
    def run(*profiles, options=("--epochs=1",)):
        """Each is a log, or kernels and SQL that alters their export."""
        paths = [tmp_path / "before", tmp_path / "after"]
        for path, profile in zip(paths, profiles, strict=True):
            path.unlink(missing_ok=True)
            if isinstance(profile, str):
                path.write_text(profile)
                continue
            with closing(sqlite3.connect(write_export(path, profile[0]))) as database:
                database.executescript(profile[1])
        return foxctl("compare", *paths, *options)

    return run


def table(kind, nanoseconds):
    return f'CREATE TABLE CUPTI_ACTIVITY_KIND_{kind} AS SELECT 0 AS start, {nanoseconds} AS "end";'


def nsys_said(text):
    return f"CREATE TABLE DIAGNOSTIC_EVENT AS SELECT '{text}' AS text;"


def test_whole_profiles_need_no_note(compare):
    for profile in ((KERNELS, ""), stats_log(KERNELS)):
        result = compare(profile, profile)
        assert result.status == 0 and "note:" not in result.stdout


def test_a_profile_of_nothing_but_graphs_has_their_time(compare):
    result = compare((KERNELS, ""), ({}, table("GRAPH_TRACE", 1300) + GRAPH_LAUNCHES))
    assert result.status == 1 and "+30.00%" in result.stdout and FLAG in result.stdout


def test_graphs_launched_and_not_timed_are_refused(compare):
    nodes = f"{GRAPH_LAUNCHES} ALTER TABLE {KERNEL} ADD graphNodeId"
    log = stats_log(KERNELS, {"cudaLaunchKernel": 2400, "cuGraphLaunch": 50})
    for after in ((KERNELS, nodes), (KERNELS, nodes + " DEFAULT 0"), log):
        result = compare((KERNELS, ""), after)
        assert result.status == 2 and FLAG in result.stderr
    for after in ((KERNELS, nodes + " DEFAULT 9"), stats_log(KERNELS, {"cudaLaunchKernel": 48, "cuGraphLaunch": 50})):
        assert compare((KERNELS, ""), after).status == 0


def test_a_summary_says_what_it_cannot_show(compare):
    alone = as_csv(summary_rows(KERNELS))
    cut = stats_log(KERNELS).replace("100.0", " 60.0")
    for summary in (alone, cut):
        graphs, memory = json.loads(compare(summary, stats_log(KERNELS), options=["--epochs=1", "--json"]).stdout)[
            "notes"
        ]
        assert graphs.endswith(f"before, unless nsys ran with {FLAG}.") and "Copies and memsets are not" in memory


@pytest.mark.parametrize(
    "after",
    [(KERNELS, table("MEMCPY", 500)), (KERNELS, table("MEMSET", 500)), stats_log(KERNELS, copies=500)],
    ids=["copies", "memsets", "log"],
)
def test_time_that_moved_into_memory_operations_is_a_regression(compare, after):
    for before in ((KERNELS, ""), stats_log(KERNELS, copies=0)):
        result = compare(before, after)
        assert result.status == 1 and "+0.00%, and by +50.00% with copies and memsets, above" in result.stdout
    result = json.loads(compare(before, after, options=["--epochs=2,2", "--json"]).stdout)
    assert (result["changePercentWithMemory"], result["after"]["memoryNsPerEpoch"]) == (50, 250)


def test_long_copies_do_not_dilute_a_slower_kernel(compare):
    assert compare(stats_log(KERNELS, copies=10**6), stats_log({"gemm": 1300}, copies=10**6)).status == 1


def test_many_small_or_renamed_kernels_count_in_full(compare):
    small = {f"small{index}": 1 for index in range(201)}
    assert compare((KERNELS, ""), (KERNELS | small, "")).status == 1
    assert compare((KERNELS, ""), ({"gemm_v2": 801, "scan": 400}, "")).status == 1


@pytest.mark.parametrize(
    ("after", "status", "said"),
    [
        ((KERNELS, nsys_said("CUPTI dropped 52 records. Some CUPTI events might be missing.")), 2, "dropped 52"),
        ((KERNELS, nsys_said("Not all CUDA events might have been collected.")), 0, "may have lost GPU time"),
        ((KERNELS | {"lost": -5}, ""), 2, "1 of its 3 launches have no time"),
        (({f"k{index}": index // 200 + bool(index) for index in range(200)}, ""), 0, "1 of its 200 launches"),
        (({"gemm": 900}, ""), 0, "in both profiles changed by +50.00%"),
    ],
)
def test_time_that_is_lost_or_offset_is_named(compare, after, status, said):
    result = compare((KERNELS, ""), after)
    assert result.status == status and said in result.stdout + result.stderr


def test_a_fall_in_launches_is_named(compare):
    assert "Launches per epoch fell by 100%" in compare(stats_log(KERNELS), (KERNELS, "")).stdout


def test_one_slow_gpu_and_another_number_of_gpus_are_named(compare):
    one = f"ALTER TABLE {KERNEL} ADD deviceId DEFAULT 0;"
    two = f"{one} UPDATE {KERNEL} SET deviceId = rowid;"
    assert "busiest GPU changed by +25.00%" in compare((KERNELS, two), (KERNELS | {"gemm": 750}, two)).stdout
    assert "GPUs went from 2 to 1" in compare((KERNELS, two), (KERNELS, one)).stdout


def test_names_that_nsys_cut_match_whole_ones(compare):
    whole = {"gemm<float, 1>": 300, "gemm<float, 2>": 300, "gemv": 400}
    cut = stats_log({"gemm<floa\N{HORIZONTAL ELLIPSIS}": 500, "gemm<fl...": 160, "gemv": 400})
    result = json.loads(compare((whole, ""), cut, options=["--json"]).stdout)
    assert [(kernel["name"], kernel["changePercent"]) for kernel in result["kernels"]] == [
        ("gemm<fl\N{HORIZONTAL ELLIPSIS}", 10),
        ("gemv", 0),
    ]
    assert any("cut long names short" in note for note in result["notes"])


@pytest.mark.parametrize(("given", "used"), [("--sample=none", FLAG), ("--cuda-graph-trace=graph",) * 2])
def test_the_workflows_trace_the_nodes_of_graphs_unless_told_otherwise(given, used):
    script = f'nsys() {{ :; }}; . components/workflows/shared/scripts/gpu.sh; use_nsys {given}; echo "${{profiler[@]}}"'
    words = subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True).split()
    assert [word for word in words if "graph" in word] == [used]
