"""foxctl compare"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from foxcore.project import Project
from foxctl.console import EXIT_NO
from foxctl.options import ConfigOption, JsonOption, SandboxOption, StackOption, command_app

app = command_app()

_PROFILE = "nsys stats as CSV or in a log, an SQLite export or an .nsys-rep; or a commit, a run or s3://bucket/key."


@app.command()
def compare(
    before: Annotated[str, typer.Argument(metavar="BEFORE", help=_PROFILE)],
    after: Annotated[str, typer.Argument(metavar="AFTER", help="The same, for the change.")],
    epochs: Annotated[
        str | None, typer.Option(metavar="N[,M]", help="Epochs in both, or in each. By default, from NVTX ranges.")
    ] = None,
    threshold: Annotated[str, typer.Option(metavar="PERCENT", help="Exit 1 above this slowdown.")] = "20",
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Kernels to list. JSON has them all.")] = 15,
    form: Annotated[Literal["table", "markdown", "json"], typer.Option("--format", help="What to print.")] = "table",
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    as_json: JsonOption = False,
    sandbox: SandboxOption = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the kernels that changed most: .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Compare the kernel time per epoch of two nsys profiles."""
    from foxctl.profiles import comparison, presentation
    from foxctl.profiles.plot import check_plot_file, draw
    from foxctl.profiles.sources import load_profiles
    from foxctl.target import Target

    counts = None if epochs is None else comparison.parse_epochs(epochs)
    limit = comparison.parse_threshold(threshold)
    if plot:
        check_plot_file(plot)
    old, new = load_profiles([before, after], lambda: Project.locate(stack, config), Target.of(sandbox=sandbox))
    as_json = as_json or form == "json"
    result = comparison.compare(old, new, counts, limit, None if as_json else top)
    if plot:
        draw(result, top, plot)
    if as_json:
        print(presentation.json_text(result))
    elif markdown or form == "markdown":
        print(presentation.as_markdown(result, top))
    else:
        presentation.print_comparison(result, top)
    if result.regressed:
        raise typer.Exit(EXIT_NO)
