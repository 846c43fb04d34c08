"""What `foxctl adopt` tells the operator."""

import sys
from pathlib import Path

from foxctl.adoption.plan import Plan
from foxctl.shell import chained, command


def print_adoption(plan: Plan, folder: Path, written: list[Path], preamble: list[str], *, is_known_empty: bool) -> None:
    settings, stack = plan.settings, f"--stack={plan.stack}"
    counts = ", ".join(f"{len(settings.get(key, ()))} {key}" for key in ("pools", "volumes", "runners", "waivers"))
    print(f"The stack {plan.stack} belongs in {settings['zone']}, and has {counts}.")
    # `up` deletes whatever a stack holds and the file lacks. Unlike `select`, `init` refuses one that exists.
    opening = ["select", "--create"] if is_known_empty else ["init"]
    # Otherwise Pulumi builds it with whichever Python it finds, and takes one that failed halfway for finished.
    venv = [command(sys.executable, "-m", "venv", ".venv"), ".venv/bin/pip install --requirement requirements.txt"]
    needs_venv = not (preamble or (folder / ".venv").exists())  # The sandbox runs the program in foxctl's own.
    next_steps = [
        *preamble,
        *plan.safety_commands,
        command("cd", folder),
        *(venv if needs_venv else []),
        command("pulumi", "stack", *opening, plan.stack),
        *plan.secret_commands,
        command("pulumi", "up", stack),
        command("foxctl", "doctor", stack),
    ]
    sections = {
        "Written": [str(file) for file in written],
        "Left unmanaged": [f"{what}: {why}." for what, why in plan.unmanaged.items()],
        "Notes": plan.notes,
    }
    for title, lines in sections.items():
        if lines:
            print(f"\n{title}:", *lines, sep="\n  ")
    print("\nNext. Say yes to `up` only if it shows imports, updates and a few creates, and no delete or replace:")
    print(chained(next_steps, "  "))
