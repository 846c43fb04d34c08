"""Argo's full CRD allows no names of days or months in a CronWorkflow's schedule."""

import re

_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = {name: str(number) for number, name in (*enumerate(_DAYS), *enumerate(_MONTHS, 1))}


def in_digits(schedule: str) -> str:
    return re.sub(r"\b[A-Za-z]{3}\b", lambda name: _NUMBERS.get(name[0].lower(), name[0]), schedule)


def without_names(schedule: str) -> str:
    """Raises ValueError for one that has some."""
    if (digits := in_digits(schedule)) != schedule:
        raise ValueError(f"Argo allows no names of days or months in a schedule. Write {digits!r}.")
    return schedule
