"""Would every pod reach its data?"""

from foxcore.parts.bundle import Check
from foxcore.rules.reach.buckets import locations_take_effect
from foxcore.rules.reach.connections import connections_get_through
from foxcore.rules.reach.replacements import replacements_do_the_job
from foxcore.rules.reach.services import services_lead_to_pods

REACH_POD_CHECKS: tuple[Check, ...] = (connections_get_through, locations_take_effect)
REACH_STACK_CHECKS: tuple[Check, ...] = (services_lead_to_pods, replacements_do_the_job)
