"""The part of the wiring that tells monitoring what the other concepts run, and them which Prometheus scrapes them."""

from collections.abc import Iterator

from components.backup.jobs import BUCKETS_JOB, DRILL_JOB
from components.charts.settings import InstallSettings
from components.runners.settings import RunnerSettings
from components.site import PROMETHEUS_LABELS, ScheduledCopy, Watched, pods_in
from components.stack import Settings
from foxcore.objects.manifest import Json, value_at
from foxcore.settings.mistakes import Mistake


def prometheus_of(settings: Settings) -> Json:
    """As a peer in a NetworkPolicy."""
    labels = settings.prometheus.labels
    if installed := _installed(settings):
        labels = {key: installed.values.get("nameOverride") or name for key, name in PROMETHEUS_LABELS.items()}
    return pods_in(_namespace_of_prometheus(settings), labels)


def shut_out_prometheus(settings: Settings) -> Iterator[Mistake]:
    named = pods_in(settings.prometheus.namespace, settings.prometheus.labels)
    if named not in (prometheus_of(settings), pods_in(settings.namespace.name, PROMETHEUS_LABELS)):
        problem = "The NetworkPolicies admit only the one that the recipe installs. Remove this, or the recipe."
        yield Mistake(("prometheus",), problem)


def watched_in(settings: Settings) -> Watched | None:
    installed, enabled = _installed(settings), settings.monitoring.enabled
    if not (bool(installed) if enabled is None else enabled):
        return None
    receivers = value_at(installed.values, "alertmanager", "config", "receivers") if installed else None
    return Watched(
        namespace=_namespace_of_prometheus(settings),
        config_map=f"{settings.namespace.name}-alerts",
        training_port=settings.monitoring.training_port,
        runners=tuple(_deployment(name, runner) for name, runner in settings.runners.items() if runner.enabled),
        copies=tuple(_copies(settings)),
        has_argo=settings.argo.enabled,
        has_receiver=bool(receivers or (installed and value_at(installed.values, "server", "alertmanagers"))),
        node_idle_seconds=settings.cluster.autoscaler.idle_seconds or 0,
    )


def _installed(settings: Settings) -> InstallSettings | None:
    return next((each for each in settings.charts.values() if each.enabled and each.recipe == "prometheus"), None)


def _namespace_of_prometheus(settings: Settings) -> str:
    installed = _installed(settings)
    return (installed.namespace or settings.namespace.name) if installed else settings.prometheus.namespace


def _deployment(name: str, runner: RunnerSettings) -> str:
    """As the runner's chart names it."""
    values, release = runner.final_values({}), runner.release or f"gitlab-runner-{name}"
    chart = str(values.get("nameOverride") or "gitlab-runner")
    full_name = values.get("fullnameOverride") or (release if release.startswith(chart) else f"{release}-{chart}")
    return str(full_name)[:63].removesuffix("-")


def _copies(settings: Settings) -> Iterator[ScheduledCopy]:
    if (backup := settings.backup).enabled:
        yield ScheduledCopy(f"{BUCKETS_JOB}|backup-claim-.+", backup.schedule, backup.deadline_hours)
        yield ScheduledCopy(DRILL_JOB, backup.drill_schedule, backup.deadline_hours, is_drill=True)
    if settings.minio.enabled and settings.minio.backup:
        yield ScheduledCopy("minio-backup", settings.minio.backup.schedule, hours=12)
