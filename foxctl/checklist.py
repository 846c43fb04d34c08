"""The result of a command that checks a list of things, for people and as JSON."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import typer

from foxctl.console import EXIT_NO
from foxctl.tables import printable

Verdict = Literal["pass", "warn", "fail", "not checked"]
_COLOURS: dict[Verdict, str] = {"pass": "green", "warn": "yellow", "fail": "red", "not checked": "yellow"}
_WIDTH = max(map(len, _COLOURS)) + 2


@dataclass(frozen=True)
class Item:
    check: str
    subject: str
    verdict: Verdict
    message: str
    fix: str = ""
    """Its lines are printed as they are, so that YAML can be pasted."""


def print_checklist(items: Sequence[Item], notes: Sequence[str] = (), *, as_json: bool = False) -> None:
    counts = Counter(item.verdict for item in items)
    if as_json:
        summary = {verdict: counts[verdict] for verdict in _COLOURS}
        print(json.dumps({"items": list(map(asdict, items)), "summary": summary, "notes": list(notes)}, indent=2))
        return
    for item in items:
        verdict = typer.style(item.verdict.ljust(_WIDTH), fg=_COLOURS[item.verdict])
        typer.echo(verdict + printable(f"[{item.check}] {item.subject}: {item.message}"))
        for line in f"fix: {item.fix}".splitlines() if item.fix else ():
            print(" " * _WIDTH + printable(line))
    print("\n" + "".join(f"note: {printable(note)}\n" for note in notes), end="")
    print(", ".join(f"{counts[verdict]} {verdict}" for verdict in _COLOURS) + ".")


def exit_code(items: Sequence[Item], *, strict: bool = False) -> int:
    """With `strict`, whatever is not a pass fails."""
    return EXIT_NO if any(item.verdict == "fail" or (strict and item.verdict != "pass") for item in items) else 0
