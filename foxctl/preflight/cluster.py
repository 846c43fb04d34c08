"""The cluster: its Kubernetes version, its control plane, its registry's name, and the health of what exists."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from foxcore.rules.finding import listing
from foxctl.checklist import Verdict
from foxctl.preflight.inquiry import Inquiry, Outcome

NEAR_END_OF_LIFE = timedelta(days=90)
_LOCKED = "Look for an unpaid invoice or an abuse report in the console, or ask Scaleway's support."
_SICK_NODE = ("creation_error", "not_ready", "locked")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _is(version: str, wanted: str) -> bool:
    """Any patch is x.y."""
    return f"{version}.".startswith(f"{wanted}.")


def version(inquiry: Inquiry) -> Iterator[Outcome]:
    wanted, now, cluster = inquiry.settings.cluster.version, datetime.now(UTC), inquiry.known_cluster()
    current = [each.name for each in inquiry.versions() if not each.deprecated_at or each.deprecated_at > now]
    fix = f"Set cluster.version to one of {listing(current, 'or')}, or to its x.y, with which Scaleway patches it."
    is_running = cluster and _is(cluster.version, wanted)
    listed = next((each for each in inquiry.versions() if _is(each.name, wanted)), None)
    # A pinned patch leaves the list with the next one, and lives as long as its minor version.
    minor = next((each for each in inquiry.versions() if _numbers(each.name)[:2] == _numbers(wanted)[:2]), None)
    end = minor and minor.end_of_life_at
    if cluster and not is_running and _numbers(cluster.version) > _numbers(wanted):
        yield Outcome("warn", f"The cluster is at {cluster.version} already, and cannot go back.", fix)
    elif not (listed or is_running):
        yield Outcome("fail", f"Scaleway does not offer it in {inquiry.region}.", fix)
    elif not cluster and listed and listed.deprecated_at and listed.deprecated_at <= now:
        yield Outcome("fail", f"Scaleway has made no new cluster of it since {listed.deprecated_at:%Y-%m-%d}.", fix)
    elif not minor:
        yield Outcome("warn", "The cluster runs it, but Scaleway no longer lists it, and can force an upgrade.", fix)
    elif not end:
        yield Outcome("not checked", "Offered, but Scaleway gives no end of life.")
    elif end - now < NEAR_END_OF_LIFE:
        yield Outcome("warn", f"Its end of life is {end:%Y-%m-%d}. From then, Scaleway can force an upgrade.", fix)
    else:
        yield Outcome("pass", f"{'Running' if is_running else 'Offered'}, and supported until {end:%Y-%m-%d}.")
    if listed:
        yield from _options(inquiry, listed, is_new=not cluster)


def _options(inquiry: Inquiry, listed: Any, *, is_new: bool) -> Iterator[Outcome]:
    cni, cnis = inquiry.settings.cluster.cni, [str(each) for each in listed.available_cnis]
    if is_new and cnis and cni not in cnis:
        yield Outcome("fail", f"It does not offer the network plugin {cni}.", f"Set cluster.cni to one of {cnis}.")
    known = listed.available_kubelet_args
    for name, pool in inquiry.settings.pools.items():
        if known and (unknown := [each for each in pool.kubelet_args if each not in known]):
            verdict: Verdict = "fail" if inquiry.is_new(inquiry.platform.pools[name]) else "warn"
            fix = f"Keep pools.{name}.kubeletArgs to {listing(known, most=30)}."
            yield Outcome(verdict, f"It does not offer the kubelet argument {listing(unknown, 'or')}.", fix)


def control_plane(inquiry: Inquiry) -> Iterator[Outcome]:
    wanted, cluster = inquiry.settings.cluster.type, inquiry.known_cluster()
    offered = {each.name: each for each in inquiry.control_planes()}
    listed, is_new = offered.get(wanted), not cluster or cluster.type_ != wanted
    most = sum(pool.max_nodes for pool in inquiry.platform.pools.values())
    fix = f"Choose cluster.type from {listing([name for name in offered if name.startswith('kapsule')], 'or')}."
    if not listed:
        yield Outcome("fail" if is_new else "warn", f"Scaleway does not offer it in {inquiry.region}.", fix)
    elif is_new and str(listed.availability) != "available":
        yield Outcome("warn", f"Scaleway gives its stock as {listed.availability}.", f"Wait. Or: {fix}")
    elif 0 < listed.max_nodes < most:
        yield Outcome("warn", f"It takes {listed.max_nodes} nodes, and the pools can ask for {most}.", fix)
    else:
        yield Outcome("pass", "Offered.")


def registry(inquiry: Inquiry) -> Iterator[Outcome]:
    """A name that is not the project's is among what no call tells."""
    if not inquiry.registries():
        return
    found = inquiry.registries()[0]
    if inquiry.settings.registry.import_id or inquiry.cluster():
        yield Outcome("pass", "The project has it.")
    else:
        fix = f"Set registry.importId to {inquiry.region}/{found.id}, or choose another registry.name."
        yield Outcome("warn", "The project has it already. Unless this stack made it, `up` cannot create it.", fix)


def health(inquiry: Inquiry) -> Iterator[Outcome]:
    cluster, adopted = inquiry.cluster(), inquiry.settings.cluster.import_id
    if not cluster and adopted:
        fix = "Correct cluster.importId, or use a key of the organization that owns the cluster."
        yield Outcome("fail", f"Scaleway has no cluster {adopted}.", fix)
    elif not cluster:
        yield Outcome("pass", "The project has no cluster of this name, so there is no pool to look at.")
    elif (status := str(cluster.status)) == "locked":
        yield Outcome("fail", "Scaleway has locked the cluster.", _LOCKED)
    elif status in ("ready", "pool_required"):
        yield Outcome("pass", f"Its status is {status}.")
    else:
        yield Outcome("warn", f"Its status is {status}.", "Wait until it is ready.")


def pool_health(inquiry: Inquiry, pool: Any) -> Iterator[Outcome]:
    """Only a warning, since the `up` that a failure would stop may be the cure."""
    status = str(pool.status)
    sick = [node for node in inquiry.nodes() if node.pool_id == pool.id and str(node.status) in _SICK_NODE]
    troubles = [pool.error_message, *(f"{node.name} is {node.status}. {node.error_message or ''}" for node in sick[:3])]
    message = " ".join([f"Its status is {status}.", *(each.strip() for each in troubles if each)])
    if status == "ready" and not any(troubles):
        yield Outcome("pass", message)
    elif status == "locked":
        yield Outcome("warn", message, _LOCKED)
    else:
        look = f"`scw k8s node list cluster-id={pool.cluster_id} region={inquiry.region}`"
        yield Outcome("warn", message, f"A change to a pool fails unless it becomes ready. Wait, or see {look}.")
