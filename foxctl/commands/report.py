import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foxcore.errors import InputError
from foxctl.console import EXIT_NO, progress
from foxctl.options import ConfigOption, JsonOption, StackOption, command_app

if TYPE_CHECKING:
    from foxctl.report.review import Review

app = command_app()


@app.command()
def report(
    base: Annotated[
        str | None, typer.Option(metavar="GIT_REF", help="Compare the working tree with this commit, offline.")
    ] = None,
    preview: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read the output of `pulumi preview --json`.")
    ] = None,
    preview_status: Annotated[
        int, typer.Option(metavar="N", help="That preview's exit status: a policy's refusal shows nowhere else.")
    ] = 0,
    acknowledge: Annotated[
        list[str] | None, typer.Option(metavar="KIND/NAME", help="Accept this destructive change. Repeatable.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write the report and GitLab's widget files here.")
    ] = None,
    post: Annotated[bool, typer.Option("--post", help="Keep it as a note on the pipeline's merge request.")] = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a change does, what it puts at risk and what it costs, as Markdown for a merge request."""
    from foxctl.report.gather import gather_review
    from foxctl.report.live import Message
    from foxctl.report.markdown import markdown
    from foxctl.report.review import Review, acknowledged_names

    if not base and not preview:
        raise InputError("Say what to report on: --base GIT_REF, or --preview FILE from `pulumi preview --json`.")
    # In a merged results pipeline, the job's own commit is one that nobody pushed.
    commit = os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or os.environ.get("CI_COMMIT_SHA")
    try:
        review = gather_review(stack, config, base, preview, preview_status)
    except InputError as error:
        # The last pipeline's verdict must not stay on the merge request.
        failed = Review(stack, live=preview is not None, commit=commit, errors=[Message(None, str(error))])
        with suppress(InputError):
            _publish(failed, out, post)
        raise

    names = acknowledged_names(acknowledge or [], os.environ.get("CI_MERGE_REQUEST_DESCRIPTION", ""))
    review = replace(review, commit=commit, acknowledged=names)
    typer.echo(json.dumps(review.to_json(), indent=2) if as_json else markdown(review).rstrip())
    _publish(review, out, post)
    if not review.passes:
        raise typer.Exit(EXIT_NO)


def _publish(review: "Review", out: Path | None, post: bool) -> None:
    if out:
        from foxctl.report.artifacts import write_artifacts

        write_artifacts(review, out)
    if post:
        from foxctl.report.note import post_note

        progress(post_note(review, os.environ))
