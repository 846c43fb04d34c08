"""Puts the same cases to the rules and to the real kube-scheduler, on Node objects that no machine stands behind."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from lightkube.codecs import from_dict
from lightkube.resources.core_v1 import Node, PersistentVolumeClaim, Pod, ServiceAccount

from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE
from foxcore.rules.check import check
from foxcore.rules.survey import Survey
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.simulation.nodes import add_node, quantities
from tools.scheduler_cases import Case, make_case
from tools.small_stack import FAR_POOL, as_yaml, claim, claim_volume, kube, pod, small_platform
from tools.waiting import wait_until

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
    def agrees(self) -> bool:
        return bool(self.errors) if self.node is None else not self.errors and self.node in self.pools


def prepare(sandbox: Sandbox) -> None:
    classes = [each.body for each in small_platform(**FAR_POOL).manifests if each.kind == "StorageClass"]
    sandbox.kubectl("apply", "--filename=-", stdin=as_yaml(kube("Namespace", NAMESPACE), *classes))
    wait_until(lambda: list(sandbox.client.list(ServiceAccount, namespace=NAMESPACE)))


def compare(sandbox: Sandbox, seeds: Iterable[int]) -> Iterator[Verdict]:
    """`sandbox` is a control plane with no simulator."""
    prepare(sandbox)
    seeds = list(seeds)
    for start in range(0, len(seeds), BATCH):
        yield from _batch(sandbox, {seed: make_case(seed) for seed in seeds[start : start + BATCH]})


def _batch(sandbox: Sandbox, cases: dict[int, Case]) -> Iterator[Verdict]:
    storage = [body for case in cases.values() for body in case.storage]
    pools = {name: pool for case in cases.values() for name, pool in case.pools.items()}
    platform = small_platform(*storage, *(case.pod for case in cases.values()), pools=FAR_POOL["pools"] | pools)
    survey = Survey(platform)
    errors = [finding for finding in check(platform, survey) if finding.is_error]
    landings = {each.name: survey.placed[next(iter(each.pods))].landing.names for each in survey.workloads}

    def add_pool(name: str) -> None:
        pool = platform.pools[name]
        add_node(
            sandbox.client, name, pool.node_labels, [vars(taint) for taint in pool.taints], quantities(pool.allocatable)
        )

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(add_pool, pools))
        for kind in ("PersistentVolume", "PersistentVolumeClaim"):
            list(threads.map(lambda body: create(sandbox, body), [body for body in storage if body["kind"] == kind]))
        _wait_until_the_scheduler_has_seen_it_all(sandbox, f"marker-{min(cases)}")
        list(threads.map(lambda case: create(sandbox, case.pod), cases.values()))
    nodes = wait_until(lambda: _decisions(sandbox, len(cases) + 1), interval=0.5)
    sandbox.kubectl("delete", f"--raw=/api/v1/namespaces/{NAMESPACE}/pods?gracePeriodSeconds=0")
    sandbox.client.deletecollection(PersistentVolumeClaim, namespace=NAMESPACE)
    sandbox.client.deletecollection(Node)

    for seed, case in cases.items():
        name = f"Pod/{case.name}"
        yield Verdict(seed, [each.rule for each in errors if each.object == name], landings[name], *nodes[case.name])


def create(sandbox: Sandbox, body: Json) -> None:
    namespace = {} if body["kind"] == "PersistentVolume" else {"namespace": NAMESPACE}
    sandbox.client.create(from_dict(body | {"metadata": body["metadata"] | namespace}))


def _claims(sandbox: Sandbox) -> list[Json]:
    return [each.to_dict() for each in sandbox.client.list(PersistentVolumeClaim, namespace=NAMESPACE)]


def pods_in(sandbox: Sandbox) -> list[Json]:
    return [each.to_dict() for each in sandbox.client.list(Pod, namespace=NAMESPACE)]


def _wait_until_the_scheduler_has_seen_it_all(sandbox: Sandbox, name: str) -> None:
    """Its caches fill in order, so once it places a pod on the newest node and volume, no refusal comes from lag."""
    wait_until(
        lambda: all(each["status"]["phase"] == "Bound" for each in _claims(sandbox) if each["spec"].get("volumeName"))
    )
    add_node(sandbox.client, name, {"case": name}, [], {"cpu": "1"})
    disk = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/none"}}
    create(sandbox, kube("PersistentVolume", name, spec=disk))
    create(sandbox, claim(name, "", volumeName=name))
    create(sandbox, pod(name=name, nodeSelector={"case": name}, volumes=[claim_volume(name)]))
    wait_until(lambda: sandbox.client.get(Pod, name, namespace=NAMESPACE).to_dict()["spec"].get("nodeName"))


def _decisions(sandbox: Sandbox, expected: int) -> dict[str, tuple[str | None, str | None]]:
    """Each pod's node, or the scheduler's refusal. Empty until it has decided on every pod."""
    # For a claim with no volume yet, the scheduler notes its choice there and waits for a provisioner.
    chosen = {
        each["metadata"]["name"]: each["metadata"].get("annotations", {}).get("volume.kubernetes.io/selected-node")
        for each in _claims(sandbox)
    }
    decisions: dict[str, tuple[str | None, str | None]] = {}
    for each in pods_in(sandbox):
        name, spec, conditions = each["metadata"]["name"], each["spec"], each["status"].get("conditions", [])
        claims = filter(None, (volume.get("persistentVolumeClaim") for volume in spec.get("volumes", [])))
        if node := spec.get("nodeName") or next(filter(None, (chosen[used["claimName"]] for used in claims)), None):
            decisions[name] = node, None
        elif refusals := [said["message"] for said in conditions if said.get("reason") == "Unschedulable"]:
            decisions[name] = None, refusals[0]
    return decisions if len(decisions) == expected else {}
