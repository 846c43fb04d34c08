"""The text of rules.md: rules.md.in, filled in with the catalog of rules and the limits."""

from pathlib import Path
from string import Template

from components.kube.argo.loops import MAX_SEQUENCE
from components.kube.argo.walk import MAX_DEPTH, MAX_STEPS
from components.kube.argo.workflow import MAX_COMBINATIONS, MAX_CREATED
from components.rules.catalog import BY_NAME
from components.rules.finding import Severity


def rules_page() -> str:
    return Template(Path(__file__).with_name("rules.md.in").read_text()).substitute(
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
        f"| `{rule.name}` | {rule.finds} | {rule.remedy} |" for rule in BY_NAME.values() if rule.severity == severity
    ]
    return "\n".join(["| Rule | Finds | Fix |", "|---|---|---|", *rows])
