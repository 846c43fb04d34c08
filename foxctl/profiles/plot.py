"""Draws the kernels that changed most, before and after."""

import shlex
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path
from textwrap import fill

from foxcore.errors import InputError
from foxctl.profiles.comparison import Comparison, KernelChange
from foxctl.profiles.presentation import duration, percent, verdict
from foxctl.tables import printable

_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_KERNELS = 50
_LINE = 64
# A name's dollar signs start no formula, and in SVG and PDF it can be searched for.
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42, "font.size": 9}
_GREY, _BLUE = "#b4b9c0", "#1f6fb4"


def check_plot_file(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"--plot cannot be {str(path)!r}. Give a file that ends in one of {', '.join(_SUFFIXES)}.")
    if not find_spec("matplotlib"):
        raise InputError(
            f"--plot needs foxhunt's `plot` extra. Add it:\n  {shlex.quote(sys.executable)} -m pip install matplotlib"
        )


def draw(comparison: Comparison, top: int, path: Path) -> None:
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    kernels = comparison.kernels[: min(top, _MOST_KERNELS)]
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(12, 1.8 + 0.42 * len(kernels)), layout="constrained")
        axes = figure.subplots()
        rows = range(len(kernels))
        before = [(kernel.before, "" if kernel.status == "new" else duration(kernel.before)) for kernel in kernels]
        after = [(kernel.after, _outcome(kernel)) for kernel in kernels]
        for title, side, bars, shift, colour in (
            ("Before", comparison.before, before, -0.2, _GREY),
            ("After", comparison.after, after, 0.2, _BLUE),
        ):
            seconds = [float(time / 10**9) for time, _ in bars]
            label = f"{title}: {_label(side.profile.source)}"
            drawn = axes.barh([row + shift for row in rows], seconds, height=0.38, color=colour, label=label)
            axes.bar_label(drawn, [text for _, text in bars], padding=3, fontsize=8)
        axes.set_yticks(rows, [_label(kernel.name) for kernel in kernels], fontsize=8, multialignment="left")
        axes.set_ylim(len(kernels) - 0.4, -0.6)
        axes.margins(x=0.25)
        axes.xaxis.set_major_formatter(EngFormatter(unit="s"))
        count = len(comparison.kernels) + comparison.unlisted
        which = f". Of {count:,} kernels, the {len(kernels)} that changed most" if count > len(kernels) else ""
        axes.set_xlabel(f"Time per epoch{which}")
        axes.spines[["top", "right"]].set_visible(False)
        figure.suptitle(fill(verdict(comparison), 130), fontsize=11, fontweight="bold")
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
        figure.savefig(path, dpi=130)


def _outcome(kernel: KernelChange) -> str:
    if kernel.status == "vanished":
        return "vanished"
    change = "new" if kernel.status == "new" else "from nothing" if kernel.percent is None else percent(kernel.percent)
    return f"{duration(kernel.after)} ({change})"


def _label(name: str) -> str:
    """Two lines, since the instances of a template begin alike."""
    name = printable(name)
    first, second, rest = name[:_LINE], name[_LINE : 2 * _LINE], name[2 * _LINE :]
    return f"{first}\n{second}".rstrip() + "\N{HORIZONTAL ELLIPSIS}" * bool(rest)
