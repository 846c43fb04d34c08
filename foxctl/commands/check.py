import json
from pathlib import Path
from typing import Annotated

import typer

from foxctl.console import EXIT_NO, progress
from foxctl.options import ConfigOption, JsonOption, StackOption, StrictOption, command_app

app = command_app()

Paths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="PATH", help="More files or folders, read as if they were in manifests/."),
]
Fix = Annotated[bool, typer.Option("--fix", help="Add the missing zone lines, in PATH or else in manifests/.")]


@app.command()
def check(
    paths: Paths = None,
    fix: Fix = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
    as_json: JsonOption = False,
    strict: StrictOption = False,
) -> None:
    """Check that every pod can run and reach its data. Needs no account and no cluster."""
    from components.loader import load_config, platform_of, read_team_files, team_folders
    from foxcore.documents.text_file import display_name
    from foxcore.objects.loading import manifest_files
    from foxcore.project import Project
    from foxcore.rules.survey import Survey
    from foxcore.rules.verdict import Verdict
    from foxctl.checking.view import print_coverage, print_findings
    from foxctl.checking.zones import add_zones, coverage, fixable

    project = Project.locate(stack, config)
    given = paths or []
    stack_config = load_config(project)
    kept, team = team_folders(project, stack_config), read_team_files(project, given, stack_config)
    platform = platform_of(stack_config, team)
    if fix and (fixed := [file for file in fixable(given or kept, platform) if add_zones(file, platform.pools)]):
        for file in fixed:
            progress(f"Added zone lines to {display_name(file)}")
        team = read_team_files(project, given, stack_config)
        platform = platform_of(stack_config, team)

    verdict = Verdict.of(Survey(platform))
    findings = verdict.findings
    files = coverage(manifest_files([*kept, *given]), team)
    if as_json:
        document = {
            "findings": [each.to_json() for each in findings],
            "proof": verdict.proof.to_json(),
            "coverage": [each.to_json() for each in files],
        }
        print(json.dumps(document, indent=2))
    else:
        print_coverage(files)
        print_findings(findings, verdict.proof)
    if any(strict or finding.is_error for finding in findings):
        raise typer.Exit(EXIT_NO)
