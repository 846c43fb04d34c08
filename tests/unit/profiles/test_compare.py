import json
from dataclasses import replace
from fractions import Fraction

import pytest

from foxcore.errors import InputError
from foxctl.profiles import reading, sources
from foxctl.profiles.comparison import KernelChange
from foxctl.profiles.comparison import compare as compared
from foxctl.profiles.presentation import as_json, as_markdown, json_text
from foxctl.profiles.profile import Profile, by_name
from foxctl.results.store import Stored
from tests.support.cli import foxctl
from tests.support.kernel_summaries import as_csv, summary_rows, write_export

BEFORE = {"gemm": 600, "scan": 300, "old": 100}


@pytest.fixture
def compare(tmp_path):
    def run(before, after, *options):
        """Each profile is a path, CSV text, or nanoseconds by kernel."""
        paths = []
        for name, profile in (("before.csv", before), ("after.csv", after)):
            if isinstance(profile, dict | str):
                (tmp_path / name).write_text(as_csv(summary_rows(profile)) if isinstance(profile, dict) else profile)
            paths.append(tmp_path / name if isinstance(profile, dict | str) else profile)
        return foxctl("compare", *paths, *options)

    return run


@pytest.mark.parametrize(
    ("gemm", "options", "status"),
    [
        (800, [], 0),
        (801, [], 1),
        (1, [], 0),
        (801, ["--threshold", "20.1%"], 0),
        (601, ["--threshold", "0"], 1),
        (801, ["--epochs", "7"], 1),
        (1600, ["--epochs", "1,2"], 0),
        (600, ["--epochs", "2,1"], 1),
    ],
)
def test_it_exits_with_1_only_above_the_threshold(compare, gemm, options, status):
    assert compare(BEFORE, {**BEFORE, "gemm": gemm}, *options).status == status


def test_the_kernels_account_for_the_change(compare):
    result = json.loads(compare(BEFORE, {"gemm": 1800, "scan": 580, "fresh": 400}, "--epochs=1,2", "--json").stdout)
    assert [(one["name"], one["status"], one["percentOfTotal"]) for one in result["kernels"]] == [
        ("gemm", "both", 30),
        ("fresh", "new", 20),
        ("old", "vanished", -10),
        ("scan", "both", -1),
    ]
    assert (result["changePercent"], result["regression"], result["after"]["nsPerEpoch"]) == (39, True, 1390)


def test_tables_list_new_and_vanished_kernels_beyond_the_top_and_sum_up_the_rest(compare):
    rows = [
        line.split() for line in compare(BEFORE, {**BEFORE, "gemm": 900, "[red]x": 1}, "--top=1").stdout.splitlines()
    ]
    assert ["+30.00%", "600", "ns", "900", "ns", "+50.00%", "gemm"] in rows
    assert ["+0.10%", "-", "1", "ns", "new", "[red]x"] in rows
    assert ["+0.00%", "400", "ns", "400", "ns", "+0.00%", "(2", "more)"] in rows


def profile(kernels):
    return Profile("made up", by_name((name, time, 1) for name, time in kernels.items()))


def test_a_comparisons_kernels_are_a_list_that_a_script_may_filter():
    whole = compared(profile(BEFORE), profile({**BEFORE, "gemm": 1800}), (1, 2), Fraction(20))
    assert whole.kernels[:1] == [KernelChange("gemm", "both", 600, 900, 1, Fraction(1, 2))]
    assert whole.kernels == list(whole.kernels)
    gemm = replace(whole, kernels=whole.kernels[:1])
    assert [kernel["changePercent"] for kernel in as_json(gemm)["kernels"]] == [50]
    assert "`scan`" not in as_markdown(gemm, 15)


@pytest.mark.parametrize("top", [1, 2, 3, 30])
@pytest.mark.parametrize("fresh", [1, 1000])
def test_listing_only_the_top_gives_the_same_table(top, fresh):
    before = profile({f"k{index}": 100 + index for index in range(12)})
    after = profile({f"k{index}": (fresh if index > 11 else 30) * index for index in range(4, 20)})
    whole, short = (compared(before, after, (2, 3), Fraction(20), most) for most in (None, top))
    assert as_markdown(short, top) == as_markdown(whole, top)
    assert len(short.kernels) <= 6 * top and len(short.kernels) + short.unlisted == 20


def test_json_has_every_kernel_on_a_line_of_its_own(compare):
    name = 'odd}, {"name'
    text = compare(BEFORE, {**BEFORE, name: 50}, "--format=json", "--top=1").stdout
    lines = [json.loads(line.rstrip(",")) for line in text.splitlines() if "percentOfTotal" in line]
    assert lines == json.loads(text)["kernels"] and [each["name"] for each in lines] == [name, "gemm", "old", "scan"]


def test_a_kernels_name_stays_text_in_markdown(compare):
    markdown = compare(BEFORE, {**BEFORE, "a|`b`<img>": 500}, "--format=markdown").stdout
    assert markdown.startswith("**Regression: kernel time per epoch changed by +50.00%")
    assert "| +50.00% | - | 500 ns | new | `` a\\|`b`<img> `` |" in markdown


def test_epochs_are_counted_from_nvtx_ranges(compare, tmp_path):
    on_two_threads = [("Epoch 1/2", 0, 10), ("Epoch 1/2", 1, 11), ("Epoch 2/2", 11, 20)]
    not_epochs = [("epoch_summary", 0, 5), ("epoch 3", 20, None), ("step 1", 0, 1)]
    two = write_export(tmp_path / "two.sqlite", {"gemm": 200}, on_two_threads + not_epochs)
    three = write_export(tmp_path / "three?.db", {"gemm": 330}, [(100, 0, 1), (100, 1, 2), (100, 2, 3)])
    result = json.loads(compare(two, three, "--json").stdout)
    assert (result["before"]["epochs"], result["after"]["epochs"], result["changePercent"]) == (2, 3, 10)
    assert "marks 3 epochs with NVTX ranges, but --epochs says 2" in compare(two, three, "--epochs=2").stdout
    mixed = compare(two, {"gemm": 200})
    assert mixed.status == 2 and "The number of epochs is ambiguous" in mixed.stderr


def test_an_epoch_that_is_marked_twice_does_not_halve_the_time(compare, tmp_path):
    ours = [("epoch 1", 0, 10), ("epoch 2", 10, 20), ("epoch 1", 1, 12), ("epoch 2", 12, 21)]
    once = write_export(tmp_path / "once.sqlite", {"gemm": 200}, ours)
    for name, more in {"inside": [("Epoch", 2, 9), ("Epoch", 13, 19)], "around": [("epoch", 0, 30)]}.items():
        result = compare(once, write_export(tmp_path / f"{name}.sqlite", {"gemm": 300}, ours + more))
        assert result.status == 1 and "+50.00%" in result.stdout
    later = write_export(tmp_path / "later.sqlite", {"gemm": 300}, [*ours, ("Epoch", 21, 30)])
    assert "3 epochs" in compare(once, later).stdout


def test_rounded_times_are_noted_and_never_decide_the_verdict(compare):
    exact, rounded = "Name,Total Time (ns)\ngemm,100000000\n", "Name,Total Time (ns)\ngemm,{}E+08\n"
    assert "may be anything from +9.50% to +10.50%" in compare(exact, rounded.format("1.10")).stdout
    close = compare(exact, rounded.format("1.20"))
    assert close.status == 2 and "after.csv are rounded so far that the verdict is ambiguous" in close.stderr


@pytest.mark.parametrize("option", ["--epochs=0", "--epochs=1,", "--epochs=1,2,3", "--threshold=nan", "--threshold=-1"])
def test_a_bad_option_is_named(compare, option):
    result = compare(BEFORE, BEFORE, option)
    assert result.status == 2 and f"{option.partition('=')[0]} cannot be" in result.stderr


def test_a_profile_that_says_nothing_is_never_a_pass(compare, tmp_path, monkeypatch):
    monkeypatch.setattr("foxctl.profiles.sqlite_export.find_nsys", lambda: None)
    monkeypatch.setattr(reading, "MAX_CSV_BYTES", 1000)
    (tmp_path / "run.nsys-rep").write_bytes(b"NVIDIA Tegra Profiler Report")
    (tmp_path / "cut.sqlite").write_bytes(write_export(tmp_path / "whole.sqlite", BEFORE).read_bytes()[:-10])
    for after, complaint in [
        ("", "is empty"),
        ("Name,Total Time (ms)\ngemm,0.0\n", "took no time"),
        ("x" * 2000, "too large"),
        (write_export(tmp_path / "idle.sqlite", {}), "has no kernels"),
        (tmp_path / "cut.sqlite", "cut off"),
        (tmp_path / "run.nsys-rep", "needs nsys"),
        (tmp_path / "missing.csv", "is no file"),
        (tmp_path, "Is a directory"),
    ]:
        result = compare(BEFORE, after)
        assert (result.status, result.stdout) == (2, "") and complaint in result.stderr


@pytest.mark.parametrize(("nsys", "suffix"), [("/bin/nsys", ".nsys-rep"), (None, "_cuda_gpu_kern_sum.csv")])
def test_of_a_stored_profile_the_report_is_read_if_nsys_is_here(monkeypatch, nsys, suffix):
    monkeypatch.setattr(sources, "find_nsys", lambda: nsys)
    files = [Stored("bucket", f"profile{end}") for end in (".json", ".nsys-rep", "_cuda_gpu_kern_sum.csv")]
    assert sources.choose_profile("abcdef0", files).key == f"profile{suffix}"
    with pytest.raises(InputError, match="no profile"):
        sources.choose_profile("abcdef0", files[:1])


def test_a_name_that_looks_like_json_stays_a_name():
    names = ["lambda}, {", 'pair}, {"name": ', "plain"]
    profile = Profile("profile", by_name((name, 100, 1) for name in names))

    printed = json.loads(json_text(compared(profile, profile, None, Fraction(20))))

    assert [kernel["name"] for kernel in printed["kernels"]] == [name.strip() for name in names]
