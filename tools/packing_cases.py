"""Seeded cases of a few pools and the workloads that share them, with affinity, spread, host ports and tight room.

Each case has its own pools and labels, so that many cases can share one cluster.
"""

from dataclasses import dataclass
from random import Random

from foxcore.catalog.allocatable import estimate_allocatable
from foxcore.catalog.node_types import catalog
from foxcore.objects.manifest import Json
from foxcore.placement.peers import HOSTNAME
from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL
from tools.scheduler_cases import ROOT_VOLUME_GB, ZONES
from tools.small_stack import REQUIRED, container, kube, pod_spec

_TOPOLOGIES = [HOSTNAME, HOSTNAME, HOSTNAME, ZONE_LABEL, ZONE_LABEL, "rack"]


@dataclass
class PackingCase:
    name: str
    pools: dict[str, Json]
    workloads: list[Json]


def make_packing_case(seed: int) -> PackingCase:
    chance, name = Random(seed), f"case-{seed}"
    pools = {f"{name}-{letter}": _pool(chance, name) for letter in "ab"[: chance.randint(1, 2)]}
    apps = [f"{name}-{letter}" for letter in "wxyz"[: chance.randint(1, 4)]]
    return PackingCase(name, pools, [_workload(chance, name, app, apps, pools) for app in apps])


def _pool(chance: Random, case: str) -> Json:
    nodes, rack = chance.choice([1, 2, 2, 3]), {"rack": chance.choice("ab")} if chance.random() < 0.8 else {}
    return {
        "zone": chance.choice(ZONES),
        "nodeType": chance.choice(["PRO2-XS", "PRO2-XS", "PRO2-S"]),
        "labels": {"case": case, **rack},
        "min": nodes,
        "max": nodes,
        "rootVolumeGb": ROOT_VOLUME_GB,
    }


def _workload(chance: Random, case: str, app: str, apps: list[str], pools: dict[str, Json]) -> Json:
    aim = chance.choice(list(pools))
    selector = {"case": case, **({POOL_LABEL: aim, ZONE_LABEL: pools[aim]["zone"]} if chance.random() < 0.4 else {})}
    main = container(resources={"requests": _requests(chance, pools[aim])})
    spec = pod_spec(main, nodeSelector=selector)
    if chance.random() < 0.25:
        port = {"containerPort": chance.choice([80, 80, 443]), "protocol": chance.choice(["TCP", "TCP", "TCP", "UDP"])}
        address = chance.choice([{}, {}, {"hostIP": "127.0.0.1"}, {"hostIP": "127.0.0.2"}])
        spec["hostNetwork"] = chance.random() < 0.3
        main["ports"] = [port if spec["hostNetwork"] else {**port, "hostPort": port["containerPort"], **address}]
    spec["affinity"] = {
        kind: {REQUIRED: [_term(chance, case, [app, *apps]) for _ in range(chance.choice([1, 1, 1, 2]))]}
        for kind in ("podAffinity", "podAntiAffinity")
        if chance.random() < 0.2
    }
    if chance.random() < 0.3:
        spread = {"maxSkew": chance.choice([1, 1, 2]), "whenUnsatisfiable": "DoNotSchedule"}
        extras: list[Json] = [{}, {}, {"minDomains": chance.randint(2, 3)}, {"whenUnsatisfiable": "ScheduleAnyway"}]
        extra = chance.choice(extras)
        spec["topologySpreadConstraints"] = [_term(chance, case, [app, app, *apps]) | spread | extra]
    labels = {"app": app, "case": case}
    template = {"metadata": {"labels": labels}, "spec": spec}
    replicas = chance.choice([1, 1, 2, 2, 3])
    return kube(
        "Deployment",
        app,
        "apps/v1",
        spec={"replicas": replicas, "selector": {"matchLabels": labels}, "template": template},
    )


def _requests(chance: Random, pool: Json) -> Json:
    free = estimate_allocatable(catalog().node_types[pool["nodeType"]], ROOT_VOLUME_GB)
    cpu, memory = (chance.choice([0, 0, 0, 10, 25, 33, 40, 50, 51, 60]) for _ in range(2))
    return {"cpu": f"{free.millicpus * cpu // 100}m", "memory": free.memory_bytes * memory // 100}


def _term(chance: Random, case: str, apps: list[str]) -> Json:
    app = chance.choice(apps) if chance.random() < 0.95 else f"{case}-none"
    selectors = [
        {"matchLabels": {"app": app}},
        {"matchExpressions": [{"key": "app", "operator": "In", "values": sorted({app, chance.choice(apps)})}]},
        {"matchLabels": {"case": case}, "matchExpressions": [{"key": "app", "operator": "NotIn", "values": [app]}]},
    ]
    return {"topologyKey": chance.choice(_TOPOLOGIES), "labelSelector": chance.choices(selectors, [4, 1, 1])[0]}
