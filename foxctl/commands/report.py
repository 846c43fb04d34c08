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
    all_stacks: Annotated[
        bool,
        typer.Option("--all-stacks", help="With --base: report on each stack of the project, in a note of its own."),
    ] = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a change does, what it puts at risk and what it costs, as Markdown for a merge request."""
    from foxctl.report.gather import gather_every_review, gather_review
    from foxctl.report.live import Message
    from foxctl.report.markdown import markdown
    from foxctl.report.review import Review, acknowledged_names

    if not base and not preview:
        raise InputError("Say what to report on: --base GIT_REF, or --preview FILE from `pulumi preview --json`.")
    if all_stacks and (preview or config):
        raise InputError("--preview and --config are about one stack, so they do not go with --all-stacks.")
    # In a merged results pipeline, the job's own commit is one that nobody pushed.
    commit = os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or os.environ.get("CI_COMMIT_SHA")
    try:
        if all_stacks and base:
            reviews = gather_every_review(base)
        else:
            reviews = [gather_review(stack, config, base, preview, preview_status)]
    except InputError as error:
        # The last pipeline's verdict must not stay on the merge request.
        failed = Review(stack, live=preview is not None, commit=commit, errors=[Message(None, str(error))])
        with suppress(InputError):
            _publish([failed], out, post)
        raise

    names = acknowledged_names(acknowledge or [], os.environ.get("CI_MERGE_REQUEST_DESCRIPTION", ""))
    reviews = [replace(review, commit=commit, acknowledged=names) for review in reviews]
    if as_json:
        by_stack = {review.stack: review.to_json() for review in reviews}
        typer.echo(json.dumps({"stacks": by_stack} if all_stacks else reviews[0].to_json(), indent=2))
    else:
        typer.echo("\n".join(map(markdown, reviews)).rstrip())
    _publish(reviews, out, post)
    if not all(review.passes for review in reviews):
        raise typer.Exit(EXIT_NO)


def _publish(reviews: "list[Review]", out: Path | None, post: bool) -> None:
    if out:
        from foxctl.report.artifacts import write_artifacts

        write_artifacts(reviews[0], out, reviews[1:])
    if post:
        from foxctl.report.note import post_note

        for review in reviews:
            progress(post_note(review, os.environ))
