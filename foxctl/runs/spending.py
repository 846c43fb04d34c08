"""What a run has cost so far: for each step, the share of its node that it asked for, while it ran."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from components.platform import Platform
from foxcore.cost.amount import Amount, total
from foxcore.cost.rates import Rates
from foxcore.objects.manifest import Json, map_at
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import GPU, POOL_LABEL, Pool
from foxctl.runs.status import RunStatus, parameter_values

_UNKNOWN = Amount(lacks=frozenset(["the pool of a pod"]))
_MEMORY_UNIT = 100 * 2**20
"""Of Argo's `resourcesDuration`."""


def spent(run: RunStatus, pods: Mapping[str, Json], platform: Platform, now: datetime) -> Amount:
    """`pods` are by the id of their step. Those of steps that ended are mostly gone."""
    rates, costs = Rates(platform), []
    until = _end(run.status, now)
    for node in run.steps:
        if node.get("hostNodeName"):
            template = _template_of(node, run)
            pool = platform.pools.get(_pool_name(node, template, run))
            costs.append(rates.node(pool) * _node_hours(node, pods.get(node["id"]), pool, until) if pool else _UNKNOWN)
            if "resource" in template:  # Such as an MPIJob, whose pods are no steps.
                costs.append(_UNKNOWN)
    return total(costs)


def _end(status: Json, otherwise: datetime) -> datetime:
    return datetime.fromisoformat(status["finishedAt"]) if status.get("finishedAt") else otherwise


def _template_of(node: Json, run: RunStatus) -> Json:
    scope, name = node.get("templateScope"), node.get("templateName")
    if reference := node.get("templateRef"):
        scope = f"{'cluster' if reference.get('clusterScope') else 'namespaced'}/{reference['name']}"
        name = reference["template"]
    own = (template for template in run.spec.get("templates") or [] if template.get("name") == name)
    return map_at(run.status, "storedTemplates", f"{scope}/{name}") or next(own, {})


def _pool_name(node: Json, template: Json, run: RunStatus) -> str:
    written = (template.get("nodeSelector") or map_at(run.spec, "nodeSelector")).get(POOL_LABEL, "")
    if tag := re.fullmatch(r"\{\{\s*(workflow|inputs)\.parameters\.([\w-]+)\s*\}\}", written):
        return (run.parameters if tag[1] == "workflow" else parameter_values(node.get("inputs"))).get(tag[2], "")
    return str(written)


def _node_hours(node: Json, pod: Json | None, pool: Pool, until: datetime) -> float:
    used = node.get("resourcesDuration")
    if not used:  # Argo counts only when a pod ends by itself.
        start = map_at(pod, "status").get("startTime") or node["startedAt"]
        seconds = max(0, (_end(node, until) - datetime.fromisoformat(start)).total_seconds())
        if pod is None:
            return seconds / 3600
        used = defaultdict[str, float](float)
        for container in pod["spec"]["containers"]:
            for name, amount in map_at(container, "resources", "requests").items():
                used[name] += float(parse_quantity(amount)) / (_MEMORY_UNIT if name == "memory" else 1) * seconds
    room = pool.allocatable
    whole = {GPU: room.gpus, "cpu": room.millicpus / 1000, "memory": room.memory_bytes / _MEMORY_UNIT}
    return float(max(used.get(name, 0) / amount for name, amount in whole.items() if amount)) / 3600
