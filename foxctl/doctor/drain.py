"""Whether every pod and volume on a pool has somewhere to go, be it the stack's or anyone else's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from foxcore.placement import fit
from foxcore.placement.landing import node_of
from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL, Pool
from foxctl.doctor.case import Case
from foxctl.doctor.users import why_not_restartable
from foxctl.live.objects import Pod, selects
from foxctl.live.scheduling import demand_of, occupied, when_ready
from foxctl.shell import kubectl


@dataclass
class _Room:
    """A node, or one that a pool could add, and the pods that it has or would get."""

    node: fit.Node
    pods: list[Pod]
    is_replacement: bool = False


@dataclass
class Drain:
    case: Case
    pool: str
    replacement: Pool | None = None
    """The pool that takes this one's name, and so has no node until this one is gone."""
    spare: Pool | None = None
    retarget: Pool | None = None
    """Judges the pods as if they selected this pool in place of their own."""
    blockers: list[str] = field(init=False, default_factory=list)
    waiting: list[Pod] = field(init=False, default_factory=list)
    """The pods that are down until the replacement has a node."""

    def __post_init__(self) -> None:
        cluster = self.case.cluster
        self.nodes = cluster.nodes_of(self.pool)
        self.pods = [pod for pod in cluster.pods_on(*self.nodes) if not pod.belongs_to_node]
        rooms = list(self._rooms())
        largest_first = sorted(self.pods, key=lambda pod: -dict(demand_of(pod, cluster).requests).get("memory", 0))
        for pod in largest_first:
            self.blockers += list(_what_it_would_lose(pod)) or self._place(self._retargeted(pod), rooms)
        self.blockers += [*self._stranded_volumes(rooms), *self._exceeded_budgets()]

    @property
    def commands(self) -> list[str]:
        """A node or a job may have come since this was printed, so the pool is closed and then checked once more."""
        is_gone_for_good = self.replacement is None and self.pool in self.case.misplaced_pools
        leave = [*self.case.leave, *([self.pool] if is_gone_for_good else [])]
        return [
            kubectl("cordon", selecting(self.pool)),
            self.case.draft.doctor(f"--can-drain={self.pool}", *(f"--leave={name}" for name in leave)),
            kubectl("drain", selecting(self.pool), "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=30m"),
        ]

    @property
    def cordon(self) -> list[str]:
        """Keeps new jobs off the pool, if running ones are all that stands in the way."""
        is_all = len([pod for pod in self.pods if pod.is_task]) == len(self.blockers)
        is_open = any(not node.spec.get("unschedulable") for node in self.nodes)
        return [kubectl("cordon", selecting(self.pool))] if is_all and is_open else []

    def _rooms(self) -> Iterator[_Room]:
        """No pod is counted on to move to a pool that is itself about to be drained."""
        cluster, leaving = self.case.cluster, {self.pool, *self.case.misplaced_pools}
        for node in cluster.nodes:
            if node.is_usable and node.pool not in leaving:
                yield _Room(when_ready(node), cluster.pods_on(node))
        staying = {name: pool for name, pool in self.case.pools.items() if name not in leaving}
        for pool in (staying | ({self.spare.name: self.spare} if self.spare else {})).values():
            for _ in range(min(pool.max_nodes - len(cluster.nodes_of(pool.name)), len(self.pods) + 1)):
                yield _Room(node_of(pool), [])
        if self.replacement:
            for _ in range(min(self.replacement.max_nodes, len(self.pods) + 1)):
                yield _Room(node_of(self.replacement), [], is_replacement=True)

    def _place(self, pod: Pod, rooms: list[_Room]) -> list[str]:
        demand, refusals = demand_of(pod, self.case.cluster), []
        for room in rooms:
            found = list(fit.obstacles(demand, occupied(room.node, room.pods)))
            if not found and any(pod.shuns(other) or other.shuns(pod) for other in room.pods):
                found = [fit.Obstacle("affinity", "podAntiAffinity", "has a pod that this one must not be beside")]
            if not found:
                room.pods.append(pod)
                self.waiting += [pod] if room.is_replacement else []
                return []
            refusals.append((room.node.name, found))
        return [f"{pod} has nowhere to go{_closest(refusals)}"]

    def _stranded_volumes(self, rooms: list[_Room]) -> Iterator[str]:
        """Of what selects the pool and has no pod on it just now, such as a StatefulSet that is scaled down."""
        cluster = self.case.cluster
        mounted = {claim for pod in self.pods for claim in pod.claims}
        for workload in cluster.workloads:
            if workload.pod.spec.get("nodeSelector", {}).get(POOL_LABEL) != self.pool:
                continue
            idle = [claim for claim in cluster.claims.values() if workload.mounts(claim) and claim.key not in mounted]
            for claim in idle:
                volumes = [{"persistentVolumeClaim": {"claimName": claim.name}}]
                pod = self._retargeted(Pod(workload.pod.body | {"spec": workload.pod.spec | {"volumes": volumes}}))
                demand = replace(demand_of(pod, cluster), requests=())
                refusals = [(room.node.name, list(fit.obstacles(demand, room.node))) for room in rooms]
                if all(found for _, found in refusals):
                    yield f"{workload} would have nowhere to run{_closest(refusals)}"

    def _exceeded_budgets(self) -> Iterator[str]:
        """An evicted pod that cannot start keeps using up its budget, so the drain would hang halfway."""
        for budget in self.case.cluster.budgets:
            covered = [
                pod
                for pod in self.pods
                if pod.namespace == budget.namespace and selects(budget.spec.get("selector"), pod.labels)
            ]
            stay_down = len({pod.key for pod in covered} & {pod.key for pod in self.waiting})
            needed = stay_down + (len(covered) > stay_down)
            if needed > (allowed := budget.status.get("disruptionsAllowed", 0)):
                yield f"{budget} lets {allowed} of its pods be down, and the drain needs {needed}. Relax it."

    def _retargeted(self, pod: Pod) -> Pod:
        selector = pod.spec.get("nodeSelector", {})
        if self.retarget is None or selector.get(POOL_LABEL) != self.pool:
            return pod
        return Pod(pod.body | {"spec": pod.spec | {"nodeSelector": retargeted(selector, self.retarget)}})


def selecting(pool: str) -> str:
    return f"--selector={POOL_LABEL}={pool}"


def retargeted(selector: Mapping[str, str], pool: Pool) -> dict[str, str]:
    return {**selector, POOL_LABEL: pool.name, **({ZONE_LABEL: pool.zone} if ZONE_LABEL in selector else {})}


def _what_it_would_lose(pod: Pod) -> Iterator[str]:
    if pod.is_task:
        yield f"{pod} is a job that has not finished. Wait for it."
        return
    if not pod.owner:
        yield f"{pod} has no controller, so nothing would start it again. Delete it yourself if it can go."
    yield from why_not_restartable(pod)
    containers = pod.spec["containers"]
    written = {each["name"] for one in containers for each in one.get("volumeMounts", []) if not each.get("readOnly")}
    for volume in pod.spec.get("volumes") or []:
        if "hostPath" in volume and volume["name"] in written:
            yield f"{pod} writes to {volume['hostPath']['path']} on its node, which is lost with the node. Copy it off."


def _closest(refusals: list[tuple[str, list[fit.Obstacle]]]) -> str:
    if not refusals:
        return "."
    name, found = min(refusals, key=lambda each: (any(one.subject == POOL_LABEL for one in each[1]), len(each[1])))
    return f": the closest, {name}, {found[0].reason}."
