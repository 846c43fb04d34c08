"""What `foxctl backup` and `foxctl restore` do with one stack's backup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from components.backup.jobs import DRILL_JOB, LABELS, Jobs, cron_job_name, short_name
from components.backup.sources import Source
from components.loader import load_platform
from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.backup.keys import Keys, find_keys, in_cluster
from foxctl.backup.repository import Repository
from foxctl.backup.running import JobRunner
from foxctl.backup.snapshots import Snapshot, choose, source_named
from foxctl.console import progress
from foxctl.live.connection import Connection
from foxctl.live.inventory import Inventory
from foxctl.target import Target


@dataclass(frozen=True)
class Restore:
    name: str
    at: str | None = None
    only: str | None = None
    overwrite: bool = False

    def variables(self, snapshot: Snapshot) -> dict[str, str]:
        """For restore-files.sh. A path stays a path, where restic would take it for a pattern."""
        only = re.sub(r"[\\*?\[]", r"\\\g<0>", str(PurePosixPath("/", self.only or "").as_posix()))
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
                f"The backup is off in {project.stack_file.name}. docs/backup.md says how to switch it on."
            )
        self._project, self._target, self._part = project, target, platform.backup
        self._namespace = platform.site.namespace
        self._jobs = Jobs(self._part.settings, platform.site)
        self.sources = {str(source): source for source in self._part.coverage.sources}

    def repository(self, keys: Keys | None = None) -> Repository:
        keys = keys or find_keys(self._project.stack_file, self._namespace, self._target)
        where = self._part.destination
        return Repository(replace(where, endpoint=self._target.s3_url(where.endpoint)), keys)

    def back_up(self, names: Sequence[str], *, allow_empty: bool = False) -> bool:
        wanted = self._sources_named(names)
        variables = {"ALLOW_EMPTY": "yes"} if allow_empty else {}
        statuses = []
        with self._target.connect() as connection:
            runner = JobRunner(connection, self._target, self._namespace)
            for group in self._part.coverage.groups:
                if chosen := [source for source in group if source in wanted]:
                    runner.require(name := cron_job_name(group[0]))
                    spec = self._jobs.backup([self._as_found(source, connection) for source in chosen], variables)
                    statuses.append(runner.run(f"{name}-now", spec, in_place_of=name if chosen == group else None))
        return not any(statuses)

    def drill(self, names: Sequence[str]) -> bool:
        wanted = self._sources_named(names)
        whole = DRILL_JOB if len(wanted) == len(self.sources) else None
        with self._target.connect() as connection:
            runner = JobRunner(connection, self._target, self._namespace)
            runner.require(DRILL_JOB)
            return not runner.run(f"{DRILL_JOB}-now", self._jobs.drill(wanted), in_place_of=whole)

    def restore_to(self, folder: Path, request: Restore) -> tuple[Snapshot, int]:
        """The snapshot that was taken, and the script's exit status."""
        repository = self.repository()
        snapshot = _chosen(repository, request)
        return snapshot, repository.restore_to(folder, request.variables(snapshot))

    def restore_in_cluster(self, request: Restore) -> tuple[Snapshot, int]:
        with self._target.connect() as connection:
            snapshot = _chosen(self.repository(Keys.of(in_cluster(connection, self._namespace))), request)
            if (source := self.sources.get(snapshot.source)) is None:
                raise InputError(
                    f"The stack no longer backs up {snapshot.source}. Add it again and run `pulumi up`, "
                    "or restore it to this machine with --to FOLDER."
                )
            runner = JobRunner(connection, self._target, self._namespace)
            spec = self._jobs.restore(self._as_found(source, connection), request.variables(snapshot))
            return snapshot, runner.run(short_name(f"restore-{source.kind}-{source.name}"), spec)

    def _as_found(self, source: Source, connection: Connection) -> Source:
        if source.kind == "bucket":
            return source
        cluster, key = Inventory(connection, self._namespace), f"{self._namespace}/{source.name}"
        if key not in cluster.claims:
            raise InputError(f"The cluster has no claim {source.name}. `foxctl doctor` says how to get it back.")
        users = [pod for pod in cluster.users_of(key) if not LABELS.items() <= pod.labels.items()]
        return source if any(pod.node and not pod.is_finished for pod in users) else source.unheld

    def _sources_named(self, names: Sequence[str]) -> list[Source]:
        if not self.sources:
            raise InputError("The backup covers nothing: every bucket and claim is a cache, or is excluded.")
        named = {source_named(name, self.sources, "The backup covers") for name in names}
        return [source for name, source in self.sources.items() if name in named or not named]


def _chosen(repository: Repository, request: Restore) -> Snapshot:
    snapshots = repository.snapshots()
    source = source_named(request.name, {snapshot.source for snapshot in snapshots}, "The backup holds")
    snapshot = choose([snapshot for snapshot in snapshots if snapshot.source == source], request.at)
    progress(f"Restoring {source} from the {'' if snapshot.is_complete else 'incomplete '}snapshot {snapshot}.")
    return snapshot
