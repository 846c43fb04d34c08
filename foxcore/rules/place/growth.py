"""The replicas that an autoscaler may add must find a node and their volumes too."""

from collections.abc import Iterator
from dataclasses import replace

from foxcore.rules.finding import Finding
from foxcore.rules.place.capacity import gang_too_large
from foxcore.rules.place.neighbours import count_of
from foxcore.rules.place.sharing import SHARED_CLAIM
from foxcore.rules.place.together import UNPROVED_PLACEMENT
from foxcore.rules.survey import Survey


def services_can_grow(survey: Survey) -> Iterator[Finding]:
    for pod, placed in survey.placed.items():
        autoscaler = survey.autoscalers.of(pod.owner) if pod.owner else None
        if autoscaler is None or not placed.landing.pools:
            continue
        most = autoscaler["spec"]["maxReplicas"]
        if (most.integer or 0) <= count_of(pod):
            continue
        grown = replace(placed, pod=replace(pod, gang=most))
        if not gang_too_large(placed, survey) and (finding := gang_too_large(grown, survey)):
            yield UNPROVED_PLACEMENT.at(pod.at, "maxReplicas", f"At `maxReplicas`, {finding.message}", finding.fix)
        for mount, volume in placed.volumes if count_of(pod) == 1 and placed.landing.max_nodes > 1 else ():
            if mount.spec is None and volume.is_known and volume.takes_one_node and not pod.keeps_together:
                message = (
                    f"{autoscaler.source.object} may add replicas of {pod.name} on other nodes. The volume of "
                    f"{mount.name.text} attaches to one node, so they would hang with a Multi-Attach error."
                )
                yield SHARED_CLAIM.at(mount.name, mount.name.text, message, "Use a StatefulSet, with a claim each.")
