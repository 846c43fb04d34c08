"""Runs every check. One that Scaleway refuses or leaves unanswered is not checked, and stops no other."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from itertools import groupby

from components.cluster.quota import block_gb
from foxcore.catalog.quotas import default_block_gb
from foxcore.placement.pool import Pool
from foxcore.rules.finding import listing
from foxctl.checklist import Item
from foxctl.live.scaleway_calls import ApiError
from foxctl.preflight import cluster, key, nodes, quota
from foxctl.preflight.inquiry import Inquiry, NotAskedError, Outcome

_OF_NODE_TYPES = {
    "node-type": nodes.offered,
    "quota": quota.quota,  # Before the stock, whose search of other zones can use up the deadline.
    "stock": nodes.stock,
    "size": nodes.size,
    "price": nodes.price,
}
_DECISIVE = ("version", "control-plane", "node-type", "quota")
_ONLY_WARNS = re.compile(r"/(availability|public-catalog|api-keys|groups|policies|rules|vpcs|volumes)\b")
_ODD_ANSWER = (AttributeError, KeyError, TypeError, ValueError, RecursionError)
"""The SDK raises the first four for an answer of another shape, and the last for a list that never ends."""


def run_checks(inquiry: Inquiry) -> list[Item]:
    items = []
    for check, subject, run in _checks(inquiry):
        try:
            outcomes = list(run())
        except (ApiError, *_ODD_ANSWER) as error:
            reason = error if isinstance(error, ApiError) else _of_another_shape(error)
            outcomes = [Outcome("not checked", reason.problem, reason.fix)]
            if check in _DECISIVE and not (reason.status == HTTPStatus.FORBIDDEN or isinstance(reason, NotAskedError)):
                inquiry.failures.append(reason)
        items += [Item(check, subject, *outcome) for outcome in outcomes]
    return items


def _of_another_shape(error: Exception) -> ApiError:
    problem = f"Scaleway's answer is not of the shape that foxctl knows ({type(error).__name__})."
    return ApiError(problem, "Check SCW_API_URL, and update foxhunt.")


def _checks(inquiry: Inquiry) -> Iterator[tuple[str, str, Callable[[], Iterator[Outcome]]]]:
    settings = inquiry.settings
    yield from (("key", product, run) for product, run in key.reads(inquiry))
    yield "key", "expiry", partial(key.expiry, inquiry)
    yield "key", "rights", partial(key.rights, inquiry)
    yield "version", f"Kubernetes {settings.cluster.version}", partial(cluster.version, inquiry)
    yield "control-plane", settings.cluster.type, partial(cluster.control_plane, inquiry)
    if settings.registry.enabled:
        yield "registry", settings.registry.name, partial(cluster.registry, inquiry)
    yield "health", f"cluster {settings.cluster.name}", partial(cluster.health, inquiry)
    try:
        for pool in inquiry.pools() if inquiry.known_cluster() else ():
            yield "health", f"pool {pool.name}", partial(cluster.pool_health, inquiry, pool)
    except (ApiError, *_ODD_ANSWER) as error:
        yield "health", "pools", partial(_unread, error)

    alike: dict[str, list[Pool]] = defaultdict(list)
    for pool in inquiry.platform.pools.values():
        alike[f"{pool.node_type.name} in {pool.zone}"].append(pool)
    for check, function in _OF_NODE_TYPES.items():
        yield from ((check, subject, partial(function, inquiry, pools)) for subject, pools in sorted(alike.items()))


def _unread(error: Exception) -> Iterator[Outcome]:
    raise error


def unknowable(inquiry: Inquiry) -> Iterator[Item]:
    """What no known call tells. It is said, and has no bearing on the exit code."""
    gb, default = block_gb(inquiry.platform.site), default_block_gb()
    yield Item(
        "quota",
        "block storage and clusters",
        "not checked",
        f"Their names in the API are not known. The stack can take {gb:,} GB. The default is {default.verified:,}, "
        f"or {default.unverified} until the organization's identity is verified.",
        f"Look at {quota.CONSOLE}.",
    )
    message = "Their names in Scaleway's catalog are not known."
    yield Item("price", "disks, addresses and the control plane", "not checked", message, "Correct any under `prices`.")
    with suppress(ApiError, *_ODD_ANSWER):  # Reported by the registry's own check.
        if (registry := inquiry.settings.registry).enabled and not inquiry.registries():
            message = "No call tells whether another organization has taken the name."
            yield Item("registry", registry.name, "not checked", message, "If `up` finds it taken, change the name.")


def unanswered(inquiry: Inquiry) -> ApiError | None:
    """Why the stack's chances are unknown: nothing was answered, or a question that could fail it was not."""
    calls = inquiry.calls
    deciding = [error for error in calls.errors if error.is_transient and not _ONLY_WARNS.search(error.path)]
    return next(iter([*deciding, *inquiry.failures] if calls.successes else calls.errors), None)


def merged(items: Sequence[Item]) -> list[Item]:
    """For people: neighbours that say the same become one line."""
    groups = groupby(items, lambda item: replace(item, subject=""))
    return [replace(same, subject=listing((each.subject for each in group), most=99)) for same, group in groups]
