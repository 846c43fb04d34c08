"""A bucket's expiry deletes data though no resource is deleted. It shows only on MinIO's bucket Job."""

import json
import math
import re
from dataclasses import dataclass

from components.minio.jobs import BUCKET_JOB, DAYS_KEPT
from foxcore.objects.manifest import Json, map_at
from foxctl.report.change import Change, ResourceState
from foxctl.report.privacy import strings_in

_RELEASED_CALL = re.compile(r"^expiry ([a-z0-9.-]+)(.*)$", re.MULTILINE)
_RELEASED_DAYS = {"objects": r'"Days": (\d+)', "old versions": r'"NoncurrentDays": (\d+)'}


@dataclass(frozen=True)
class Expiry:
    bucket: str
    what: str
    days: int
    bucket_is_new: bool
    """To the stack. MinIO may have it already."""


def is_bucket_job(change: Change) -> bool:
    return change.kind == "Job" and change.urn.endswith(f"/{BUCKET_JOB}")


def buckets_only_in(job: ResourceState | None, other: ResourceState | None) -> list[str]:
    return sorted(_days_kept(job).keys() - _days_kept(other).keys())


def earlier_expiries(change: Change) -> list[Expiry]:
    """The rules that would delete something sooner than before."""
    if not is_bucket_job(change):
        return []
    before = _days_kept(change.old)
    return [
        Expiry(bucket, what, days, bucket not in before)
        for bucket, rules in _days_kept(change.new).items()
        for what, days in rules.items()
        if days < before.get(bucket, {}).get(what, math.inf)
    ]


def _days_kept(job: ResourceState | None) -> dict[str, dict[str, int]]:
    inputs: Json = job.inputs if job else {}
    if written := map_at(inputs, "metadata", "annotations").get(DAYS_KEPT):
        return dict(json.loads(written))
    # The first release's Job has no such annotation, and says it only in its script.
    return {
        bucket: {what: int(days[1]) for what, pattern in _RELEASED_DAYS.items() if (days := re.search(pattern, rules))}
        for bucket, rules in _RELEASED_CALL.findall("\n".join(strings_in(inputs.get("spec"))))
    }
