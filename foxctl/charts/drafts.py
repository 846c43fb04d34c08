"""Locks for settings that nobody has written down yet. A recipe's values follow its pool, for one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from components.charts.lock import Entry
from components.charts.spec import ChartsConcept
from components.config import StackConfig
from components.wiring import section_of, site_of
from foxcore.project import Project
from foxctl.charts.locking import locked_objects, render_again


def entries_of(config: StackConfig, project: Project) -> list[Entry]:
    site = replace(site_of(config.settings, config.origin), project=project)
    return section_of(config.settings, ChartsConcept).entries(site)


@contextmanager
def with_current_locks(config: StackConfig, project: Project) -> Iterator[Project]:
    """The project itself, or one that has a copy of its locks in which the stale ones are rendered again."""
    stale = {each.name for each in entries_of(config, project) if each.settings.chart and not locked_objects([each])}
    if not stale:
        yield project
        return
    with TemporaryDirectory(prefix="foxctl-locks-") as folder:
        scratch = replace(project, stack_file=Path(folder, project.stack_file.name))
        shutil.copytree(project.locks_dir, scratch.locks_dir)
        entries = entries_of(config, scratch)
        for entry in (each for each in entries if each.name in stale):
            render_again(entry, entries)
        yield scratch
