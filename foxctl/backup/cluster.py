"""A backup, a drill and a restore, each as a Job in the cluster."""

from collections.abc import Sequence

from components.backup.jobs import DRILL_JOB, LABELS, Jobs, cron_job_name, short_name
from components.backup.sources import Source
from foxcore.errors import InputError
from foxctl.backup.actions import Restore, StackBackup
from foxctl.backup.keys import Keys, in_cluster
from foxctl.backup.running import JobRunner
from foxctl.backup.snapshots import Snapshot, source_named
from foxctl.live.connection import Connection
from foxctl.live.inventory import Inventory


class ClusterBackup:
    def __init__(self, backup: StackBackup) -> None:
        self._backup, self._target, self._namespace = backup, backup.target, backup.site.namespace
        self._jobs = Jobs(backup.part.settings, backup.site)

    def back_up(self, names: Sequence[str], *, allow_empty: bool = False) -> bool:
        wanted = self._sources_named(names)
        variables = {"ALLOW_EMPTY": "yes"} if allow_empty else {}
        statuses = []
        with self._target.connect() as connection:
            runner = JobRunner(connection, self._target, self._namespace)
            for group in self._backup.part.coverage.groups:
                if chosen := [source for source in group if source in wanted]:
                    runner.require(name := cron_job_name(group[0]))
                    spec = self._jobs.backup([self._as_found(source, connection) for source in chosen], variables)
                    statuses.append(runner.run(f"{name}-now", spec, in_place_of=name if chosen == group else None))
        return not any(statuses)

    def drill(self, names: Sequence[str]) -> bool:
        wanted = self._sources_named(names)
        whole = DRILL_JOB if len(wanted) == len(self._backup.sources) else None
        with self._target.connect() as connection:
            runner = JobRunner(connection, self._target, self._namespace)
            runner.require(DRILL_JOB)
            return not runner.run(f"{DRILL_JOB}-now", self._jobs.drill(wanted), in_place_of=whole)

    def restore(self, request: Restore) -> tuple[Snapshot, int]:
        with self._target.connect() as connection:
            snapshot = request.snapshot_in(self._backup.repository(Keys.of(in_cluster(connection, self._namespace))))
            if (source := self._backup.sources.get(snapshot.source)) is None:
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
            raise InputError(
                f"The cluster has no claim {source.name}. See `foxctl doctor` and docs/operate/recovery.md."
            )
        users = [pod for pod in cluster.users_of(key) if not LABELS.items() <= pod.labels.items()]
        return source if any(pod.node and not pod.is_finished for pod in users) else source.unheld

    def _sources_named(self, names: Sequence[str]) -> list[Source]:
        if not self._backup.sources:
            raise InputError("The backup covers nothing: every bucket and claim is a cache, or is excluded.")
        named = {source_named(name, self._backup.sources, "The backup covers") for name in names}
        return [source for name, source in self._backup.sources.items() if name in named or not named]
