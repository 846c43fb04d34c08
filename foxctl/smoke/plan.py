"""Which pools a smoke test tries, and what that may cost. Nothing is created here."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from components.platform import Platform
from components.site import LOG_BUCKET
from foxcore.cost.amount import total
from foxcore.cost.rates import Rates
from foxcore.cost.runs import billed_hours
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json
from foxcore.placement.pool import Pool
from foxctl.checklist import Item
from foxctl.live.inventory import Inventory
from foxctl.live.objects import LiveNode
from foxctl.live.scheduling import gpus_of
from foxctl.smoke.jobs import SCRATCH_GIB


@dataclass(frozen=True)
class Visit:
    pool: Pool
    is_empty: bool
    with_gpu: bool
    """False too if other pods hold every GPU. The test does not wait for them, or add a node beside them."""
    is_closed: bool = False
    """It has nodes, and none takes a pod."""

    @property
    def adds_a_node(self) -> bool:
        return self.is_empty or self.is_closed


@dataclass
class Plan:
    platform: Platform
    seconds: int
    visits: list[Visit] = field(default_factory=list)
    left_out: list[Item] = field(default_factory=list)
    classes: dict[str, Json] = field(default_factory=dict)
    """The stack's live StorageClass, by zone."""

    @property
    def bucket(self) -> str | None:
        """One that workflows may write, and in which a removed object leaves no version."""
        minio = self.platform.settings.minio
        fit = [name for name, each in minio.buckets.items() if each.workflows == "write" and not each.versioning]
        return min(fit, key=lambda name: name != LOG_BUCKET) if fit and minio.enabled else None

    @property
    def new_nodes_go(self) -> bool:
        return any(visit.adds_a_node for visit in self.visits) and self.platform.billing.idle_seconds is not None

    def cost(self) -> Iterator[str]:
        rates, idle = Rates(self.platform), self.platform.billing.idle_seconds
        woken = [visit.pool for visit in self.visits if visit.adds_a_node]
        for pool in woken:
            yield f"Wakes {pool.name}: one {pool.node_type.name}, at {rates.node(pool)} an hour."
        lasts = self.seconds + (idle or 0)
        nodes = total(rates.node(pool) * billed_hours(pool, lasts) for pool in woken)
        disks = total(rates.claimed_gb(None, visit.pool.zone) for visit in self.visits) * SCRATCH_GIB
        yield f"Runs pods, and makes a {SCRATCH_GIB} GiB scratch disk, on {len(self.visits)} of the pools."
        most = nodes + disks * (1 + self.seconds // 3600)
        yield f"Cost, if it takes all of its {self.seconds / 60:g} minutes and the nodes then go as usual: {most}."
        if woken and idle is None:
            yield f"Scaling down is off, so they stay, at {total(map(rates.node, woken)) * 24} a day."


def chosen_pools(platform: Platform, names: Collection[str]) -> list[Pool]:
    for name in names:
        if name not in platform.pools:
            raise InputError(f"--pool: No pool is named {name!r}. {suggest(name, platform.pools)}")
    return [pool for pool in platform.pools.values() if not names or pool.name in names]


def make_plan(platform: Platform, pools: list[Pool], cluster: Inventory, seconds: int) -> Plan:
    plan = Plan(platform, seconds)
    in_use = Counter[str]()
    for pool in platform.pools.values():
        in_use[pool.node_type.name] += len(cluster.nodes_of(pool.name))
    for pool in pools:
        name = platform.site.storage_classes[pool.zone]
        if name not in cluster.classes:
            raise InputError(f"The cluster lacks the stack's StorageClass {name}. Is it the right one? Run: pulumi up")
        nodes, node_type = cluster.nodes_of(pool.name), pool.node_type.name
        quota = platform.site.gpu_quota.get(node_type)
        if not nodes and not pool.max_nodes:
            plan.left_out.append(Item("wake", pool.name, "not checked", "The stack allows it no node."))
        elif not nodes and quota is not None and in_use[node_type] >= quota:
            message = f"The quota of {quota} {node_type} leaves no node for it."
            fix = f"Once another pool's node has gone, run: foxctl smoke --pool {pool.name}"
            plan.left_out.append(Item("wake", pool.name, "not checked", message, fix))
        else:
            open_nodes = [node for node in nodes if node.is_usable and not node.is_being_removed]
            in_use[node_type] += not open_nodes
            is_taken = bool(open_nodes) and all(_has_no_gpu_left(node, cluster) for node in open_nodes)
            with_gpu = bool(pool.node_type.gpus) and not is_taken
            plan.visits.append(Visit(pool, not nodes, with_gpu, is_closed=bool(nodes) and not open_nodes))
            plan.classes[pool.zone] = cluster.classes[name].body
    return plan


def _has_no_gpu_left(node: LiveNode, cluster: Inventory) -> bool:
    return sum(map(gpus_of, cluster.pods_on(node))) >= max(node.gpus, 1)
