"""Would the API server accept each object?"""

from foxcore.parts.bundle import Check
from foxcore.rules.accept.spelling import keys_are_well_formed, pods_are_not_hidden

ACCEPT_CHECKS: tuple[Check, ...] = (
    keys_are_well_formed,
    pods_are_not_hidden,
)
