"""A comparison as a table for the terminal, as Markdown, and as JSON."""

import json
import re
from collections.abc import Iterator
from fractions import Fraction

import typer

from foxcore.objects.manifest import Json
from foxctl.profiles.comparison import Comparison, KernelChange, Side
from foxctl.tables import print_table, printable
from foxctl.words import code, counted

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
    typer.secho(verdict(comparison), bold=True, fg="red" if comparison.regressed else "green")


def as_markdown(comparison: Comparison, top: int) -> str:
    rows, rest = _rows(comparison, top)
    quoted = [[*row[:-1], code(printable(row[-1])).replace("|", r"\|")] for row in rows]
    table = [_TITLES, ["---:"] * (len(_TITLES) - 1) + ["---"], *quoted, *rest]
    blocks = [
        f"**{verdict(comparison)}**",
        "\n".join(
            f"- {label}: {_summary(side)}: {code(printable(side.profile.source))}"
            for label, side in _labelled(comparison)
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
            "memoryNsPerEpoch": None if side.profile.memory is None else float(side.profile.memory / side.epochs),
        }
        for label, side in _labelled(comparison)
    }
    with_memory = comparison.percent_with_memory
    return {
        "regression": comparison.regressed,
        "changePercent": float(comparison.percent),
        "changePercentWithMemory": None if with_memory is None else float(with_memory),
        "thresholdPercent": float(comparison.threshold),
        **sides,
        "kernels": list(_kernels_as_json(comparison)),
        "notes": comparison.notes,
    }


def json_text(comparison: Comparison) -> str:
    """A line for each field and each kernel. Python's own indenting is several times slower."""
    fields = as_json(comparison)
    kernels = ",\n    ".join(map(json.dumps, fields.pop("kernels")))
    lines = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in fields.items())
    return f'{{\n{lines}  "kernels": [\n    {kernels}\n  ]\n}}'


def _kernels_as_json(comparison: Comparison) -> Iterator[Json]:
    """In whole numbers up to the last division, which is as exact as `KernelChange` and much quicker."""
    total, total_parts = comparison.before.per_epoch.as_integer_ratio()
    for kernel in comparison.kernels:
        (old, old_parts), (new, new_parts) = kernel.before.as_integer_ratio(), kernel.after.as_integer_ratio()
        moved = (new * old_parts - old * new_parts) * 100
        yield {
            "name": kernel.name,
            "status": kernel.status,
            "beforeNsPerEpoch": old / old_parts,
            "afterNsPerEpoch": new / new_parts,
            "beforeLaunchesPerEpoch": float(kernel.launches_before),
            "afterLaunchesPerEpoch": float(kernel.launches_after),
            "changePercent": moved / (old * new_parts) if old else None,
            "percentOfTotal": moved * total_parts / (total * old_parts * new_parts),
        }


def _labelled(comparison: Comparison) -> list[tuple[str, Side]]:
    return [("Before", comparison.before), ("After", comparison.after)]


def verdict(comparison: Comparison) -> str:
    word, relation = ("Regression", "above") if comparison.regressed else ("OK", "within")
    change = f"kernel time per epoch changed by {percent(comparison.percent)}"
    with_memory = comparison.percent_with_memory
    if with_memory is not None and with_memory > comparison.threshold >= comparison.percent:
        change += f", and by {percent(with_memory)} with copies and memsets"
    return f"{word}: {change}, {relation} the threshold of {float(comparison.threshold):g}%."


def _summary(side: Side) -> str:
    epochs = f"{counted(side.epochs, 'epoch')}, {_EPOCHS_FROM[side.epochs_from]}"
    memory = f" and {duration(side.profile.memory / side.epochs)} of copies and memsets" if side.profile.memory else ""
    return f"{duration(side.per_epoch)}{memory} per epoch ({epochs})"


def _rows(comparison: Comparison, top: int) -> tuple[list[list[str]], list[list[str]]]:
    """The `top` changes and as many more new or vanished kernels; and a row for all the rest, if any are left."""
    kernels = comparison.kernels
    shown = kernels[:top] + [kernel for kernel in kernels[top:] if kernel.status != "both"][:top]
    rest = len(kernels) + comparison.unlisted - len(shown)
    before = comparison.before.per_epoch - sum(kernel.before for kernel in shown)
    after = comparison.after.per_epoch - sum(kernel.after for kernel in shown)
    others = KernelChange(f"({rest} more)", "both", before, after, Fraction(0), Fraction(0))
    return [_row(comparison, kernel) for kernel in shown], [_row(comparison, others)] if rest else []


def _row(comparison: Comparison, kernel: KernelChange) -> list[str]:
    own_change = "-" if kernel.percent is None else percent(kernel.percent)
    return [
        percent(comparison.share_of_total(kernel.difference)),
        "-" if kernel.status == "new" else duration(kernel.before),
        "-" if kernel.status == "vanished" else duration(kernel.after),
        own_change if kernel.status == "both" else kernel.status,
        kernel.name if len(kernel.name) <= _NAME_LENGTH else f"{kernel.name[:_NAME_LENGTH]}...",
    ]


def percent(value: Fraction) -> str:
    return f"{float(value):+.2f}%"


def duration(nanoseconds: Fraction) -> str:
    for unit, size in (("s", 10**9), ("ms", 10**6), ("us", 10**3)):
        if nanoseconds >= size:
            return f"{float(nanoseconds / size):.3f} {unit}"
    return f"{float(nanoseconds):.0f} ns"
