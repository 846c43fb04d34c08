import sys
from xml.etree import ElementTree

import pytest

from tests.support.cli import foxctl
from tests.support.kernel_summaries import write_export

ODD = r"$\frac{1$ <b>&核"


@pytest.fixture
def plot(tmp_path):
    before = write_export(tmp_path / "before", {"gemm": 600, "old": 300, "steady": 100})
    after = write_export(tmp_path / "after", {"gemm": 1200, ODD: 400, "steady": 100})
    return lambda name: foxctl("compare", before, after, "--top=3", "--plot", tmp_path / name)


def test_the_plot_has_the_kernels_that_changed_most_with_their_names_as_text(plot, tmp_path):
    assert plot("kernels.svg").status == 1
    texts = [element.text for element in ElementTree.parse(tmp_path / "kernels.svg").iterfind(".//{*}text")]
    assert [text for text in texts if text in ("gemm", ODD, "old", "steady")] == ["gemm", ODD, "old"]
    assert {"600 ns", "1.200 us (+100.00%)", "400 ns (new)", "vanished"} <= set(texts)


@pytest.mark.parametrize(("name", "complaint"), [("kernels.csv", "ends in one of .png"), ("no/a.svg", "No such file")])
def test_a_file_that_cannot_be_drawn_is_named(plot, name, complaint):
    result = plot(name)
    assert (result.status, result.stdout) == (2, "") and complaint in result.stderr


def test_without_matplotlib_it_says_what_to_install(plot, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in plot("kernels.png").stderr
