"""Would the API server accept each object?"""

from foxcore.parts.bundle import Check
from foxcore.rules.accept.existing import nothing_is_created_twice
from foxcore.rules.accept.objects import helm_has_rendered, objects_fit_their_schemas, version_is_known
from foxcore.rules.accept.spelling import keys_are_well_formed, kinds_are_defined, pods_are_not_hidden

ACCEPT_CHECKS: tuple[Check, ...] = (
    version_is_known,
    objects_fit_their_schemas,
    kinds_are_defined,
    keys_are_well_formed,
    pods_are_not_hidden,
    helm_has_rendered,
    nothing_is_created_twice,
)
