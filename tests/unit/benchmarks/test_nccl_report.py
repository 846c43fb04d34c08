import pytest

from components.workflows.nccl.scripts.nccl_log import read_sweep
from components.workflows.nccl.scripts.nccl_report import judge
from components.workflows.nccl.spec import COLLECTIVES
from tests.support.nccl import HEADER, launcher_log, sweep_text


def problems(log, floor=0):
    verdict = judge(log, COLLECTIVES, ranks=2, floor=floor)
    found = {name: result["problems"] for name, result in verdict["collectives"].items() if not result["passed"]}
    assert verdict["passed"] == (not found and not verdict["problems"])
    return found


def test_a_good_log_gives_each_collective_its_figures():
    log = launcher_log(broadcast=(sweep_text(bandwidths=(0.1, 0.9, 0.5)), 0))
    results = judge(log, COLLECTIVES, ranks=2, floor=0)["collectives"]
    assert problems(log) == {}
    assert [results[name]["largeMessageBusGBps"] for name in COLLECTIVES] == [0.3, 0.3, 0.5, 0.3]
    assert (results["broadcast"]["peakBusGBps"], results["broadcast"]["averageBusGBps"]) == (0.9, 0.5)
    assert results["broadcast"]["sizes"][0] == {
        "bytes": 1024,
        "outOfPlace": {"microseconds": 90.5, "algorithmGBps": 0.1, "busGBps": 0.1, "wrong": 0},
        "inPlace": {"microseconds": 91.5, "algorithmGBps": 0.1, "busGBps": 0.1, "wrong": None},
    }


@pytest.mark.parametrize(
    ("output", "status", "expected"),
    [
        (sweep_text(wrong=2), 0, ["6 values were wrong."]),
        (sweep_text().replace("values : 0", "values : 4"), 0, ["4 values were wrong."]),
        (sweep_text(), 1, ["It exited with 1."]),
        (sweep_text().partition("# Out of")[0], 0, ["Its log is cut off."]),
        (sweep_text().partition("# Out of")[0], 124, ["It ran out of time.", "Its log is cut off."]),
        (sweep_text(ranks=1), 0, ["It ran on 1 GPUs, not 2."]),
        (
            sweep_text().replace("  91.5 0.01 0.01 N/A", ""),
            0,
            ["A row cannot be read: 1024 256 float sum -1 90.5 0.01 0.01 0"],
        ),
    ],
    ids=["wrong", "out of bounds", "exit code", "cut off", "timeout", "too few ranks", "half a row"],
)
def test_one_bad_collective_fails_alone(output, status, expected):
    assert problems(launcher_log(all_reduce=(output, status))) == {"all_reduce": expected}


def test_a_log_that_is_cut_off_anywhere_never_passes():
    log = launcher_log().rstrip()
    assert all(problems(log[:length]) for length in range(0, len(log), 7))
    assert problems(log[: log.index("=== nccl-test: begin reduce_scatter")]) == {
        "reduce_scatter": ["It never started."]
    }


def test_the_floor_is_for_the_largest_message_and_not_for_the_average_or_the_peak():
    assert problems(launcher_log(), floor=0.3) == {}
    sagging = launcher_log(all_gather=(sweep_text(bandwidths=(5, 5, 0.29)), 0))
    assert problems(sagging, floor=0.3) == {
        "all_gather": ["Its largest message reached 0.29 GB/s, below the floor of 0.3."]
    }


def test_a_failed_job_fails_the_run_even_if_its_log_is_good():
    verdict = judge(launcher_log() + "=== nccl-test: error 1/2 workers are evicted\n", COLLECTIVES, ranks=2, floor=0)
    assert (verdict["passed"], verdict["problems"]) == (False, ["1/2 workers are evicted"])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "".join(f"[1,0]<stdout>:{line}" for line in text.splitlines(keepends=True)),
        lambda text: text.replace("sum -1", "sum -1node-0:7:7 [0] NCCL INFO Channel 00/0 : 0 -> 1 via NET/Socket/0\n"),
        lambda text: text.replace(HEADER, HEADER.replace("#wrong", "#wrong i_min")).replace("  91.5", " 80.0  91.5"),
        lambda text: text.replace(HEADER, f"{HEADER} timestamp").replace("N/A", "N/A 2026-01-01 10:00:00"),
    ],
    ids=["CRLF", "mpirun's tags", "a message inside each row", "more columns", "timestamps"],
)
def test_the_same_sweep_in_another_layout_reads_the_same(change):
    assert read_sweep(change(sweep_text())) == read_sweep(sweep_text())


def test_large_figures_may_have_an_exponent():
    [row] = read_sweep(f"{HEADER}\n 8 2 float none 0 1.2e+07 0.3 0.3 1e+06 1.1e+07 0.2 0.2 0\n").rows
    assert (row.out_of_place.microseconds, row.out_of_place.wrong) == (12_000_000, 1_000_000)
