"""A CronWorkflow's schedules. Argo's full CRD takes fewer than a CronJob does."""

from collections.abc import Iterator

from foxcore.argo.library import CONTROLLER
from foxcore.argo.schedule import in_digits
from foxcore.objects.cron import cron_job_refusal, is_time_zone
from foxcore.parts.bundle import HelmRelease
from foxcore.parts.chart_pods import values_of
from foxcore.rules.argo.callers import workflows_of
from foxcore.rules.finding import INVALID_FIELD, Finding
from foxcore.rules.survey import Survey


def schedules_are_valid(survey: Survey) -> Iterator[Finding]:
    is_strict = has_full_crds(survey)
    for spec in (each.at["spec"] for each in workflows_of(survey) if each.at["kind"].text == "CronWorkflow"):
        if not spec["schedules"] and not spec["schedule"]:
            message = "The CronWorkflow has no schedule, so it never runs."
            yield INVALID_FIELD.at(spec, "schedules", message, "Add one under `schedules`.")
        if (zone := spec["timezone"]).known_text and not is_time_zone(zone.text):
            message = f"{zone.text!r} is no time zone, so the CronWorkflow never runs."
            yield INVALID_FIELD.at(zone, zone.text, message, "Write one such as Europe/Paris.")
        for schedule in spec["schedules"]:
            text = schedule.known_text
            if "TZ=" in text:
                if is_strict:
                    message = "Argo's CRD allows no time zone in a schedule, so the API server refuses it."
                    yield INVALID_FIELD.at(schedule, text, message, "Put it in `timezone`.")
            elif text and (refusal := cron_job_refusal(text)):
                fix = 'Write one such as "30 8 * * 1-5".'
                yield INVALID_FIELD.at(schedule, text, f"{refusal} The CronWorkflow never runs.", fix)
            elif is_strict and in_digits(text) != text:
                message = "Argo's CRD allows no names of days or months in a schedule, so the API server refuses it."
                yield INVALID_FIELD.at(schedule, text, message, f"Write {in_digits(text)!r}.")


def has_full_crds(survey: Survey) -> bool:
    return any(map(_installs_full_crds, survey.releases))


def _installs_full_crds(release: HelmRelease) -> bool:
    """The chart does so by default from its version 1."""
    crds = values_of(release)["crds"]
    is_full = crds["full"].value if crds["full"].is_set else not (release.chart.version or "0.").startswith("0.")
    return release.product == CONTROLLER and crds["install"].value is not False and is_full is True
