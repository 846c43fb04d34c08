"""Moves a pool. Either way, a new pool has a node before the old one is drained.

Pods select a pool by name, so a pool in the wrong zone keeps its name: a spare bridges the gap while it is replaced.
On request a pool moves to a new name instead: add, retarget, drain, remove.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from foxcore.documents.origin import KeyPath
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json
from foxcore.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, ZONE_LABEL, Pool
from foxcore.rules.finding import listing
from foxctl.doctor.case import ADOPT_FIRST, Case
from foxctl.doctor.draft import Changes, refusal
from foxctl.doctor.drain import Drain, retargeted, selecting
from foxctl.doctor.finding import BlockedError, Finding, require
from foxctl.live.account import OWN_NETWORK
from foxctl.live.objects import Workload
from foxctl.shell import compact, kubectl

_UNDECLARED = "It is not declared yet."
_WORKSTATION = "Run this from a workstation: a CI job would stop with the runner or the GitLab that it drains."


@dataclass(frozen=True)
class Move:
    pool: str
    to: str
    node_type: str | None = None


def spare_for(pool: str) -> str:
    return f"{pool[:57]}-spare"


def misplaced_pools(case: Case, move: Move | None, only: Collection[str] | None = None) -> Iterator[Finding]:
    for name, zone in case.misplaced_pools.items():
        if (move is None or name != move.pool) and (only is None or name in only):
            yield _attempt(
                "pool-zone", name, f"Pool {name} is in {zone}, not {case.zone}.", partial(_replace, name, case)
            )


def spent_spares(case: Case) -> Iterator[Finding]:
    pools = case.platform.settings.pools
    for name in pools:
        spare = spare_for(name)
        if spare in pools and not pools[spare].protect and name in case.pools and name not in case.misplaced_pools:
            yield _attempt(
                "spare-pool", spare, f"Pool {name} has moved, so {spare} can go.", partial(_remove, spare, case)
            )


def requested_move(case: Case, move: Move) -> Iterator[Finding]:
    pools = case.platform.pools
    if move.pool == move.to:
        raise InputError("--to must name another pool. Without --move, doctor keeps the name of a pool that it moves.")
    if move.pool in pools:
        yield _attempt(
            "pool-move", move.pool, f"Pool {move.pool} is to move to {move.to}.", partial(_next_stage, move, case)
        )
    elif move.pool in case.pools:
        yield Finding("pool-move", "error", move.pool, f"Pool {move.pool} is to move.", blockers=[_UNDECLARED])
    elif move.to not in pools:
        raise InputError(f"The stack has no pool named {move.pool!r}. {suggest(move.pool, pools)}")


def unsafe_drain(case: Case, name: str) -> Iterator[Finding]:
    """A pool in the wrong zone is taken to be about to be replaced by its like in the right one."""
    if name not in case.pools:
        raise InputError(f"No pool is named {name!r}. {suggest(name, case.pools)}")
    replacement = replace(case.platform.pools.get(name, case.pools[name]), zone=case.zone)
    labels = {key: case.zone if key == CSI_ZONE_LABEL else value for key, value in replacement.labels.items()}
    drain = Drain(case, name, replace(replacement, labels=labels) if name in case.misplaced_pools else None)
    if drain.blockers:
        yield Finding("drain", "error", name, f"Pool {name} is not safe to drain.", blockers=drain.blockers)


def _attempt(check: str, pool: str, message: str, steps: Callable[[], tuple[str, list[str]]]) -> Finding:
    try:
        how, commands = steps()
    except BlockedError as blocked:
        return Finding(check, "error", pool, message, blocked.meanwhile, blocked.reasons)
    except InputError as error:
        return Finding(check, "error", pool, message, blockers=[str(error)])
    return Finding(check, "error", pool, f"{message} {how}", commands)


def _replace(name: str, case: Case) -> tuple[str, list[str]]:
    draft, spare = case.draft, spare_for(name)
    require(*([] if case.is_adopted else [ADOPT_FIRST]))
    require(*([] if name in draft.settings["pools"] else [_UNDECLARED]))
    losses = _what_a_successor_lacks(name, case)
    settings = draft.settings["pools"][name]
    dropped = sorted(settings.keys() - _for_a_new_pool(settings).keys())
    replacing: Changes = {
        ("pools", name, key): value for key, value in (dict.fromkeys(dropped) | {"protect": False}).items()
    }
    replacement = draft.describe(replacing).pools[name]

    others_have_a_node = any(node.pool != name for node in case.cluster.nodes)
    has_pods = any(not pod.belongs_to_node for pod in case.cluster.pods_on(*case.cluster.nodes_of(name)))
    adding: Changes = {}
    if spare not in draft.settings["pools"] and (has_pods or not others_have_a_node):
        adding = {("pools", spare): _for_a_new_pool(settings) | {"min": 1, "max": 1, "protect": False}}
    drain = Drain(case, name, replacement, draft.describe(adding).pools[spare] if adding else None)
    if drain.blockers:
        raise BlockedError(drain.blockers, drain.cordon)
    require(*map(refusal, draft.new_errors(replacing)))

    how = "It is replaced under the same name, so no selector changes."
    if drain.waiting:
        names = ", ".join(pod.key for pod in drain.waiting)
        how += f" These select it by name, and are down for the minutes until it has a node: {names}. {_WORKSTATION}"
    how += losses
    bridge = [*draft.deploy(adding), *_wait_for_node(spare)] if adding else []
    if spare in case.platform.pools:
        bridge = _wait_for_node(spare)
    after = _wait_for_node(name) if replacement.min_nodes else []
    return how, [*bridge, *drain.commands, *draft.deploy(replacing), *after]


def _what_a_successor_lacks(name: str, case: Case) -> str:
    """A new pool is made from the settings alone."""
    extras = case.account.pools[name].extras if case.account and name in case.account.pools else ()
    if OWN_NETWORK in extras:
        raise BlockedError(
            [
                f"It has {OWN_NETWORK}, and the stack would make the new pool on the cluster's. Make that pool with "
                f"scw, declare it as doctor then says, and run: foxctl doctor --move {name} --to NEW"
            ]
        )
    return f" It has {listing(extras)}, which the new pool will lack." if extras else ""


def _next_stage(move: Move, case: Case) -> tuple[str, list[str]]:
    draft = case.draft
    require(*([] if case.is_adopted else [ADOPT_FIRST]))
    if move.to not in case.platform.pools:
        how = f"Stage 1 of 3: add the new pool.{_what_a_successor_lacks(move.pool, case)}"
        settings = _for_a_new_pool(draft.settings["pools"][move.pool]) | (
            {"nodeType": move.node_type} if move.node_type else {}
        )
        added = draft.describe({("pools", move.to): settings}).pools[move.to]
        wait = _wait_for_node(move.to) if added.min_nodes else []
        return how, [*draft.deploy({("pools", move.to): settings}), *wait]
    require(*([] if move.to in case.pools else [f"Scaleway has no pool {move.to} yet."]))

    target = case.pools[move.to]
    references = _references(case.platform.settings.model_dump(by_alias=True), move.pool, target)
    changes = {path: value for path, value in references if path[0] != "pools"}
    patches = list(_patches(case, move.pool, target))
    if not (changes or patches):
        how, commands = _remove(move.pool, case)
        return f"Stage 3 of 3: {how[0].lower()}{how[1:]}", commands
    require(*Drain(case, move.pool, retarget=target).blockers, *map(refusal, draft.new_errors(changes)))
    how = f"Stage 2 of 3: retarget what selects it, which restarts those pods. {_WORKSTATION}"
    if patches:
        how += " Make each patch in the chart's values or the manifest too, or the next upgrade undoes it."
    return how, [*(draft.deploy(changes) if changes else []), *patches]


def _remove(name: str, case: Case) -> tuple[str, list[str]]:
    draft = case.draft
    removing: Changes = {("pools", name): None}
    drain = Drain(case, name)
    if drain.blockers:
        raise BlockedError(drain.blockers, drain.cordon)
    require(*map(refusal, draft.new_errors(removing)))
    # Protection is kept in the state, and outlives the setting.
    is_protected = draft.settings["pools"][name].get("protect", True)
    lift = draft.deploy({("pools", name, "protect"): False}) if is_protected else []
    return "Drain it and remove it.", [*lift, *drain.commands, *draft.deploy(removing)]


def _for_a_new_pool(settings: Json) -> Json:
    """A new pool is in the stack's zone and at the cluster's version, and cannot have a b_ssd root volume."""
    dropped = {"zone", "version", "importId", "protect"}
    return {key: value for key, value in settings.items() if key not in dropped and value != "b_ssd"}


def _wait_for_node(pool: str) -> list[str]:
    states = ("create", "condition=Ready")
    return [kubectl("wait", "nodes", selecting(pool), f"--for={state}", "--timeout=20m") for state in states]


def _references(section: Any, pool: str, target: Pool, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Each setting that names the pool, defaults included, and each selector among Helm values."""
    if isinstance(section, dict) and section.get("enabled") is False:
        return
    if isinstance(section, dict) and section.get(POOL_LABEL) == pool:
        yield from (((*path, key), target.selector[key]) for key in (POOL_LABEL, ZONE_LABEL) if key in section)
    children = section.items() if isinstance(section, dict) else enumerate(section) if isinstance(section, list) else ()
    for key, value in children:
        name = str(path[-1] if isinstance(key, int) else key).lower()
        if value == pool and name.endswith(("pool", "pools")):
            yield (*path, key), target.name
        yield from _references(value, pool, target, (*path, key))


def _patches(case: Case, pool: str, target: Pool) -> Iterator[str]:
    releases = {release.name for release in case.platform.releases}
    for workload in case.cluster.workloads:
        selector = workload.pod.spec.get("nodeSelector", {})
        is_ours = case.declares(workload) or workload.annotations.get("meta.helm.sh/release-name") in releases
        if selector.get(POOL_LABEL) == pool and not is_ours:
            patch: Json = {"spec": {"template": {"spec": {"nodeSelector": retargeted(selector, target)}}}}
            patch = {"spec": {"jobTemplate": patch}} if workload.kind == "CronJob" else patch
            name, namespace = f"{workload.kind.lower()}/{workload.name}", workload.namespace
            yield kubectl("patch", name, f"--patch={compact(patch)}", namespace=namespace)
            if workload.kind == "StatefulSet":
                yield _delete_pending_pods(workload)
            if workload.kind != "CronJob" and workload.spec.get("updateStrategy", {}).get("type") != "OnDelete":
                yield kubectl("rollout", "status", name, "--timeout=30m", namespace=namespace)


def _delete_pending_pods(stateful_set: Workload) -> str:
    """A StatefulSet waits for a Pending pod of its old template for ever, as when its volume has just left the zone."""
    labels = ["statefulset.kubernetes.io/pod-name", *map("=".join, stateful_set.pod.labels.items())]
    which = (f"--selector={','.join(labels)}", "--field-selector=status.phase=Pending")
    return kubectl("delete", "pods", *which, namespace=stateful_set.namespace)
