"""A bucket's expiry deletes data though no resource is deleted. It shows only on MinIO's bucket Job."""

import json
import math
from dataclasses import dataclass

from components.minio.jobs import BUCKET_JOB, DAYS_KEPT
from foxcore.objects.manifest import Json, map_at
from foxctl.report.change import Change, ResourceState


@dataclass(frozen=True)
class Expiry:
    bucket: str
    what: str
    days: int
    bucket_is_new: bool
    """To the stack. MinIO may have it already."""


def earlier_expiries(change: Change) -> list[Expiry]:
    """The rules that would delete something sooner than before."""
    if change.name != f"Job/{BUCKET_JOB}" or _metadata(change.old).get("name") == _metadata(change.new).get("name"):
        return []  # The Job is named after its content.
    before = _days_kept(change.old)
    return [
        Expiry(bucket, what, days, bucket not in before)
        for bucket, rules in _days_kept(change.new).items()
        for what, days in rules.items()
        if days < before.get(bucket, {}).get(what, math.inf)
    ]


def _metadata(job: ResourceState | None) -> Json:
    return map_at(job and job.inputs, "metadata")


def _days_kept(job: ResourceState | None) -> dict[str, dict[str, int]]:
    return dict(json.loads(map_at(_metadata(job), "annotations").get(DAYS_KEPT, "{}")))
