"""A comparison as a table for the terminal, as Markdown, and as JSON."""

import re
from fractions import Fraction

import typer

from foxcore.objects.manifest import Json
from foxctl.profiles.comparison import Comparison, KernelChange, Side
from foxctl.tables import print_table, printable

_TITLES = ("Of total", "Before", "After", "Change", "Kernel")
_EPOCHS_FROM = {"option": "from --epochs", "nvtx": "from NVTX ranges", "assumed": "assumed"}
_FIGURE_WIDTH = 10
_NAME_LENGTH = 100


def print_comparison(comparison: Comparison, top: int) -> None:
    for label, side in _labelled(comparison):
        print(f"{label + ':':7} {_summary(side)}: {printable(side.profile.source)}")
    print()
    rows, rest = _rows(comparison, top)
    titles, *body = ([*(cell.rjust(_FIGURE_WIDTH) for cell in row[:-1]), row[-1]] for row in [_TITLES, *rows, *rest])
    print_table(titles, body)
    for note in comparison.notes:
        print(f"note: {printable(note)}")
    typer.secho(_verdict(comparison), bold=True, fg="red" if comparison.regressed else "green")


def as_markdown(comparison: Comparison, top: int) -> str:
    rows, rest = _rows(comparison, top)
    quoted = [[*row[:-1], _code(row[-1]).replace("|", r"\|")] for row in rows]
    table = [_TITLES, ["---:"] * (len(_TITLES) - 1) + ["---"], *quoted, *rest]
    blocks = [
        f"**{_verdict(comparison)}**",
        "\n".join(
            f"- {label}: {_summary(side)}: {_code(side.profile.source)}" for label, side in _labelled(comparison)
        ),
        "\n".join(f"| {' | '.join(row)} |" for row in table),
        *("> " + re.sub(r"([\\`*_<>\[\]@#!~$&])", r"\\\1", printable(note)) for note in comparison.notes),
    ]
    return "\n\n".join(blocks)


def as_json(comparison: Comparison) -> Json:
    sides = {
        label.lower(): {
            "source": side.profile.source,
            "totalNs": round(side.profile.nanoseconds),
            "epochs": side.epochs,
            "epochsFrom": side.epochs_from,
            "nsPerEpoch": float(side.per_epoch),
        }
        for label, side in _labelled(comparison)
    }
    kernels = [
        {
            "name": kernel.name,
            "status": kernel.status,
            "beforeNsPerEpoch": float(kernel.before),
            "afterNsPerEpoch": float(kernel.after),
            "beforeLaunchesPerEpoch": float(kernel.launches_before),
            "afterLaunchesPerEpoch": float(kernel.launches_after),
            "changePercent": None if kernel.percent is None else float(kernel.percent),
            "percentOfTotal": float(comparison.share_of_total(kernel.difference)),
        }
        for kernel in comparison.kernels
    ]
    return {
        "regression": comparison.regressed,
        "changePercent": float(comparison.percent),
        "thresholdPercent": float(comparison.threshold),
        **sides,
        "kernels": kernels,
        "notes": comparison.notes,
    }


def _labelled(comparison: Comparison) -> list[tuple[str, Side]]:
    return [("Before", comparison.before), ("After", comparison.after)]


def _verdict(comparison: Comparison) -> str:
    verdict, relation = ("Regression", "above") if comparison.regressed else ("OK", "within")
    change = f"kernel time per epoch changed by {_percent(comparison.percent)}"
    return f"{verdict}: {change}, {relation} the threshold of {float(comparison.threshold):g}%."


def _summary(side: Side) -> str:
    epochs = f"{side.epochs} epoch{'s' * (side.epochs > 1)}, {_EPOCHS_FROM[side.epochs_from]}"
    return f"{_duration(side.per_epoch)} per epoch ({epochs})"


def _rows(comparison: Comparison, top: int) -> tuple[list[list[str]], list[list[str]]]:
    """The `top` changes and as many more new or vanished kernels; and a row for all the rest, if any are left."""
    shown, lesser = comparison.kernels[:top], comparison.kernels[top:]
    shown += [kernel for kernel in lesser if kernel.status != "both"][:top]
    names = {kernel.name for kernel in shown}
    rest = [kernel for kernel in lesser if kernel.name not in names]
    before, after = (sum(times, Fraction(0)) for times in ([k.before for k in rest], [k.after for k in rest]))
    others = KernelChange(f"({len(rest)} more)", "both", before, after, Fraction(0), Fraction(0))
    return [_row(comparison, kernel) for kernel in shown], [_row(comparison, others)] if rest else []


def _row(comparison: Comparison, kernel: KernelChange) -> list[str]:
    own_change = "-" if kernel.percent is None else _percent(kernel.percent)
    return [
        _percent(comparison.share_of_total(kernel.difference)),
        "-" if kernel.status == "new" else _duration(kernel.before),
        "-" if kernel.status == "vanished" else _duration(kernel.after),
        own_change if kernel.status == "both" else kernel.status,
        kernel.name if len(kernel.name) <= _NAME_LENGTH else f"{kernel.name[:_NAME_LENGTH]}...",
    ]


def _percent(value: Fraction) -> str:
    return f"{float(value):+.2f}%"


def _duration(nanoseconds: Fraction) -> str:
    for unit, size in (("s", 10**9), ("ms", 10**6), ("us", 10**3)):
        if nanoseconds >= size:
            return f"{float(nanoseconds / size):.3f} {unit}"
    return f"{float(nanoseconds):.0f} ns"


def _code(text: str) -> str:
    text = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
