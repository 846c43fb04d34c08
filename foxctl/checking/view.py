"""Findings for people to read. Each starts with file:line, which editors and CI logs turn into a link."""

from collections.abc import Sequence

import typer

from foxcore.rules.finding import Finding, folded, listing
from foxcore.rules.verdict import Proof
from foxctl.checking.zones import Coverage
from foxctl.tables import printable
from foxctl.words import counted

_COLOURS = {"error": "red", "warning": "yellow"}


def print_findings(findings: Sequence[Finding], proof: Proof | None = None) -> None:
    """Each finding, then a line that sums them up. Colour is used only on a terminal."""
    for finding in folded(findings):
        label = typer.style(f"{finding.severity} [{finding.rule}]", fg=_COLOURS[finding.severity], bold=True)
        typer.echo(f"{typer.style(printable(str(finding.location)), bold=True)}: {label}")
        typer.echo(f"  {printable(finding.message)}")
        typer.echo(f"  {typer.style('fix:', fg='green')} {printable(finding.fix)}\n")
    typer.echo(printable(summary(findings, proof)))


def summary(findings: Sequence[Finding], proof: Proof | None = None) -> str:
    errors = sum(finding.is_error for finding in findings)
    counts = (
        f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}." if findings else "No findings."
    )
    return f"{counts} {_proved(proof)}" if proof else counts


def _proved(proof: Proof) -> str:
    if proof.covers_every_pod:
        return f"Proved: every pod of {counted(len(proof.proved), 'workload')} can run and reach its data."
    doubted = f" ({listing(proof.doubts, most=4)})" if proof.doubts else ""
    unless = f", unless {listing(proof.other_doubts, 'or')} stops them" if proof.other_doubts else ""
    return f"Workloads proved: {len(proof.proved)}{unless}. Not proved: {len(proof.doubts)}{doubted}."


def print_coverage(files: Sequence[Coverage]) -> None:
    files = [each for each in files if each.pool]
    if not files:
        return
    typer.echo("Pool selectors, and those with a zone beside them:")
    width = max(len(each.file) for each in files)
    for each in files:
        typer.echo(f"  {printable(each.file):{width}}  pool={each.pool} paired={each.paired}")
    typer.echo()
