"""Would the kubelet start every pod?"""

from foxcore.parts.bundle import Check
from foxcore.rules.start.containers import images_are_pinned, resources_are_valid
from foxcore.rules.start.images import images_can_be_pulled
from foxcore.rules.start.kubelet import claims_are_mounted_once, security_contexts_agree, sizes_have_a_unit
from foxcore.rules.start.mounts import mounts_are_usable
from foxcore.rules.start.references import claims_have_a_zone, references_resolve
from foxcore.rules.start.surroundings import surroundings_are_known

START_CHECKS: tuple[Check, ...] = (
    references_resolve,
    claims_have_a_zone,
    images_are_pinned,
    images_can_be_pulled,
    resources_are_valid,
    sizes_have_a_unit,
    security_contexts_agree,
    claims_are_mounted_once,
    mounts_are_usable,
    surroundings_are_known,
)
