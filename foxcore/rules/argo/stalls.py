"""What Argo accepts, and then never gets past."""

from collections.abc import Iterator
from functools import cache

from foxcore.argo.library import workflow_spec
from foxcore.argo.run import Workflow
from foxcore.pods.plan import Group, Plan
from foxcore.rules.argo.callers import workflows_of
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

STALLED_WORKFLOW = Rule(
    "stalled-workflow",
    "warning",
    finds="A step waits for a lock that its own workflow or caller holds, a lock is in a database that Argo does not "
    "have, or a workflow is labelled for another controller.",
    remedy="Take the lock at one level only, and without `database`. Remove the label.",
)

_INSTANCE_LABEL = "workflows.argoproj.io/controller-instanceid"


def workflows_get_going(survey: Survey) -> Iterator[Finding]:
    for workflow in workflows_of(survey):
        yield from _own_locks(workflow)
        controller = workflow.library.chart_values["controller"]
        if not controller["synchronization"]:
            yield from _database_locks(workflow)
        if (label := workflow.at["metadata"]["labels"][_INSTANCE_LABEL]) and not controller["instanceID"]["enabled"]:
            message = f"This is for the controller {label.text}. The stack's own has no id, and passes over it."
            yield STALLED_WORKFLOW.at(label, "instanceID", message, "Remove the label.")


def _own_locks(workflow: Workflow) -> Iterator[Finding]:
    taken_twice: set[str] = set()

    @cache
    def taken_in(plan: Plan) -> frozenset[str]:
        if not isinstance(plan, Group):
            return frozenset()
        own = {lock.name for lock in plan.locks if lock.size == 1 and lock.spans_runs}
        inner = frozenset[str]().union(*(taken_in(step.plan) for step in plan.steps))
        taken_twice.update(own & inner)
        return inner | own

    for plan in (*workflow.plans, *workflow.other_plans):
        taken_in(plan)
    for name in sorted(taken_twice):
        message = f"A step of {workflow.name} would wait for ever for the lock {name}, which its caller holds."
        yield STALLED_WORKFLOW.at(workflow.at, name, message, "Take the lock at one level only.")


def _database_locks(workflow: Workflow) -> Iterator[Finding]:
    for holder in (workflow_spec(workflow.at), *(template for template, _ in workflow.validated)):
        if locks := holder["synchronization"]:
            for database in filter(None, (lock["database"] for lock in (*locks["mutexes"], *locks["semaphores"]))):
                message = "This lock is in a database, and Argo's controller has none. Nothing can take it."
                yield STALLED_WORKFLOW.at(database, "database", message, "Use a plain mutex, or a `configMapKeyRef`.")
