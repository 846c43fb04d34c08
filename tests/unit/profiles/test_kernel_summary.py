import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foxcore.errors import InputError
from foxctl.profiles.kernel_summary import read_kernel_summary
from tests.support.kernel_summaries import KERNELS, as_csv, summary_rows

CLEAN = as_csv(summary_rows())
PREAMBLE = (
    "\nGenerating SQLite file run.sqlite from run.nsys-rep\n\nNOTICE: Existing SQLite export found: run.sqlite\n"
    "        It is assumed file was previously exported from: run.nsys-rep\n\n"
    "Processing [run.sqlite] with [/opt/nsys/reports/cuda_gpu_kern_sum.py]... \n"
)
API_CALLS = "Processing [run.sqlite]... \nTime (%),Total Time (ns),Num Calls,Name\n100.0,5,1,cudaMalloc\n\n"


def read(content):
    return read_kernel_summary(content if isinstance(content, bytes) else content.encode(), "run.csv")


def times(content):
    return {name: kernel.nanoseconds for name, kernel in read(content).kernels.items()}


def localised(unit, decimal, group):
    def convert(cell):
        whole, point, decimals = cell.partition(".")
        return f"{int(whole):,}".replace(",", group) + (decimal + decimals if point else "")

    header, *rows = summary_rows(unit=unit)
    return [header, *([*map(convert, row[:-1]), row[-1]] for row in rows)]


SAVED = {
    "preamble": PREAMBLE + CLEAN + "\n",
    "among other reports": API_CALLS + PREAMBLE + CLEAN + "\n" + API_CALLS,
    "microseconds": as_csv(summary_rows(unit="us")),
    "micro sign": as_csv(summary_rows(unit="us")).replace("(us)", "(\N{MICRO SIGN}s)").encode("cp1252"),
    "milliseconds": as_csv(summary_rows(unit="ms")),
    "columns reversed": as_csv(row[::-1] for row in summary_rows()),
    "two columns": as_csv([row[4], row[1]] for row in summary_rows()),
    "sorted by name": as_csv([summary_rows()[0], *sorted(summary_rows()[1:], key=lambda row: row[4])]),
    "bom and crlf": as_csv(summary_rows(), lineterminator="\r\n").encode("utf-8-sig"),
    "pasted from a chat": "```csv\n" + CLEAN.replace("void gemm", "void\N{NO-BREAK SPACE}gemm") + "```\n",
    "old mac": as_csv(summary_rows(), lineterminator="\r"),
    "no last newline": CLEAN.rstrip(),
    "all quoted": as_csv(summary_rows(), quoting=1),
    "empty cells": as_csv([[""] * 7, *([*row, "", ""] for row in summary_rows()), [""] * 7]),
    "unicode text": as_csv(summary_rows(), delimiter="\t").encode("utf-16"),
    "english grouping": as_csv(localised("ns", ".", ",")),
    "german": "sep=;\n" + as_csv(localised("ns", ",", "."), delimiter=";"),
    "german microseconds": as_csv(localised("us", ",", ""), delimiter=";"),
    "french": as_csv(localised("ms", ",", "\N{NARROW NO-BREAK SPACE}"), delimiter=";"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_same_times(content):
    assert times(content) == KERNELS and read(content).rounding == 0


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (" \n", "is empty"),
        (PREAMBLE + "SKIPPED: run.sqlite does not contain CUDA kernel data.\n", "nsys said: SKIPPED"),
        ("ERROR: Database file run.sqlite could not be opened\n", "nsys said: ERROR"),
        (API_CALLS, "no table of kernels"),
        (CLEAN.partition("\n")[0], "header and no kernels"),
        (CLEAN + CLEAN, "kernel tables start on lines 1 and 6"),
        (CLEAN.replace("Total Time (ns)", "Total Time"), "names no unit"),
        (CLEAN.replace("(ns)", "(cycles)"), "unknown unit, 'cycles'"),
        (CLEAN.replace("Avg (ns)", "Total Time (ms)"), "two columns"),
        (CLEAN.replace("120000100", "-120000100"), "run.csv:4: '-120000100' cannot be a total time"),
        (CLEAN.replace("120000100", "nan"), "run.csv:4: 'nan'"),
        (CLEAN.replace("120000100,1200", "120000100,12.5"), "run.csv:4: '12.5' cannot be a number of instances"),
        (CLEAN + "100.0,1000000000,4800,1.0,Total\n", "run.csv:6: This row names no kernel"),
        ('Name,Total Time (ms)\ngemm,"1,234"\n', "run.csv:2: '1,234' is ambiguous"),
        (b"PK\x03\x04\0\0", "workbook"),
        (CLEAN.encode() + bytes(512), "damaged"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_what_cannot_be_trusted_is_refused_with_its_cause(content, complaint):
    with pytest.raises(InputError) as refusal:
        read(content)
    assert complaint in str(refusal.value)


def test_a_file_cut_anywhere_before_its_last_name_is_refused():
    whole = CLEAN.encode()
    for length in range(whole.rindex(b",") + 2):
        with pytest.raises(InputError):
            read(whole[:length])


def test_lost_rows_are_noticed_where_many_rounded_percentages_could_hide_them():
    rows = summary_rows({"big": 600_000, **{f"small{index}": 2_000 for index in range(200)}})
    with pytest.raises(InputError, match="rows are missing"):
        read(as_csv(rows[:-2]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.integers(1, 10**12), min_size=1, max_size=40), st.sampled_from(["ns", "us", "ms"]))
def test_a_whole_file_is_never_taken_for_a_cut_one(nanoseconds, unit):
    kernels = {f"kernel{index}": time for index, time in enumerate(nanoseconds)}
    assert times(as_csv(summary_rows(kernels, unit))) == kernels


def test_a_time_edited_without_its_percentage_is_not_taken_for_a_cut():
    assert read(CLEAN.replace("612345678", "912345678")).nanoseconds == 1_300_000_000


def test_rows_for_each_launch_shape_are_added_up():
    [kernel] = read("Total Time (ns),Instances,GridXYZ,Name\n10,1,1 1 1,gemm\n20,4,2 1 1,gemm\n").kernels.values()
    assert (kernel.nanoseconds, kernel.launches) == (30, 5)
