"""Cron schedules of five fields, as Kubernetes and Argo take them."""

import re
from datetime import UTC, datetime

_CRON_FIELDS = (("minute", 0, 59), ("hour", 0, 23), ("day", 1, 31), ("month", 1, 12), ("weekday", 0, 6))


def valid_schedule(schedule: str) -> str:
    """Raises ValueError for one that is refused, or that never runs."""
    from cronsim import CronSim, CronSimError

    for written, (unit, least, most) in zip(schedule.split(), _CRON_FIELDS, strict=True):
        # cronsim also takes a weekday of 7, L and #. Go's library does not.
        beyond = any(not least <= int(number) <= most for number in re.findall(r"(?<![/\d])\d+", written))
        if beyond or re.search(r"#|(?<![a-z])lw?(?![a-z])", written.lower()):
            raise ValueError(f"The {unit} in {schedule!r} must be from {least} to {most}.")
    try:
        CronSim(schedule, datetime.fromtimestamp(0, UTC))
    except CronSimError as error:
        raise ValueError(f"{schedule!r} is not a schedule: {str(error).lower()}.") from None
    return schedule
