"""A ReadWriteOnce volume attaches to one node at a time, so its users must meet there or take turns."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement

from foxcore.argo.library import ARGO_KINDS
from foxcore.objects.field import Field
from foxcore.placement.fit import how_many_fit
from foxcore.pods.plan import UNBOUNDED, Crowd, Plan, crowds, meeting
from foxcore.pods.pod import Pod
from foxcore.pods.workload import Workload, kind_of
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.inventory import Volume
from foxcore.rules.place.neighbours import is_dormant
from foxcore.rules.place.scheduling import VOLUME_ZONE
from foxcore.rules.survey import Placed, Survey

CLAIM_CONFLICT = Rule(
    "claim-conflict",
    "error",
    finds="Pods that run at the same time need one ReadWriteOnce claim, and cannot be on one node. "
    "A read-only mount makes no difference.",
    remedy="Run them in turn, limit them to what one node holds, or give each its own claim.",
)
SHARED_CLAIM = Rule(
    "shared-claim",
    "warning",
    finds="Separate workloads, two runs of one, or a Deployment's old and new pod may want a ReadWriteOnce claim on "
    "two nodes at once. The later pod waits with a Multi-Attach error.",
    remedy="Give its users one Argo mutex, one node, or a claim each. Give a Deployment the strategy `Recreate`. "
    'Label a short Job\'s pod `foxhunt.io/takes-turns: "true"` if the waiting is meant.',
)

TAKES_TURNS = "foxhunt.io/takes-turns"
"""The label of a pod that is meant to wait for its claim, and that others are meant to wait for."""

_WAITS = "The volume attaches to one node, so the later pod would hang with a Multi-Attach error."


@dataclass(frozen=True, eq=False)
class Use:
    workload: Workload
    placed: Placed
    claim: Field
    volume: Volume

    @property
    def pools(self) -> frozenset[str]:
        return self.placed.landing.names

    @property
    def locks(self) -> frozenset[str]:
        """The locks that keep other runs out."""
        held = self.workload.pods[self.placed.pod]
        return frozenset(lock.name for lock in held if lock.size == 1 and lock.spans_runs)

    @property
    def takes_turns(self) -> bool:
        pod = self.placed.pod
        return pod.lifetime == "task" and pod.labels is not None and pod.labels[TAKES_TURNS].text == "true"

    def __str__(self) -> str:
        return f"{self.workload.name} (on {listing(sorted(self.pools), 'or')})"


def claims_are_shared_safely(survey: Survey) -> Iterator[Finding]:
    uses: defaultdict[tuple[Workload | str, str], list[Use]] = defaultdict(list)
    series: dict[tuple[str, str], Use] = {}
    for workload in survey.workloads:
        for placed in map(survey.placed.__getitem__, workload.pods):
            for mount, volume in placed.volumes if placed.landing.pools else ():
                if not (volume.is_known and volume.takes_one_node):
                    continue
                use = Use(workload, placed, mount.name, volume)
                if mount.series:
                    series[placed.pod.namespace, mount.series] = use
                elif mount.shared_by != "pod":
                    uses[workload if mount.shared_by == "run" else placed.pod.namespace, mount.name.text].append(use)

    for (sharers, claim), of_claim in uses.items():
        by_workload: defaultdict[Workload, list[Use]] = defaultdict(list)
        for use in of_claim:
            by_workload[use.workload].append(use)
        findings = [found for own in by_workload.values() if (found := _within_a_run(own, survey))]
        if isinstance(sharers, str) and (owner := series.get((sharers, claim.rpartition("-")[0]))):
            of_claim.append(replace(owner, claim=owner.claim.holding(claim)))
        findings += _in_one_zone(of_claim)
        if not findings and not isinstance(sharers, Workload):
            findings += list(_between_runs(of_claim)) or _during_a_rollout(of_claim)
        yield from findings


def _in_one_zone(uses: list[Use]) -> Iterator[Finding]:
    """A volume whose class names no zone is made where its first pod runs, and stays there."""
    if uses[0].volume.lacks_zone:
        by_zones = {use.placed.landing.zones: use for use in uses}
        for one, other in combinations(by_zones, 2):
            if not one & other:
                first, second = by_zones[one], by_zones[other]
                message = (
                    f"{first} and {second} mount {first.claim.text} in different zones. Its volume is in one zone, "
                    "so one of them would stay Pending."
                )
                yield VOLUME_ZONE.at(second.claim.cause, first.claim.text, message, "Run both in one zone.")
                return


def _within_a_run(uses: list[Use], survey: Survey) -> Finding | None:
    by_pod = {use.placed.pod: use for use in uses}
    for surely in (True, False):
        largest = crowds(by_pod.__contains__, surely=surely)
        for plan in uses[0].workload.plans:
            crowd = largest(plan)
            if found := _on_different_pools(plan, by_pod, surely) if crowd.size > 1 else None:
                return found
            if found := _on_different_nodes(crowd, by_pod, surely, survey):
                return found
    return None


def _on_different_pools(plan: Plan, uses: dict[Pod, Use], surely: bool) -> Finding | None:
    def on(pools: frozenset[str]) -> Callable[[Pod], bool]:
        return lambda pod: pod in uses and uses[pod].pools == pools

    for one, other in combinations(dict.fromkeys(use.pools for use in uses.values()), 2):
        if one.isdisjoint(other) and (pods := meeting(plan, on(one), on(other), surely=surely)):
            first, second = (uses[pod] for pod in pods)
            who = " and ".join(
                f"{use.placed.pod.name_in_sentence} on {listing(sorted(use.pools), 'or')}" for use in (first, second)
            )
            problem = f"{who} {'mount' if surely else 'may mount'} {first.claim.text} at the same time"
            return _conflict(second, surely, problem, "Run them in turn, on one node, or with a claim each.")
    return None


def _on_different_nodes(crowd: Crowd, uses: dict[Pod, Use], surely: bool, survey: Survey) -> Finding | None:
    members = [uses[pod] for pod in crowd.pods]
    if not members:
        return None
    first = members[0]
    pod = first.placed.pod
    count = first.placed.landing.max_nodes if pod.lifetime == "daemon" else crowd.size
    if count < 2:
        return None
    number = "any number of" if count >= UNBOUNDED else count
    mounted = f"{number} pods {'mount' if surely else 'may mount'} {first.claim.text} at once"
    if first.volume.takes_one_pod and (pod.gang is not None or pod.lifetime != "task"):
        return _conflict(first, surely, f"{mounted}, and it is ReadWriteOncePod", "Give each pod its own claim.")
    if first.volume.takes_one_pod or _on_one_node(members):
        return None

    demands = [(use.placed.demand, crowd.pods[use.placed.pod]) for use in members]
    common = frozenset.intersection(*(use.pools for use in members))
    fit = not pod.keeps_apart and any(how_many_fit(demands, survey.pools.nodes[name]) for name in common)
    # Pods that insist on one node wait there for their turn, unless they are of use only together.
    if all(use.placed.pod.keeps_together for use in members) and (fit or pod.gang is None):
        return None
    if fit:
        fix = "Give them a required podAffinity on kubernetes.io/hostname, or run them in turn."
        # The scheduler spreads a service's replicas, and the first never lets go.
        is_for_good = surely and pod.lifetime == "service"
        return _conflict(first, is_for_good, f"{mounted}, and nothing keeps them on one node", fix)
    fix = "Run no more at once than one node holds (`parallelism`, `concurrent`), or give each pod its own claim."
    return _conflict(first, surely, f"{mounted}, and one node cannot hold them all", fix)


def _conflict(use: Use, surely: bool, problem: str, fix: str) -> Finding:
    rule = CLAIM_CONFLICT if surely else SHARED_CLAIM
    at = use.claim if use.claim.source.object == use.workload.at.source.object else use.workload.at
    return rule.at(at, use.claim.text, f"In {use.workload.name}, {problem}. {_WAITS}", fix)


def _between_runs(uses: list[Use]) -> Iterator[Finding]:
    if all(use.placed.pod.lifetime == "task" for use in uses):  # With a service, its turn would never come.
        uses = [use for use in uses if not use.takes_turns]
    if _on_one_node(uses) or frozenset.intersection(*(use.locks for use in uses)):
        return
    claim = uses[0].claim.text
    services = {use.pools: use for use in uses if use.placed.pod.lifetime != "task"}
    for service in services.values():
        for use in uses:
            if (
                use.workload is not service.workload
                and use.pools.isdisjoint(service.pools)
                and not (use.placed.pod.chosen_by or is_dormant(use.placed.pod))
            ):
                message = f"{service} always has {claim} attached, and {use} mounts it on another node. {_WAITS}"
                yield CLAIM_CONFLICT.at(
                    use.claim.cause, claim, message, "Run both on one node, or give each its own claim."
                )
                return

    # Those with the fewest locks come first: they are the ones to change.
    ordered = _two_of_each_sort(sorted(uses, key=lambda use: (len(use.locks), not use.claim.source.origin.lines)))
    for pairs in (combinations(ordered, 2), combinations_with_replacement(ordered, 2)):
        for one, other in pairs:
            separate = one.workload is not other.workload or one.workload.overlaps_itself
            if separate and not (one.locks & other.locks or _on_one_node([one, other]) or _meet(one, other)):
                yield _may_collide(one, other, uses)
                return


def _two_of_each_sort(uses: list[Use]) -> list[Use]:
    """Any two workloads that use the claim alike stand for all that do, so few pairs are left to compare."""
    sorts: defaultdict[object, set[Workload]] = defaultdict(set)
    kept = []
    for use in uses:
        workloads = sorts[use.pools, use.locks, use.placed.pod.joins_other_runs, use.placed.pod.lifetime]
        if len(workloads) < 2 and use.workload not in workloads:
            workloads.add(use.workload)
            kept.append(use)
    return kept


def _during_a_rollout(uses: list[Use]) -> Iterator[Finding]:
    for use in uses:
        stays = _on_one_node([use]) or use.placed.pod.keeps_together
        if _old_pod_waits_for_new(use.workload.at) and (use.volume.takes_one_pod or not stays):
            message = (
                f"An update of {use.workload.name} starts the new pod while the old one has {use.claim.text}. "
                "On another node it cannot attach the volume, and the update hangs."
            )
            yield SHARED_CLAIM.at(use.claim, use.claim.text, message, "Set `strategy: {type: Recreate}`.")


def _old_pod_waits_for_new(body: Field) -> bool:
    """A percentage of `maxUnavailable` rounds down, so for one replica the default of 25% is none."""
    strategy = body["spec"]["strategy"]
    surge, unavailable = (strategy["rollingUpdate"][key].text or "25%" for key in ("maxSurge", "maxUnavailable"))
    stops_first = surge in ("0", "0%") or unavailable == "100%" or not (unavailable == "0" or unavailable.endswith("%"))
    return kind_of(body) == "Deployment" and strategy["type"].text != "Recreate" and not stops_first


def _meet(one: Use, other: Use) -> bool:
    """Whether pod affinity brings them to one node. A service is there first, so it needs none."""
    joining = [use.placed.pod.joins_other_runs or use.placed.pod.lifetime != "task" for use in (one, other)]
    insists = one.placed.pod.joins_other_runs or other.placed.pod.joins_other_runs
    return all(joining) and insists and not one.pools.isdisjoint(other.pools)


def _may_collide(one: Use, other: Use, uses: list[Use]) -> Finding:
    claim = one.claim.text
    who = f"Two runs of {one}" if one.workload is other.workload else f"{one} and {other}"
    lock = next((name.partition("/")[2] for use in uses for name in sorted(use.locks)), None)
    held = f"the mutex {lock}, as its other users do" if lock else "one Argo mutex wherever the claim is mounted"
    in_argo = all(kind_of(use.workload.at) in ARGO_KINDS for use in (one, other))
    fix = f"Hold {held}." if in_argo else "Keep both on one node, or give each its own claim. Only Argo honours a lock."
    message = f"{who} may want {claim} on two nodes at once, and share no lock. {_WAITS}"
    return SHARED_CLAIM.about(f"PersistentVolumeClaim/{claim}", one.claim.location, "", message, fix)


def _on_one_node(uses: list[Use]) -> bool:
    return all(use.placed.landing.max_nodes == 1 and use.pools == uses[0].pools for use in uses)
