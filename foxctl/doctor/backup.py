"""A backup or a drill that failed, or that is overdue."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from cronsim import CronSim

from components.backup.jobs import CONTAINER, CRON_JOB_LABEL, DRILL_JOB
from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding
from foxctl.live.objects import Live
from foxctl.shell import kubectl

_TIME_TO_START = timedelta(hours=1)


def missed_backups(case: Case) -> Iterator[Finding]:
    part, namespace = case.platform.backup, case.platform.site.namespace
    if part is None or not case.is_adopted:
        return
    live = {each.name: each for each in case.cluster.workloads if (each.kind, each.namespace) == ("CronJob", namespace)}
    names = [manifest.name for manifest in part.manifests if manifest.kind == "CronJob"]
    if missing := [name for name in names if name not in live]:
        message = f"The cluster lacks the backup's CronJob{'s' * (len(missing) > 1)} {', '.join(missing)}."
        yield Finding("backup-missing", "error", namespace, f"{message} `pulumi up --refresh` makes what is missing.")
    jobs = case.cluster.all(Live, "batch/v1", "jobs", namespace)
    grace = timedelta(hours=part.settings.deadline_hours) + _TIME_TO_START
    for cron_job in (live[name] for name in names if name in live):
        own = [job for job in jobs if job.labels.get(CRON_JOB_LABEL) == cron_job.name]
        yield from _missed(cron_job, own, datetime.now(UTC) - grace)


def _missed(cron_job: Live, jobs: list[Live], due_by: datetime) -> Iterator[Finding]:
    """Its advice is in words: a backup is no step to paste before the data that is missing has been restored."""
    what, again = ("drill", "backup now --drill") if cron_job.name == DRILL_JOB else ("backup", "backup now")
    ends = [cron_job.status.get("lastSuccessfulTime"), *(job.status.get("completionTime") for job in jobs)]
    succeeded = max(filter(None, ends), default="")  # The API writes every time alike, so text sorts as time does.
    since = f"It last succeeded at {succeeded}." if succeeded else "It has never succeeded."
    advice = f"{since} Once the cause is fixed: foxctl {again}"
    subject, started = f"The {what} {cron_job.name}", cron_job.status.get("lastScheduleTime", "")
    failures = {_failed_at(job): job for job in jobs}
    last = datetime.fromisoformat(succeeded or cron_job.metadata["creationTimestamp"])

    if (failed := max(failures, default="")) > succeeded:
        job = failures[failed]
        logs = kubectl("logs", f"job/{job.name}", f"--container={CONTAINER}", "--tail=20", namespace=job.namespace)
        message = f"{subject} failed at {failed} ({job.condition('Failed').get('reason')}). {advice}"
        yield Finding(f"{what}-failed", "error", cron_job.key, message, [logs])
    elif started > succeeded and not cron_job.status.get("active"):
        message = f"{subject} started at {started}, did not succeed, and its Job is gone. {advice}"
        yield Finding(f"{what}-failed", "error", cron_job.key, message)
    elif (due := next(CronSim(cron_job.spec["schedule"], last))) < due_by:
        why = ", and its CronJob is suspended" * bool(cron_job.spec.get("suspend"))
        message = f"{subject} was due at {due:%Y-%m-%dT%H:%M:%SZ}{why}. {advice}"
        yield Finding(f"{what}-overdue", "error", cron_job.key, message)
    elif not succeeded and what == "backup":
        message = f"{subject} has not run yet. It is due at {due:%Y-%m-%dT%H:%M:%SZ}, or sooner: foxctl {again}"
        yield Finding("backup-pending", "note", cron_job.key, message)


def _failed_at(job: Live) -> str:
    return str(job.condition("Failed")["lastTransitionTime"]) if job.has("Failed") else ""
