"""Where the live pools differ from the stack's."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from foxcore.errors import InputError
from foxcore.placement.pool import CSI_ZONE_LABEL, Taint
from foxctl.adoption.kapsule import node_type_settings, pool_settings, taint_setting, why_not_declarable
from foxctl.doctor.case import ADOPT_FIRST, Case
from foxctl.doctor.draft import Changes, refusal
from foxctl.doctor.finding import Finding, Severity
from foxctl.shell import command


def undeclared_pools(case: Case) -> Iterator[Finding]:
    names = {*case.pools, *(node.pool for node in case.cluster.nodes if node.pool)} - {
        *case.platform.pools,
        *case.leave,
    }
    for name in sorted(names):
        pool = case.account.pools.get(name) if case.account else None
        message = f"No code declares the pool {name}, so nothing checks its zone or the pods that select it."
        if not case.is_adopted:
            blocker: str | None = ADOPT_FIRST
        elif pool is None:
            blocker = "Its id and its settings are known only to Scaleway's API."
        else:
            problem = why_not_declarable(pool)
            blocker = problem and f"It cannot be declared: {problem}."
        if blocker or pool is None:
            yield Finding("undeclared-pool", "error", name, message, blockers=[str(blocker)])
        else:
            changes = {("pools", name): pool_settings(pool, case.zone)}
            if facts := node_type_settings(pool):
                changes["nodeTypes", pool.node_type.name] = facts
            yield Finding("undeclared-pool", "error", name, message, case.draft.deploy(changes))


def missing_pools(case: Case) -> Iterator[Finding]:
    if case.account and case.is_adopted and (missing := sorted(case.platform.pools.keys() - case.pools.keys())):
        message = f"The stack declares {', '.join(missing)}, which Scaleway does not have."
        commands = [case.draft.pulumi("refresh"), *case.draft.deploy()]
        yield Finding("missing-pool", "error", ", ".join(missing), message, commands)


def unhealthy_pools(case: Case) -> Iterator[Finding]:
    """It gives no step: what follows may be the fix, such as a move to a zone that has stock."""
    account = case.account
    for name, pool in account.pools.items() if account else ():
        if account and pool.trouble:
            cluster_id, pool_id = (each.partition("/")[2] for each in (account.id, pool.id))
            where = [f"cluster-id={cluster_id}", f"pool-id={pool_id}", f"region={account.region}"]
            nodes = command("scw", "k8s", "node", "list", *where)
            message = f"{pool.trouble} Pods may get no node, and `up` may fail to edit it. Its nodes say more: {nodes}"
            yield Finding("pool-health", "warning", name, message)


def stale_versions(case: Case) -> Iterator[Finding]:
    for name, pool in case.account.pools.items() if case.account else ():
        declared = case.platform.settings.pools.get(name)
        if declared and declared.version and not f"{pool.version}.".startswith(f"{declared.version}."):
            message = f"Pool {name} is held at {declared.version} and runs {pool.version}. `up` would try to change it."
            commands = [*case.draft.edit({("pools", name, "version"): pool.version}), case.draft.pulumi("refresh")]
            yield Finding("pool-version", "warning", name, message, commands)


def differing_taints(case: Case) -> Iterator[Finding]:
    """What is live is taken to be right: pods rely on it, and a new NoExecute taint would evict them."""
    for name, declared in case.platform.pools.items():
        nodes, live = case.cluster.nodes_of(name), case.pools.get(name)
        if live is None or not (nodes or case.account):
            continue
        actual = {taint for node in nodes for taint in node.taints} | set(live.taints if case.account else ())
        extra, lacking = actual - set(declared.taints), set(declared.taints) - actual
        if not (extra or lacking):
            continue
        message = f"Pool {name} has the taints {_listed(actual)}, and the stack says {_listed(declared.taints)}."
        if extra:
            message += " A taint set on a node is lost with that node, and tags stop giving taints on 2027-02-28."
        changes = {("pools", name, "taints", taint.key): taint_setting(taint) for taint in sorted(extra, key=str)}
        yield _fixed_by("taints", "error", name, message, case, changes, refresh=bool(lacking))


def labels_that_only_tags_give(case: Case) -> Iterator[Finding]:
    for name, declared in case.platform.settings.pools.items():
        live = case.account.pools.get(name) if case.account else None
        changes: dict[tuple[str, ...], str] = {}
        for key, value in live.tag_labels.items() if live else ():
            change: dict[tuple[str, ...], str] = {("pools", name, "labels", key): value}
            with suppress(InputError):  # Not every tag is a valid label, and one that the stack lacks goes with `up`.
                if key not in declared.labels and case.draft.describe(change):
                    changes |= change
        if changes:
            message = (
                f"Only tags give pool {name} the labels {', '.join(path[-1] for path in changes)}. On 2027-02-28 "
                "Scaleway turns them into the pool's own, and an `up` would then remove those that the stack lacks."
            )
            yield _fixed_by("tag-labels", "warning", name, message, case, changes, refresh=False)


def unlabelled_pools(case: Case) -> Iterator[Finding]:
    """Pools that are about to be replaced count too: their successors get the label."""
    declared = [pool for name, pool in case.pools.items() if name in case.platform.pools]
    if asleep := [pool.name for pool in declared if not pool.min_nodes and CSI_ZONE_LABEL not in pool.labels]:
        message = (
            f"{', '.join(asleep)} can be empty and lack the label {CSI_ZONE_LABEL}, so a pod with a bound volume may "
            "never wake them. The label is untried on Scaleway: if it is refused, set cluster.csiZoneLabel to false."
        )
        is_on = case.platform.settings.cluster.csi_zone_label
        yield _fixed_by("csi-label", "warning", "pools", message, case, {("cluster", "csiZoneLabel"): None}, is_on)


def _fixed_by(
    check: str, severity: Severity, subject: str, message: str, case: Case, changes: Changes, refresh: bool
) -> Finding:
    if not case.is_adopted:
        return Finding(check, severity, subject, message, blockers=[ADOPT_FIRST])
    if errors := case.draft.new_errors(changes):
        return Finding(check, severity, subject, message, blockers=[refusal(error) for error in errors])
    commands = [*([case.draft.pulumi("refresh")] if refresh else []), *case.draft.deploy(changes)]
    return Finding(check, severity, subject, message, commands)


def _listed(taints: Iterable[Taint]) -> str:
    return ", ".join(sorted(map(str, taints))) or "(none)"
