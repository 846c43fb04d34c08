from collections import Counter
from typing import Annotated

import typer

from foxctl.options import ConfigOption, StackOption, command_app

app = command_app()


@app.callback(no_args_is_help=True)
def charts() -> None:
    """The Helm charts and published manifests of the `charts` setting."""


@app.command()
def lock(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Only these entries.")] = None,
    stack: StackOption = "prod",
    config: ConfigOption = None,
) -> None:
    """Fetch and render each one, and record it under locks/. Commit that folder."""
    from components.loader import load_config
    from foxcore.documents.text_file import display_name
    from foxcore.errors import InputError, suggest
    from foxcore.project import Project
    from foxctl.charts.drafts import entries_of
    from foxctl.charts.locking import lock_entries

    project = Project.locate(stack, config)
    loaded = load_config(project)
    entries = {entry.name: entry for entry in entries_of(loaded, project)}
    if unknown := [name for name in names or () if name not in entries]:
        raise InputError(f"`charts` has no enabled entry named {unknown[0]!r}. {suggest(unknown[0], entries)}")
    chosen = [entries.pop(name) for name in dict.fromkeys(names or list(entries))]
    for entry, objects in lock_entries(chosen, list(entries.values())):
        kinds = Counter(each["kind"] for each in objects)
        print(f"{display_name(entry.lock_file)}: {', '.join(f'{count} x {kind}' for kind, count in kinds.items())}")
    for file in sorted(project.locks_dir.glob("*")):
        if file.suffix in (".json", ".tgz") and file.stem not in loaded.settings.charts:
            print(f"{display_name(file)} belongs to no entry. Remove it once its release is gone.")
    if not chosen:
        print("The stack has no charts.")
