"""Which of a workload's pods run at the same time.

A plan is a tree whose branches may be shared, and a loop is one branch with a count, so nothing here grows with the
number of pods that a run would create.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

from foxcore.pods.pod import Pod

UNBOUNDED = 10**9
"""Stands for a count that only the run decides."""


@dataclass(frozen=True)
class Lock:
    name: str
    size: int | None = 1
    """How many may hold it at once; None if that is not known."""
    spans_runs: bool = True


@dataclass(frozen=True, eq=False)
class Step:
    plan: "Plan"
    copies: int | None = 1
    after: int = 0
    """A bit for each earlier step of the group that has ended before this one starts."""
    certain: bool = True


@dataclass(frozen=True, eq=False)
class Group:
    steps: tuple[Step, ...] = ()
    limit: int | None = None
    locks: tuple[Lock, ...] = ()


Plan = Pod | Group


@dataclass
class Crowd:
    """Pods that run at one moment, and the places that they take in each lock."""

    pods: Counter[Pod] = field(default_factory=Counter)
    held: Counter[Lock] = field(default_factory=Counter)
    size: int = 0

    def add(self, other: "Crowd", copies: int) -> None:
        self.pods.update({pod: count * copies for pod, count in other.pods.items()})
        self.held.update({lock: count * copies for lock, count in other.held.items()})
        self.size += other.size * copies

    def room_for(self, other: "Crowd", surely: bool) -> int:
        unknown_size = 1 if surely else UNBOUNDED
        rooms = (((lock.size or unknown_size) - self.held[lock]) // count for lock, count in other.held.items())
        return min(rooms, default=UNBOUNDED)


_NOBODY = Crowd()


def in_turn(plans: Iterable[Plan], locks: tuple[Lock, ...] = ()) -> Group:
    return Group(tuple(Step(plan) for plan in plans), limit=1, locks=locks)


def with_pods(changed: Mapping[Pod, Pod], *lists: list[Plan]) -> list[list[Plan]]:
    """The same plans, with some pods replaced. A branch that was shared still is."""

    @cache
    def rebuilt(plan: Plan) -> Plan:
        if isinstance(plan, Pod):
            return changed.get(plan, plan)
        return replace(plan, steps=tuple(replace(step, plan=rebuilt(step.plan)) for step in plan.steps))

    return [list(map(rebuilt, plans)) for plans in lists]


def locks_held(plans: Iterable[Plan]) -> dict[Pod, frozenset[Lock]]:
    """Every pod of the plans, with the locks that it holds however it is reached."""

    @cache
    def under(plan: Plan) -> dict[Pod, frozenset[Lock]]:
        if isinstance(plan, Pod):
            return {plan: frozenset()}
        held: dict[Pod, frozenset[Lock]] = {}
        for step in plan.steps:
            for pod, locks in under(step.plan).items():
                held[pod] = held.get(pod, locks) & locks
        return {pod: locks.union(plan.locks) for pod, locks in held.items()} if plan.locks else held

    return under(in_turn(plans))


def crowds(counts: Callable[[Pod], bool], *, surely: bool) -> Callable[[Plan], Crowd]:
    """Gives, for a plan, the most pods that `counts` accepts and that run at once: surely, or at worst."""

    @cache
    def largest(plan: Plan) -> Crowd:
        if isinstance(plan, Pod):
            return Crowd(Counter({plan: 1}), size=1) if counts(plan) else _NOBODY
        crowd = max((gather(wave, plan.limit) for wave in waves(plan)), key=lambda each: each.size, default=_NOBODY)
        if crowd.size:
            crowd.held.update(plan.locks)
        return crowd

    def waves(group: Group) -> list[list[Step]]:
        """Sets of steps none of which waits for another. Steps that do not count keep no others apart."""
        found: list[list[Step]] = []
        members: list[int] = []
        for position, step in enumerate(group.steps):
            if largest(step.plan).size and (step.certain or not surely):
                wave = len(found)
                while wave and not members[wave - 1] & step.after:
                    wave -= 1
                if wave == len(found):
                    found.append([])
                    members.append(0)
                found[wave].append(step)
                members[wave] |= 1 << position
        return found

    def gather(wave: list[Step], limit: int | None) -> Crowd:
        crowd, room = Crowd(), limit or UNBOUNDED
        for step in sorted(wave, key=lambda step: -largest(step.plan).size):
            wanted = step.copies if step.copies is not None else 1 if surely else UNBOUNDED
            if (copies := min(wanted, room, crowd.room_for(largest(step.plan), surely))) > 0:
                crowd.add(largest(step.plan), copies)
                room -= copies
        return crowd

    return largest


def meeting(plan: Plan, one: Callable[[Pod], bool], other: Callable[[Pod], bool], *, surely: bool) -> list[Pod]:
    """A pod of each sort, if two such run at once."""
    firsts, seconds = crowds(one, surely=surely), crowds(other, surely=surely)

    @cache
    def search(group: Plan) -> list[Pod]:
        if isinstance(group, Pod):
            return []
        steps = [(index, step) for index, step in enumerate(group.steps) if step.certain or not surely]
        sides = [[(index, step) for index, step in steps if side(step.plan).size] for side in (firsts, seconds)]
        for (i, first), (j, second) in product(*sides) if group.limit != 1 else ():
            repeats = first.copies > 1 if first.copies is not None else not surely
            overlap = repeats if i == j else not (first.after >> j & 1 or second.after >> i & 1)
            if overlap and _locks_allow(firsts(first.plan), seconds(second.plan), surely):
                return [next(iter(firsts(first.plan).pods)), next(iter(seconds(second.plan).pods))]
        return next((found for _, step in steps if (found := search(step.plan))), [])

    return search(plan)


def _locks_allow(one: Crowd, other: Crowd, surely: bool) -> bool:
    return not any(lock.size == 1 or (surely and lock.size is None) for lock in one.held.keys() & other.held.keys())
