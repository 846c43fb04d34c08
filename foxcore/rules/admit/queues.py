"""A job that names a Kueue queue must be admitted, to a flavor that has nodes for it."""

from collections.abc import Iterator

from foxcore.rules.admit.refusal import UNPROVED_ADMISSION, known_pods
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.flavors import Assignment
from foxcore.rules.policies import with_flavors
from foxcore.rules.survey import Survey

NEVER_ADMITTED = Rule(
    "never-admitted",
    "error",
    finds="No flavor of a job's Kueue queue has the labels, the taints and the quota that suit it. It stays suspended.",
    remedy="Add a flavor for the job's pool, raise the quota, or ask for less.",
)


def queues_admit_their_jobs(survey: Survey) -> Iterator[Finding]:
    for pod in known_pods(survey):
        if (assignment := survey.policies.assignments.get(pod)) is None:
            continue
        queue = assignment.queue
        waits = f"{pod.name} waits in the queue {queue.text}"
        for reason in assignment.refusals:
            yield NEVER_ADMITTED.at(queue.cause, queue.text, f"{waits} for ever: {reason}.", NEVER_ADMITTED.remedy)
        for doubt in assignment.doubts:
            fix = "Declare it, or add a waiver if others do."
            yield UNPROVED_ADMISSION.at(queue.cause, queue.text, f"{waits}, and may never leave it: {doubt}.", fix)
        if survey.placed[pod].landing.pools:
            yield from _later_flavors(assignment, survey)


def _later_flavors(assignment: Assignment, survey: Survey) -> Iterator[Finding]:
    """The pod is placed with the first flavor. Kueue takes the next whenever that one is full."""
    first = assignment.first_choice
    for position, flavors in enumerate(assignment.choices):
        for flavor in flavors[1:]:
            variant = with_flavors(assignment.pod, [*first[:position], flavor, *first[position + 1 :]])
            if not survey.place(variant).landing.pools:
                message = (
                    f"While {first[position].source.object} is full, Kueue gives this flavor to {variant.name}, "
                    "which no pool can then take. It would stay Pending."
                )
                fix = "Correct the flavor's `nodeLabels` and `tolerations`, or select a pool in the pod."
                yield UNPROVED_ADMISSION.at(flavor["spec"], variant.name, message, fix)
