"""The report of `foxctl doctor`. Each step's commands are printed whole, as one block to paste."""

import json
import textwrap

from foxctl.doctor.finding import Finding
from foxctl.doctor.gather import Report
from foxctl.shell import chained

_WIDTH = 116


def print_json(report: Report) -> None:
    findings = [each.to_json() for each in report.findings]
    print(json.dumps({"findings": findings, "leftOut": report.left_out, "notes": report.notes}, indent=2))


def print_report(report: Report) -> None:
    findings, left_out = report.findings, report.left_out
    steps = [finding for finding in findings if finding.severity != "note"]
    print_steps(steps)
    for note in (finding for finding in findings if finding.severity == "note"):
        _print(f"note [{note.check}]", note)
    for line in report.notes:
        print(f"note: {line}", end="\n\n")
    for line in left_out:
        print(_wrapped(f"Left out: {line}", ""), end="\n\n")
    if any(finding.commands for finding in steps):
        print("Run the numbered steps in order. After the last, or as soon as one fails, run doctor again.")
    elif steps:
        print("Deal with what stands in the way, then run doctor again.")
    else:
        print("Nothing is wrong" + (" in what was checked." if left_out else "."))


def print_steps(findings: list[Finding]) -> None:
    for number, finding in enumerate(findings, 1):
        _print(f"{number}. {finding.severity} [{finding.check}]", finding)


def _print(title: str, finding: Finding) -> None:
    print(_wrapped(f"{title} {finding.message}", ""))
    if finding.blockers:
        print("   Not yet, because:")
    for blocker in finding.blockers:
        print(_wrapped(f"- {blocker}", "   "))
    if finding.commands:
        print(chained(finding.commands, "     "))
    print()


def _wrapped(text: str, indent: str) -> str:
    hanging = indent + "  " if indent else "   "
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
    )
