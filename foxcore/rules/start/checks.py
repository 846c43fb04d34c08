"""Would the kubelet start every pod?"""

from foxcore.parts.bundle import Check
from foxcore.rules.start.containers import images_are_pinned, resources_are_valid
from foxcore.rules.start.references import claims_have_a_zone, references_resolve

START_CHECKS: tuple[Check, ...] = (
    references_resolve,
    claims_have_a_zone,
    images_are_pinned,
    resources_are_valid,
)
