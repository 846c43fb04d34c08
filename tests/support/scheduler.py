"""Puts the same cases to the rules and to the real kube-scheduler, on Node objects that no machine stands behind."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from lightkube.codecs import from_dict
from lightkube.resources.core_v1 import Node, PersistentVolumeClaim, Pod, ServiceAccount

from components.rules.check import check
from components.rules.survey import Survey
from components.site import NAMESPACE
from foxctl.sandbox.simulation.nodes import add_node, quantities
from tests.support.sandbox import wait_until
from tests.support.scheduler_cases import make_case
from tests.support.workloads import FAR_POOL, claim, claim_volume, kube, pod, small_platform

BATCH = 100


@dataclass(frozen=True)
class Verdict:
    seed: int
    errors: list[str]
    """The rules that object."""
    pools: frozenset[str]
    """Where the rules say that the pod can land."""
    node: str | None
    """Where the scheduler put it."""
    refusal: str | None

    @property
    def agrees(self):
        return bool(self.errors) if self.node is None else not self.errors and self.node in self.pools


def compare(bench, seeds):
    """`bench` is a control plane with no simulator."""
    classes = [each.body for each in small_platform(**FAR_POOL).manifests if each.kind == "StorageClass"]
    bench.apply(kube("Namespace", NAMESPACE), *classes)
    wait_until(lambda: list(bench.client.list(ServiceAccount, namespace=NAMESPACE)))
    seeds = list(seeds)
    for start in range(0, len(seeds), BATCH):
        yield from _batch(bench, {seed: make_case(seed) for seed in seeds[start : start + BATCH]})


def _batch(bench, cases):
    storage = [body for case in cases.values() for body in case.storage]
    pools = {name: pool for case in cases.values() for name, pool in case.pools.items()}
    platform = small_platform(*storage, *(case.pod for case in cases.values()), pools=FAR_POOL["pools"] | pools)
    survey = Survey(platform)
    errors = [finding for finding in check(platform, survey) if finding.is_error]
    landings = {each.name: survey.placed[next(iter(each.pods))].landing.names for each in survey.workloads}

    def add_pool(name):
        pool = platform.pools[name]
        add_node(
            bench.client, name, pool.node_labels, [vars(taint) for taint in pool.taints], quantities(pool.allocatable)
        )

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(add_pool, pools))
        for kind in ("PersistentVolume", "PersistentVolumeClaim"):
            list(threads.map(lambda body: _create(bench, body), [body for body in storage if body["kind"] == kind]))
        _wait_until_the_scheduler_has_seen_it_all(bench, f"marker-{min(cases)}")
        list(threads.map(lambda case: _create(bench, case.pod), cases.values()))
    nodes = wait_until(lambda: _decisions(bench, len(cases) + 1), interval=0.5)
    bench.kubectl("delete", f"--raw=/api/v1/namespaces/{NAMESPACE}/pods?gracePeriodSeconds=0")
    bench.client.deletecollection(PersistentVolumeClaim, namespace=NAMESPACE)
    bench.client.deletecollection(Node)

    for seed, case in cases.items():
        name = f"Pod/{case.name}"
        yield Verdict(seed, [each.rule for each in errors if each.object == name], landings[name], *nodes[case.name])


def _create(bench, body):
    namespace = {} if body["kind"] == "PersistentVolume" else {"namespace": NAMESPACE}
    bench.client.create(from_dict(body | {"metadata": body["metadata"] | namespace}))


def _claims(bench):
    return bench.client.list(PersistentVolumeClaim, namespace=NAMESPACE)


def _wait_until_the_scheduler_has_seen_it_all(bench, name):
    """Its caches fill in order, so once it places a pod on the newest node and volume, no refusal comes from lag."""
    wait_until(lambda: all(each.status.phase == "Bound" for each in _claims(bench) if each.spec.volumeName))
    add_node(bench.client, name, {"case": name}, [], {"cpu": "1"})
    disk = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/none"}}
    _create(bench, kube("PersistentVolume", name, spec=disk))
    _create(bench, claim(name, "", volumeName=name))
    _create(bench, pod(name=name, nodeSelector={"case": name}, volumes=[claim_volume(name)]))
    wait_until(lambda: bench.client.get(Pod, name, namespace=NAMESPACE).spec.nodeName)


def _decisions(bench, expected):
    """Each pod's node, or the scheduler's refusal. Empty until it has decided on every pod."""
    # For a claim with no volume yet, the scheduler notes its choice there and waits for a provisioner.
    chosen = {
        each.metadata.name: (each.metadata.annotations or {}).get("volume.kubernetes.io/selected-node")
        for each in _claims(bench)
    }
    decisions = {}
    for each in bench.client.list(Pod, namespace=NAMESPACE):
        claims = [volume.persistentVolumeClaim for volume in each.spec.volumes or [] if volume.persistentVolumeClaim]
        if node := each.spec.nodeName or next(filter(None, (chosen[used.claimName] for used in claims)), None):
            decisions[each.metadata.name] = node, None
        elif refusals := [said.message for said in each.status.conditions or [] if said.reason == "Unschedulable"]:
            decisions[each.metadata.name] = None, refusals[0]
    return decisions if len(decisions) == expected else {}
