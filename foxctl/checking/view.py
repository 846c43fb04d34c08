"""Findings for people to read. Each starts with file:line, which editors and CI logs turn into a link."""

from collections.abc import Sequence

import typer

from foxcore.rules.finding import Finding
from foxctl.checking.zones import Coverage
from foxctl.tables import printable

_COLOURS = {"error": "red", "warning": "yellow"}


def print_findings(findings: Sequence[Finding]) -> None:
    """Each finding, then a line that sums them up. Colour is used only on a terminal."""
    for finding in findings:
        label = typer.style(f"{finding.severity} [{finding.rule}]", fg=_COLOURS[finding.severity], bold=True)
        typer.echo(f"{typer.style(printable(str(finding.location)), bold=True)}: {label}")
        typer.echo(f"  {printable(finding.message)}")
        typer.echo(f"  {typer.style('fix:', fg='green')} {printable(finding.fix)}\n")
    typer.echo(summary(findings))


def summary(findings: Sequence[Finding]) -> str:
    if not findings:
        return "No findings: every pod has a node that it may run on, and can reach its volumes."
    errors = sum(finding.is_error for finding in findings)
    warnings = len(findings) - errors
    return f"{errors} error{'s' * (errors != 1)}, {warnings} warning{'s' * (warnings != 1)}."


def print_coverage(files: Sequence[Coverage]) -> None:
    if not files:
        return
    typer.echo("Pool selectors, and those with a zone beside them:")
    width = max(len(each.file) for each in files)
    for each in files:
        typer.echo(f"  {printable(each.file):{width}}  pool={each.pool} paired={each.paired}")
    typer.echo()
