"""The text of rules.md: rules.md.in, filled in with the catalog of rules and the limits."""

from importlib import import_module
from pathlib import Path
from string import Template

from foxcore.argo.loops import MAX_SEQUENCE
from foxcore.argo.walk import MAX_DEPTH, MAX_STEPS
from foxcore.argo.workflow import MAX_COMBINATIONS, MAX_CREATED
from foxcore.rules.finding import BY_NAME, Severity


def rules_page() -> str:
    for module in ("foxcore.rules.check", "components.platform"):  # Between them, they define every rule.
        import_module(module)
    return Template(Path(__file__).with_name("rules.md.in").read_text()).substitute(
        advice=", ".join(f"`{name}`" for name, rule in sorted(BY_NAME.items()) if rule.is_advice),
        errors=_table("error"),
        warnings=_table("warning"),
        combinations=MAX_COMBINATIONS,
        steps=f"{MAX_STEPS:,}",
        depth=MAX_DEPTH,
        created=MAX_CREATED,
        sequence=MAX_SEQUENCE,
    )


def _table(severity: Severity) -> str:
    rows = [
        f"| `{rule.name}` | {rule.finds} | {rule.remedy} |"
        for _, rule in sorted(BY_NAME.items())
        if rule.severity == severity
    ]
    return "\n".join(["| Rule | Finds | Fix |", "|---|---|---|", *rows])
