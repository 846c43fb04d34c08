"""One stack's backup, and what can be done with it from this machine alone."""

import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from components.loader import load_platform
from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.backup.keys import Keys, find_keys
from foxctl.backup.repository import Repository
from foxctl.backup.snapshots import Snapshot, choose, source_named
from foxctl.console import progress
from foxctl.target import Target


@dataclass(frozen=True)
class Restore:
    name: str
    at: str | None = None
    only: str | None = None
    overwrite: bool = False

    def snapshot_in(self, repository: Repository) -> Snapshot:
        snapshots = repository.snapshots()
        source = source_named(self.name, {snapshot.source for snapshot in snapshots}, "The backup holds")
        snapshot = choose([snapshot for snapshot in snapshots if snapshot.source == source], self.at)
        progress(f"Restoring {source} from the {'' if snapshot.is_complete else 'incomplete '}snapshot {snapshot}.")
        return snapshot

    def variables(self, snapshot: Snapshot) -> dict[str, str]:
        """For restore-files.sh. A path stays a path, where restic would take it for a pattern."""
        only = re.sub(r"[\\*?\[]", r"\\\g<0>", str(PurePosixPath("/", self.only or "")))
        return {
            "SNAPSHOT": f"{snapshot.id}:{snapshot.path}",
            "ONLY": "" if only == "/" else only,
            "OVERWRITE": "yes" * self.overwrite,
        }


class StackBackup:
    def __init__(self, project: Project, target: Target) -> None:
        platform = load_platform(project)
        if platform.backup is None:
            raise InputError(
                f"The backup is off in {project.stack_file.name}. docs/operate/backup.md says how to switch it on."
            )
        self._project, self.target, self.part, self.site = project, target, platform.backup, platform.site
        self.sources = {str(source): source for source in self.part.coverage.sources}

    def repository(self, keys: Keys | None = None) -> Repository:
        keys = keys or find_keys(self._project.stack_file, self.site.namespace, self.target)
        where = self.part.destination
        return Repository(replace(where, endpoint=self.target.s3_url(where.endpoint)), keys)

    def restorable(self, prefix: str) -> list[str]:
        """The stack's sources that have a snapshot. It names each source that is passed over."""
        held = {snapshot.source for snapshot in self.repository().snapshots() if snapshot.source.startswith(prefix)}
        covered = {source for source in self.sources if source.startswith(prefix)}
        for source in sorted(covered ^ held):
            why = "the stack no longer has it" if source in held else "it has no snapshot"
            progress(f"Passing over {source}: {why}.")
        if not held & covered:
            raise InputError("There is nothing to restore. `foxctl backup list` shows what the backup holds.")
        return sorted(held & covered)

    def restore_to(self, folder: Path, request: Restore) -> tuple[Snapshot, int]:
        """The snapshot that was taken, and the script's exit status."""
        repository = self.repository()
        snapshot = request.snapshot_in(repository)
        return snapshot, repository.restore_to(folder, request.variables(snapshot))
