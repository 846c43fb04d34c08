"""Puts whole workloads to the rules and to the real kube-scheduler, on Node objects that no machine stands behind.

The pods are created from their templates in a seeded order, in place of the Deployment controller.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

from lightkube.resources.core_v1 import Node, Pod

from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE
from foxcore.rules.check import check
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.simulation.nodes import add_node, quantities
from tools.packing_cases import PackingCase, make_packing_case
from tools.scheduler import create, pods_in, prepare
from tools.small_stack import FAR_POOL, pod, small_platform
from tools.waiting import wait_until

BATCH = 50


@dataclass(frozen=True)
class PackingVerdict:
    seed: int
    errors: list[str]
    warnings: list[str]
    refusals: list[str]
    """What the scheduler says of each pod that it leaves Pending."""

    @property
    def agrees(self) -> bool:
        """A warning says that the order decides, so it allows either outcome."""
        return bool(self.errors or self.warnings) if self.refusals else not self.errors


def compare_packing(sandbox: Sandbox, seeds: Iterable[int]) -> Iterator[PackingVerdict]:
    """`sandbox` is a control plane with no simulator."""
    prepare(sandbox)
    seeds = list(seeds)
    for start in range(0, len(seeds), BATCH):
        yield from _batch(sandbox, {seed: make_packing_case(seed) for seed in seeds[start : start + BATCH]})


def _batch(sandbox: Sandbox, cases: dict[int, PackingCase]) -> Iterator[PackingVerdict]:
    pools = {name: pool for case in cases.values() for name, pool in case.pools.items()}
    workloads = [each for case in cases.values() for each in case.workloads]
    platform = small_platform(*workloads, pools=FAR_POOL["pools"] | pools)
    findings = check(platform)

    def add_pool(name: str) -> None:
        pool = platform.pools[name]
        for number in range(pool.max_nodes):
            add_node(sandbox.client, f"{name}-{number}", pool.node_labels, [], quantities(pool.allocatable))

    def add_pods(seed: int) -> None:
        bodies = [body for each in cases[seed].workloads for body in _replicas(each)]
        for body in Random(seed).sample(bodies, len(bodies)):
            create(sandbox, body)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(add_pool, pools))
        _wait_for_the_scheduler(sandbox, f"marker-{min(cases)}")
        list(threads.map(add_pods, cases))
        pending = _left_pending(sandbox, threads)
    sandbox.kubectl("delete", f"--raw=/api/v1/namespaces/{NAMESPACE}/pods?gracePeriodSeconds=0")
    sandbox.client.deletecollection(Node)

    for seed, case in cases.items():
        own = [each for each in findings if each.object.startswith(f"Deployment/{case.name}-")]
        yield PackingVerdict(
            seed,
            [each.rule for each in own if each.is_error],
            [each.rule for each in own if not each.is_error],
            [_refusal(each) for each in pending if each["metadata"]["labels"]["case"] == case.name],
        )


def _replicas(workload: Json) -> Iterator[Json]:
    template = workload["spec"]["template"]
    for number in range(workload["spec"]["replicas"]):
        metadata = template["metadata"] | {"name": f"{workload['metadata']['name']}-{number}"}
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


def _wait_for_the_scheduler(sandbox: Sandbox, name: str) -> None:
    """Its caches fill in order, so once it places a pod on the newest node, it knows them all."""
    add_node(sandbox.client, name, {"case": name}, [], {"cpu": "1"})
    create(sandbox, pod(name=name, nodeSelector={"case": name}))
    wait_until(lambda: sandbox.client.get(Pod, name, namespace=NAMESPACE).to_dict()["spec"].get("nodeName"))


def _left_pending(sandbox: Sandbox, threads: ThreadPoolExecutor) -> list[Json]:
    """A refusal may be out of date, and the retry comes late. So refused pods are made anew until none gets a node."""

    def unplaced() -> list[Json]:
        def decided() -> list[Json]:
            pods = pods_in(sandbox)
            return pods if all(each["spec"].get("nodeName") or _refusal(each) for each in pods) else []

        return [each for each in wait_until(decided, interval=0.5) if not each["spec"].get("nodeName")]

    def make_anew(body: Json) -> None:
        name = body["metadata"]["name"]
        if not sandbox.client.get(Pod, name, namespace=NAMESPACE).to_dict()["spec"].get("nodeName"):
            sandbox.client.delete(Pod, name, namespace=NAMESPACE, grace_period=0)
            metadata = {"name": name, "labels": body["metadata"]["labels"]}
            create(sandbox, {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": body["spec"]})

    pending = unplaced()
    while True:
        waits = (each for each in pending if _waits_for_others(each))
        list(threads.map(make_anew, waits))
        before, pending = pending, unplaced()
        if len(pending) == len(before):
            return pending


def _waits_for_others(body: Json) -> bool:
    return "topologySpreadConstraints" in body["spec"] or "podAffinity" in body["spec"].get("affinity", {})


def _refusal(body: Json) -> str:
    conditions = body["status"].get("conditions", [])
    return next((said["message"] for said in conditions if said.get("reason") == "Unschedulable"), "")
