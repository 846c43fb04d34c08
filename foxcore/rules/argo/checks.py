"""Would Argo's controller run every workflow?"""

from foxcore.parts.bundle import Check
from foxcore.rules.argo.choices import choices_are_offered
from foxcore.rules.argo.permissions import accounts_may_act
from foxcore.rules.argo.repositories import artifacts_have_a_home
from foxcore.rules.argo.schedules import schedules_are_valid
from foxcore.rules.argo.stalls import workflows_get_going
from foxcore.rules.argo.validity import workflows_are_valid
from foxcore.rules.argo.values import values_are_readable

ARGO_CHECKS: tuple[Check, ...] = (
    workflows_are_valid,
    accounts_may_act,
    artifacts_have_a_home,
    schedules_are_valid,
    choices_are_offered,
    values_are_readable,
    workflows_get_going,
)
