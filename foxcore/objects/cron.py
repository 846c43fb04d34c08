"""Cron schedules of five fields, as Kubernetes and Argo take them."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import pairwise, takewhile
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

_CRON_FIELDS = (("minute", 0, 59), ("hour", 0, 23), ("day", 1, 31), ("month", 1, 12), ("weekday", 0, 6))
_NAMES = {
    "month": ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"),
    "weekday": ("sun", "mon", "tue", "wed", "thu", "fri", "sat"),
}
_MACRO = r"@(yearly|annually|monthly|weekly|daily|midnight|hourly|every [-+]?(0|((\d+(\.\d*)?|\.\d+)([nuµm]?s|m|h))+))"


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


def longest_gap(schedule: str) -> timedelta:
    """Between two runs of a valid schedule, in UTC. Days and times are taken apart, or there could be millions."""
    from cronsim import CronSim

    minute, hour, *day_fields = schedule.split()
    start = datetime(2024, 1, 1, tzinfo=UTC)

    def runs(fields: list[str], days: int) -> list[datetime]:
        ticks = CronSim(" ".join(fields), start - timedelta(seconds=1))
        return list(takewhile(lambda tick: tick < start + timedelta(days=days), ticks))

    times, days = runs([minute, hour, "* * *"], days=1), runs(["0 0", *day_fields], days=5 * 365)
    between_days = max((later - day for day, later in pairwise(days)), default=timedelta(days=5 * 365))
    return max([between_days - (times[-1] - times[0]), *(later - time for time, later in pairwise(times))])


def cron_job_refusal(schedule: str) -> str | None:
    """Why the API server would refuse a CronJob's schedule. It takes some that cronsim does not, such as `?`."""
    if "TZ" in schedule:
        return "A schedule cannot hold a time zone, which belongs in `timeZone`."
    if schedule.startswith("@"):
        return None if re.fullmatch(_MACRO, schedule) else f"{schedule!r} is not a schedule."
    if len(fields := schedule.split()) != len(_CRON_FIELDS):
        return f"A schedule has five fields, and {schedule!r} has {len(fields)}."
    for written, (unit, least, most) in zip(fields, _CRON_FIELDS, strict=True):
        if not all(_is_range(part, unit, least, most) for part in written.lower().split(",") if part):
            return f"The {unit} in {schedule!r} must be from {least} to {most}."
    return None


def _is_range(text: str, unit: str, least: int, most: int) -> bool:
    match = re.fullmatch(r"(?:[*?](?:-[^/]*)?|(\+?\w{1,18})(?:-(\+?\w{1,18}))?)(?:/\+?0*[1-9]\d*)?", text, re.ASCII)
    if not match:
        return False
    names = {name: least + index for index, name in enumerate(_NAMES.get(unit, ()))}
    ends = [int(end) if end.lstrip("+").isdigit() else names.get(end, -1) for end in match.groups() if end]
    return ends == sorted(ends) and all(least <= end <= most for end in ends)


@lru_cache(maxsize=64)
def is_time_zone(name: str) -> bool:
    """A machine with no database of time zones cannot tell, and takes any."""
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return not available_timezones()
    return True
