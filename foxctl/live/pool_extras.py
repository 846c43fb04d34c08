"""What a live pool has that the stack has no setting for, and that a replacement therefore loses."""

# mypy: disable-error-code="import-untyped"

from collections.abc import Iterator
from typing import Any

from scaleway.k8s.v1 import K8SV1API

from foxctl.live.account import OWN_NETWORK
from foxctl.live.scaleway_calls import ApiError, Calls

_DEFAULT_GROUP = "Kapsule default security group"
_DEFAULT_POLICY = (1, 0)
"""The most nodes that are unavailable, and that are added, during an upgrade."""


def extras_of(calls: Calls, pool: Any, cluster_network: str | None) -> Iterator[str]:
    """In words. What the key may not read is named as possible."""
    if pool.private_network_id and pool.private_network_id != cluster_network:
        yield OWN_NETWORK
    if pool.placement_group_id:
        yield "a placement group"
    if pool.startup_taints:
        yield "startup taints"
    if (policy := pool.upgrade_policy) and (policy.max_unavailable, policy.max_surge or 0) != _DEFAULT_POLICY:
        yield "an upgrade policy"
    if pool.security_group_id:
        yield from _security_group(calls, pool)
    try:
        if calls.api(K8SV1API).list_user_data(region=pool.region, pool_id=pool.id).user_data:
            yield "user data"
    except ApiError:
        yield "perhaps user data"


def _security_group(calls: Calls, pool: Any) -> Iterator[str]:
    """Every pool has one, and only its name tells whether a new pool would get the same."""
    from scaleway.instance.v1 import InstanceV1API

    try:
        found = calls.api(InstanceV1API).get_security_group(zone=pool.zone, security_group_id=pool.security_group_id)
    except ApiError:
        yield "perhaps a security group of its own"
    else:
        if found.security_group.name != _DEFAULT_GROUP:
            yield f"the security group {found.security_group.name}"
