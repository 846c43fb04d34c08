from datetime import UTC, datetime, timedelta

import pytest

from foxctl.doctor.backup import missed_backups
from tests.support.live import thing

STACK = {"backup": {"enabled": True}, "volumes": {"data": {"size": "5Gi"}}}
CLAIM_JOB = "backup-claim-data"


def ago(hours):
    return f"{datetime.now(UTC) - timedelta(hours=hours):%Y-%m-%dT%H:%M:%SZ}"


def cron_job(name=CLAIM_JOB, schedule="0 1 * * *", made=1000, succeeded=None, started=None, **status):
    times = {"lastSuccessfulTime": succeeded, "lastScheduleTime": started}
    status |= {key: ago(hours) for key, hours in times.items() if hours}
    metadata = {"creationTimestamp": ago(made)}
    return thing("batch/v1", "CronJob", name, metadata=metadata, spec={"schedule": schedule}, status=status)


def job(ended, *, failed, of=CLAIM_JOB):
    condition = {"type": "Failed", "status": "True", "reason": "DeadlineExceeded", "lastTransitionTime": ago(ended)}
    status = {"conditions": [condition]} if failed else {"completionTime": ago(ended)}
    return thing("batch/v1", "Job", f"{of}-{ended}", metadata={"labels": {"foxhunt.io/backup": of}}, status=status)


def drill(**times):
    return cron_job("backup-drill", "0 13 * * 0", **times)


DRILLED = drill(succeeded=10)


@pytest.mark.parametrize(
    ("things", "expected"),
    [
        ([DRILLED, cron_job(succeeded=5, started=6)], None),
        ([DRILLED, cron_job(succeeded=12, started=1, active=[{"name": "running"}])], None),
        ([DRILLED, cron_job(succeeded=5), job(29, failed=True)], None),
        ([DRILLED, cron_job(succeeded=30, started=6), job(5, failed=True), job(2, failed=False)], None),
        ([DRILLED, cron_job(succeeded=5), job(2, failed=True)], "error backup-failed"),
        ([DRILLED, cron_job(succeeded=12, started=6)], "error backup-failed"),
        ([DRILLED, cron_job(succeeded=38)], "error backup-overdue"),
        ([DRILLED, cron_job(made=38)], "error backup-overdue"),
        ([DRILLED, cron_job(made=1)], "note backup-pending"),
        ([DRILLED], "error backup-missing"),
        ([DRILLED, thing("batch/v1", "CronJob", CLAIM_JOB, "another-stack")], "error backup-missing"),
        ([drill(succeeded=24 * 8), cron_job(succeeded=5)], "error drill-overdue"),
        ([DRILLED, job(2, failed=True, of="backup-drill"), cron_job(succeeded=5)], "error drill-failed"),
    ],
)
def test_a_failed_or_overdue_job_is_an_error(clinic, things, expected):
    found = [f"{each.severity} {each.check}" for each in missed_backups(clinic.case(*things, **STACK))]
    assert found == ([expected] if expected else [])
