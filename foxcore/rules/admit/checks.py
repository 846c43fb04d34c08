"""Would admission let every pod in? That its namespace and classes exist is checked with its other references."""

from foxcore.parts.bundle import Check
from foxcore.rules.admit.classes import one_class_is_the_default, pods_agree_with_their_classes
from foxcore.rules.admit.gatekeepers import nothing_else_decides
from foxcore.rules.admit.limit_ranges import claims_keep_within_limits, defaults_agree, pods_keep_within_limits
from foxcore.rules.admit.pod_security import levels_are_valid, pods_meet_the_standard
from foxcore.rules.admit.queues import queues_admit_their_jobs
from foxcore.rules.admit.quotas import quotas_hold

ADMIT_CHECKS: tuple[Check, ...] = (
    pods_agree_with_their_classes,
    pods_keep_within_limits,
    claims_keep_within_limits,
    quotas_hold,
    pods_meet_the_standard,
    queues_admit_their_jobs,
)
POLICY_CHECKS: tuple[Check, ...] = (one_class_is_the_default, defaults_agree, levels_are_valid, nothing_else_decides)
"""Those about the policies themselves, which a submitted workflow does not change."""
