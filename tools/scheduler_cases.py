"""Seeded cases of pools, volumes and one pod. About half of the pods cannot be scheduled.

Each case's pools carry a label that its pod selects, so that many cases can share one cluster.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from foxcore.catalog.allocatable import estimate_allocatable
from foxcore.catalog.node_types import catalog
from foxcore.objects.manifest import Json
from foxcore.placement.pool import CSI_ZONE_LABEL, GPU, POOL_LABEL, ZONE_LABEL, required_zone
from tools.small_stack import ELSEWHERE, HERE, REQUIRED, claim, claim_volume, container, kube, pod

ZONES = (HERE, ELSEWHERE)
ROOT_VOLUME_GB = 100
_TYPES = {HERE: ["PRO2-XS", "PRO2-S", "L40S-1-48G", "L40S-2-48G"], ELSEWHERE: ["PRO2-XS", "PRO2-S", "L4-1-24G"]}
_LABELS = {"tier": ["1", "2", "10"], "disk": ["ssd", "hdd"]}
_TAINTS = {"team": ["ci", "ml"], "spot": ["true", ""]}
_EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]


@dataclass
class Case:
    name: str
    pools: dict[str, Json]
    """As the stack file has them."""
    storage: list[Json]
    pod: Json


def make_case(seed: int) -> Case:
    chance, name = Random(seed), f"case-{seed}"
    pools = {f"{name}-{letter}": _pool(chance, name) for letter in "abc"[: chance.randint(1, 3)]}
    # The pod is aimed at one pool, and each part of it misses now and then.
    aim = chance.choice(list(pools))
    storage: list[Json] = []
    claims = [f"{name}-{number}" for number in range(chance.choice([0, 0, 1, 1, 2]))]
    for claim_name in claims:
        storage += _storage(chance, claim_name, pools[aim]["zone"] if chance.random() < 0.75 else chance.choice(ZONES))
    body = pod(
        name=name,
        nodeSelector={"case": name, **_selector(chance, aim, pools)},
        tolerations=_tolerations(chance, pools[aim]),
        volumes=[claim_volume(claim_name, claim_name) for claim_name in claims],
    )
    if chance.random() < 0.35:
        body["spec"]["affinity"] = _affinity(chance, pools)
    body["spec"] |= _containers(chance, pools[aim])
    return Case(name, pools, storage, body)


def _pool(chance: Random, case: str) -> Json:
    zone = chance.choice(ZONES)
    labels = {key: chance.choice(values) for key, values in _LABELS.items() if chance.random() < 0.7}
    taints = {
        key: f"{chance.choice(values)}:{chance.choice(_EFFECTS)}"
        for key, values in _TAINTS.items()
        if chance.random() < 0.3
    }
    sizes = {"min": 1, "max": 1, "rootVolumeGb": ROOT_VOLUME_GB}
    return {
        "zone": zone,
        "nodeType": chance.choice(_TYPES[zone]),
        "labels": {"case": case, **labels},
        "taints": taints,
        **sizes,
    }


def _storage(chance: Random, name: str, zone: str) -> list[Json]:
    if chance.random() < 0.4:
        return [claim(name, f"foxhunt-bssd-{zone}")]
    disk = {
        "capacity": {"storage": "1Gi"},
        "accessModes": ["ReadWriteOnce"],
        "csi": {"driver": "csi.scaleway.com", "volumeHandle": f"{zone}/{name}"},
        "nodeAffinity": {"required": required_zone(zone, chance.choice([CSI_ZONE_LABEL, ZONE_LABEL]))},
    }
    return [kube("PersistentVolume", name, spec=disk), claim(name, "", volumeName=name)]


def _selector(chance: Random, aim: str, pools: dict[str, Json]) -> dict[str, str]:
    known = {POOL_LABEL: aim, ZONE_LABEL: pools[aim]["zone"], **pools[aim]["labels"]}
    others: dict[str, Sequence[str]] = {POOL_LABEL: [*pools, "none"], ZONE_LABEL: ZONES, **_LABELS}
    return {
        key: chance.choice(values) if chance.random() < 0.15 else known[key]
        for key, values in others.items()
        if key in known and chance.random() < 0.4
    }


def _affinity(chance: Random, pools: dict[str, Json]) -> Json:
    labels: dict[str, Sequence[str]] = {POOL_LABEL: list(pools), ZONE_LABEL: ZONES, **_LABELS}

    def expression() -> Json:
        key, values = chance.choice(list(labels.items()))
        operator = chance.choice(["In", "In", "NotIn", "Exists", "DoesNotExist", *(["Gt", "Lt"] * (key in _LABELS))])
        listed = {"In": chance.sample(values, chance.randint(1, len(values))), "NotIn": [chance.choice(values)]}
        bound = chance.choice(["1", "2", "9"])
        return {"key": key, "operator": operator, "values": (listed | {"Gt": [bound], "Lt": [bound]}).get(operator, [])}

    terms = [
        {"matchExpressions": [expression() for _ in range(chance.choice([0, 1, 1, 1, 2]))]}
        for _ in range(chance.randint(1, 3))
    ]
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}


def _tolerations(chance: Random, pool: Json) -> list[Json]:
    tolerations = [{"operator": "Exists"}] if chance.random() < 0.05 else []
    for key, taint in (*pool["taints"].items(), (GPU, "true:NoSchedule")):
        value, effect = taint.split(":")
        if chance.random() < 0.93:
            how = chance.choice([{"operator": "Exists"}] * 4 + [{"value": value}, {"operator": "Equal", "value": "ci"}])
            tolerations.append({"key": key, **how, "effect": chance.choice(["", effect] * 4 + _EFFECTS)})
    return tolerations


def _containers(chance: Random, pool: Json) -> Json:
    """One resource comes to just what the node has, or one unit to either side, by some rule of the arithmetic."""
    free = estimate_allocatable(catalog().node_types[pool["nodeType"]], ROOT_VOLUME_GB)
    amounts = {
        "cpu": free.millicpus,
        "memory": free.memory_bytes,
        "ephemeral-storage": free.ephemeral_bytes,
        GPU: free.gpus,
    }
    resource = chance.choice(list(amounts))
    total = max(0, amounts[resource] + chance.choice([-1, 0, 0, 0, 1]))
    part = chance.randint(0, total)

    def asking(name: str, amount: int, **fields: Any) -> Json:
        quantity = {resource: _spelt(chance, resource, amount)}
        bounds = ["limits"] if resource == GPU else chance.choice([["requests"], ["limits"], ["requests", "limits"]])
        return container(name, resources={bound: dict(quantity) for bound in bounds}, **fields)

    sidecar = asking("side", part, restartPolicy="Always")
    shapes: list[Json] = [
        {"containers": [asking("a", total)]},
        {"containers": [asking("a", part), asking("b", total - part)]},
        {"containers": [asking("a", part)], "initContainers": [asking("first", total), asking("second", part)]},
        {"containers": [asking("a", total - part)], "initContainers": [sidecar]},
        {"containers": [container()], "initContainers": [sidecar, asking("later", total - part)]},
        {"containers": [container()], "initContainers": [asking("earlier", total), sidecar]},
    ]
    if resource in ("cpu", "memory"):
        whole = {"requests": {resource: _spelt(chance, resource, total)}}
        shapes.append(
            {
                "containers": [container(resources={"requests": {resource: _spelt(chance, resource, part)}})],
                "resources": whole,
            }
        )
    return chance.choice(shapes)


def _spelt(chance: Random, resource: str, amount: int) -> int | str:
    if resource == "cpu":
        return chance.choice(
            [f"{amount}m", f"{amount // 1000}.{amount % 1000:03}", f"{amount}e-3", f"{amount * 1000}u"]
        )
    in_kibibytes = [f"{amount // 1024}Ki"] if amount % 1024 == 0 and resource != GPU else []
    in_thousands = f"{amount // 1000}.{amount % 1000:03}k"
    spellings: list[int | str] = [amount, str(amount), f"{amount}000m", in_thousands, *in_kibibytes]
    return chance.choice(spellings)
