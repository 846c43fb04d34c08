"""Argo's full CRD takes fewer schedules than a CronJob does."""

from collections.abc import Iterator

from foxcore.argo.schedule import in_digits
from foxcore.rules.argo.callers import workflows_of
from foxcore.rules.finding import INVALID_FIELD, Finding
from foxcore.rules.survey import Survey


def schedules_are_in_digits(survey: Survey) -> Iterator[Finding]:
    for workflow in workflows_of(survey):
        values = workflow.library.chart_values
        if not values or False in (values["crds"]["install"].value, values["crds"]["full"].value):
            continue
        for schedule in workflow.at["spec"]["schedules"]:
            if (digits := in_digits(schedule.known_text)) != schedule.known_text:
                message = "Argo's CRD allows no names of days or months in a schedule, so the API server refuses it."
                yield INVALID_FIELD.at(schedule, schedule.text, message, f"Write {digits!r}.")
