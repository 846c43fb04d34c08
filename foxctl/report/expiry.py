"""A bucket's expiry deletes data though no resource is deleted. It shows only in the script of MinIO's bucket Job."""

import math
import re
from dataclasses import dataclass

from components.minio.jobs import BUCKET_JOB
from foxctl.report.change import Change
from foxctl.report.change import ResourceState as State
from foxctl.report.privacy import strings_in

_CALL = re.compile(r"^expiry ([a-z0-9.-]+)(.*)$", re.MULTILINE)
_DAYS = {"objects": re.compile(r'"Days": (\d+)'), "old versions": re.compile(r'"NoncurrentDays": (\d+)')}


@dataclass(frozen=True)
class Expiry:
    bucket: str
    what: str
    days: int
    bucket_is_new: bool
    """To the stack. MinIO may have it already."""


def earlier_expiries(change: Change) -> list[Expiry]:
    """The rules that would delete something sooner than before."""
    if change.name != f"Job/{BUCKET_JOB}":
        return []
    before = _days_kept(change.old)
    return [
        Expiry(bucket, what, int(days), (bucket, what) not in before)
        for (bucket, what), days in _days_kept(change.new).items()
        if days < before.get((bucket, what), math.inf)
    ]


def _days_kept(job: State | None) -> dict[tuple[str, str], float]:
    return {
        (bucket, what): int(days[1]) if (days := pattern.search(rules)) else math.inf
        for bucket, rules in _CALL.findall("\n".join(strings_in(job and job.inputs.get("spec"))))
        for what, pattern in _DAYS.items()
    }
