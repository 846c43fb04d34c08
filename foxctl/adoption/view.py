"""What `foxctl adopt` tells the operator."""

from pathlib import Path

from foxctl.adoption.plan import Plan
from foxctl.shell import command


def print_adoption(plan: Plan, folder: Path, written: list[Path]) -> None:
    settings, stack = plan.settings, f"--stack={plan.stack}"
    counts = ", ".join(f"{len(settings.get(key, ()))} {key}" for key in ("pools", "volumes", "runners", "waivers"))
    print(f"The stack {plan.stack} belongs in {settings['zone']}, and has {counts}.")
    next_steps = [
        command("cd", folder),
        command("pulumi", "stack", "select", "--create", plan.stack),
        *plan.secret_commands,
        command("pulumi", "preview", stack) + "  # Imports, updates and a few creates. No delete, no replace.",
        command("pulumi", "up", stack),
        command("foxctl", "doctor", stack),
    ]
    sections = {
        "Written": [str(file) for file in written],
        "Left unmanaged": [f"{what}: {why}." for what, why in plan.unmanaged.items()],
        "Notes": plan.notes,
        "Next": next_steps,
    }
    for title, lines in sections.items():
        if lines:
            print(f"\n{title}:", *lines, sep="\n  ")
