"""Pods that each have a node must also fit together, and keep to each other's affinity, spread and ports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from foxcore.placement.packing import MOST_GROUPS, Outcome, Replicas, Search
from foxcore.placement.peers import HOSTNAME
from foxcore.placement.room import Room, outnumbered
from foxcore.pods.requests import describe_amount
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.place.neighbours import Neighbours, Remark, priority_of
from foxcore.rules.place.scheduling import daemons_on
from foxcore.rules.survey import Placed, Survey

TOO_MANY_PODS = Rule(
    "too-many-pods",
    "error",
    finds="Replicas or MPI workers that must all run at once need more than their pools can have, "
    "alone or beside the other services there. CPU, memory, GPUs, pods and disks are packed node by node.",
    remedy="Ask for fewer, or raise the pool's `max`.",
)
FULL_POOL = Rule(
    "full-pool",
    "warning",
    finds="Services take so much of a pool, at its largest, that a job which must run there may never get its turn.",
    remedy="Raise the pool's `max`, or give the services a pool of their own.",
)
POD_CONSTRAINT = Rule(
    "pod-constraint",
    "error",
    finds="No arrangement meets a pod's required affinity, anti-affinity, topology spread or host ports, "
    "even with every pool at its `max`.",
    remedy="Correct the selector or the `topologyKey`, make the constraint a preference, or give it more nodes.",
)
UNPROVED_PLACEMENT = Rule(
    "unproved-placement",
    "warning",
    finds="A pod may stay Pending: it fits only if the scheduler takes the pods in a lucky order, gives way to a "
    "higher priority, depends on pods that may not be there, or is among too many to try every order.",
    remedy="Leave more room, give large services a pool of their own, or waive the finding.",
)


def pods_pack(pods: Iterable[Placed], survey: Survey) -> Iterator[Finding]:
    # The stack's own services come first, so that a finding points at a file of the team's.
    ordered = sorted(pods, key=lambda each: (each.pod.lifetime != "daemon", bool(each.pod.at.source.origin.lines)))
    return _Packing(Neighbours(ordered, survey), survey).findings()


class _Packing:
    def __init__(self, neighbours: Neighbours, survey: Survey) -> None:
        self._neighbours, self._survey, self._pools = neighbours, survey, survey.pools
        self._placed = neighbours.placed
        self._position = {group: position for position, group in enumerate(self._placed)}
        self._room = Room(
            (each for each in self._placed if each in neighbours.lasting and not each.is_daemon), self._pools
        )
        self._services, self._taken = self._room.services, self._room.taken
        self._failed: set[Replicas] = set()
        """Each has its finding, and should not be the cause of others."""
        self._is_safe = cache(self._has_room_in_any_order)

    def findings(self) -> Iterator[Finding]:
        settled: set[Replicas] = set()
        tasks: dict[object, Outcome] = {}
        for group, placed in self._placed.items():
            yield from self._unknowns(group)
            if group.is_daemon:
                yield from self._of_daemon(group)
            elif group in settled or self._failed.intersection([group, *group.related]) or self._is_safe(group):
                continue
            elif group in self._neighbours.lasting:
                yield from self._of_services(group, settled)
            elif placed.pod.lifetime == "task":
                size = group.pools, group.count, *group.needs.items()
                alike = group if group.related or group.near or group.spreads else size
                if alike not in tasks:
                    tasks[alike] = self._outcome(self._company(group), group)
                yield from self._of_task(group, tasks[alike])

    def _has_room_in_any_order(self, group: Replicas) -> bool:
        if self._room.surely_holds(group):
            return True
        is_tied = group in self._neighbours.lasting and bool(group.related)
        return is_tied and self._search(self._company(group, of_its_pools=False)).always_fits

    def _company(self, group: Replicas, *, of_its_pools: bool = True) -> list[Replicas]:
        """The group, and the services that decide where it goes. It stops once they are too many to search."""
        found, pending = {group}, [group]
        visited: set[str] = set()
        while pending and len(found) <= MOST_GROUPS:
            member = pending.pop()
            pools = sorted(member.pools - visited) if of_its_pools else []
            visited.update(pools)
            for other in (
                *member.related,
                *(each for pool in pools for each in islice(self._services[pool], MOST_GROUPS + 1)),
            ):
                if other not in found and not other.is_daemon and other not in self._failed:
                    found.add(other)
                    pending.append(other)
        return sorted(found, key=self._position.__getitem__)

    def _outcome(self, company: list[Replicas], task: Replicas | None = None) -> Outcome:
        """Most services have room whatever happens. The search is first tried with only their sum."""
        doubtful = [task] if task else [each for each in company if not self._is_safe(each)]
        core = {member for each in doubtful for member in self._company(each, of_its_pools=False)}
        outcome = self._search(sorted(core, key=self._position.__getitem__), task)
        if outcome.never_fits or outcome.always_fits or len(core) == len(company):
            return outcome
        return self._search(company, task)

    def _search(self, groups: Sequence[Replicas], task: Replicas | None = None) -> Outcome:
        related = {each for group in groups for each in group.related if not each.is_daemon}
        if len(groups) > MOST_GROUPS or not related.issubset(groups):
            return Outcome(is_cut_short=True)
        others = {pool: self._taken[pool].copy() for pool in set().union(*(group.pools for group in groups))}
        for group in groups:
            for pool in group.pools if group is not task else ():
                others[pool] -= group.total
        outcome = Search(groups, self._pools, others).run(task)
        if outcome.is_cut_short and (extra := outnumbered(groups, self._pools)):
            return Outcome(stuck=[task or extra])
        return outcome

    def _of_services(self, first: Replicas, settled: set[Replicas]) -> Iterator[Finding]:
        company = self._company(first)
        if len(company) > MOST_GROUPS:
            # One search for each of so many would take long. The rest are judged in their own turn.
            company = [first, *(each for each in company if each not in settled and each is not first)][:MOST_GROUPS]
            company.sort(key=self._position.__getitem__)
        outcome = self._outcome(company)
        settled.update(company)
        if outcome.never_fits:
            for group in outcome.stuck:
                yield self._never(group, company)
            for group in outcome.stuck:
                self._failed.add(group)
                self._room.drop(group)
        elif not outcome.always_fits:
            doubtful = [each for each in company if not self._is_safe(each)]
            for group in [each for each in doubtful if each in outcome.stuck] or doubtful[-1:]:
                yield self._perhaps(group, outcome)

    def _never(self, group: Replicas, company: list[Replicas]) -> Finding:
        priority = {each: priority_of(self._placed[each].pod, self._survey) for each in company}
        equals = {each for each in company if priority[each] == priority.get(group)}
        kept = sorted(
            {member for each in equals for member in self._company(each, of_its_pools=False)},
            key=self._position.__getitem__,
        )
        if len(set(priority.values())) > 1 and not self._search(kept).never_fits:
            outcome = "does not fit beside services of another priority, and the lowest would stay Pending"
            return self._finding(UNPROVED_PLACEMENT, group, outcome)
        rule = POD_CONSTRAINT if self._remarks(group) else TOO_MANY_PODS
        return self._finding(rule, group, "would stay Pending: no arrangement has room for it")

    def _perhaps(self, group: Replicas, outcome: Outcome) -> Finding:
        why = "that depends on which nodes exist, and where the pods before it land"
        if outcome.is_cut_short:
            why = "room is tight, and the rules stopped at their limit before they had tried every order"
        return self._finding(UNPROVED_PLACEMENT, group, f"may stay Pending: {why}")

    def _of_task(self, group: Replicas, outcome: Outcome) -> Iterator[Finding]:
        if outcome.always_fits:
            return
        if self._remarks(group):
            if self._search(self._company(group, of_its_pools=False), group).never_fits:
                yield self._finding(POD_CONSTRAINT, group, "would stay Pending: no arrangement has room for it")
            else:
                yield self._perhaps(group, outcome)
            return
        pool = min(group.pools)
        resource = self._scarcest(group)
        holders = (each for name in sorted(group.pools) for each in islice(self._services[name], MOST_GROUPS))
        largest = max(holders, key=lambda each: each.total[resource], default=group)
        found = self._finding(FULL_POOL, group, f"{'would' if outcome.never_fits else 'may'} stay Pending")
        at = self._placed[largest].pod.at
        yield replace(found, location=at.location, object=at.source.object, subject=pool)

    def _of_daemon(self, group: Replicas) -> Iterator[Finding]:
        earlier = (
            rival
            for (rival, topology), is_certain in group.rivals.items()
            if rival.is_daemon and is_certain and topology == HOSTNAME and self._position[rival] < self._position[group]
        )
        if next(earlier, None) or (group.near and not group.friends):
            yield self._finding(POD_CONSTRAINT, group, "would have pods that stay Pending")
        elif (
            group.spreads
            or any(topology != HOSTNAME for _, topology in group.rivals)
            or (
                group.near and not any(each.is_daemon and group.pools <= each.pools for each in group.friends - {group})
            )
        ):
            yield self._finding(UNPROVED_PLACEMENT, group, "may have pods that stay Pending: it needs every node")

    def _unknowns(self, group: Replicas) -> Iterator[Finding]:
        pod, remarks = self._placed[group].pod, self._neighbours.unknowns.get(group, [])
        if (scheduler := pod.spec["schedulerName"]).text not in ("", "default-scheduler"):
            remarks = [*remarks, Remark(scheduler, f"waits for the scheduler {scheduler.text}, which Kapsule lacks")]
        for remark in remarks:
            message = f"{pod.name} {remark.text}. The rules cannot tell whether it gets a node."
            yield UNPROVED_PLACEMENT.at(remark.at, "", message, "Remove that, or check it yourself and add a waiver.")

    def _remarks(self, group: Replicas) -> list[Remark]:
        """Its own constraints, or else those of the pods that keep it away."""
        own = self._neighbours.constraints.get(group, [])
        rivals = dict.fromkeys(self._placed[rival].pod.name for rival, _ in group.rivals if rival is not group)
        if not rivals:
            return own
        return [*own, Remark(self._placed[group].pod.at, f"cannot run beside {listing(rivals)}")]

    def _scarcest(self, group: Replicas) -> str:
        def share(resource: str) -> float:
            free = sum(self._pools.nodes[pool].allocatable.get(resource, 0) for pool in group.pools)
            taken = sum(self._taken[pool][resource] + group.needs[resource] for pool in group.pools)
            return taken / max(free, 1)

        return max(group.needs, key=share)

    def _finding(self, rule: Rule, group: Replicas, outcome: str) -> Finding:
        placed, pools, resource = self._placed[group], sorted(group.pools), self._scarcest(group)
        pod, nodes = placed.pod, placed.landing.max_nodes
        who = f"One of the {group.count} pods of {pod.name_in_sentence}" if group.count > 1 else pod.name
        where = f"at most {nodes} node{'s' * (nodes > 1)} of {listing(pools)}"
        if remarks := self._remarks(group):
            message = f"{who} {outcome}. It {listing(each.text for each in remarks)}, and can use {where}."
            fix = "Check the labels and the `topologyKey`, loosen the constraint, or give it more nodes."
            if remarks[0].at.key in ("hostPort", "containerPort"):
                fix = "Use other nodes or more of them, or reach the pod through a Service in place of a host port."
            return rule.at(remarks[0].at, listing(pools), message, fix)
        services = (each for pool in pools for each in islice(self._services[pool], MOST_GROUPS))
        holders = [self._placed[each].pod.name for each in services if each is not group and resource in each.needs]
        holders = [*(name for pool in pools for name in daemons_on(pool, resource, self._survey)), *holders]
        beside = f", beside what always runs there ({listing(dict.fromkeys(holders))})" if holders else ""
        needs = describe_amount(resource, group.needs[resource])
        message = f"{who} {outcome}. It needs {needs} on one node, and can use {where}{beside}."
        fix = f"Raise `max` of the pool {listing(pools, 'or')}, request less, or use another pool."
        return rule.at(pod.at, listing(pools), message, fix)
