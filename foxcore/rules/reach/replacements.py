"""A team's object that replaces one of the stack's must still give others what that one gave them."""

from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.reach.duties import DUTIES, Swap
from foxcore.rules.reach.serving import pods_still_serve, service_still_leads
from foxcore.rules.survey import Survey

BROKEN_REPLACEMENT = Rule(
    "broken-replacement",
    "error",
    finds="An object in `manifests/` replaces the stack's own and no longer does its job: it drops a claim, "
    "a Service's pods or port, a key, a zone, `Retain`, or a right.",
    remedy="Start from the stack's object, which `foxctl render` prints without yours, or give yours another name.",
)
WEAKER_REPLACEMENT = Rule(
    "weaker-replacement",
    "warning",
    finds="Such an object drops something that may be given another way: a policy's cover, a Secret that it read, "
    "a pull secret, an input of a template.",
    remedy="Put it back, or waive the finding.",
)


def replacements_do_the_job(survey: Survey) -> Iterator[Finding]:
    for manifest in survey.platform.manifests:
        if manifest.replaces is None:
            continue
        swap = Swap(Field.of(manifest.replaces), Field.of(manifest), manifest.namespace or survey.namespace, survey)
        duty = service_still_leads if manifest.kind == "Service" else DUTIES.get(manifest.kind, pods_still_serve)
        for lapse in duty(swap):
            rule = BROKEN_REPLACEMENT if lapse.is_certain else WEAKER_REPLACEMENT
            message = f"This replaces the stack's {manifest}, and {lapse.problem}."
            yield rule.about(str(manifest), lapse.at.location, lapse.subject, message, lapse.fix)
