"""The key: whether Scaleway accepts it, what it can read, and what its policies let it change."""

# mypy: disable-error-code="import-untyped"

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from http import HTTPStatus
from typing import Any

from scaleway.block.v1 import BlockV1API
from scaleway.iam.v1alpha1 import IamV1Alpha1API
from scaleway.vpc.v2 import VpcV2API

from foxcore.rules.finding import listing
from foxctl.live.scaleway_calls import ApiError
from foxctl.preflight.inquiry import PAGE, Inquiry, Outcome

NEAR_EXPIRY = timedelta(days=30)


def reads(inquiry: Inquiry) -> Iterator[tuple[str, Callable[[], Iterator[Outcome]]]]:
    """For each product, a check of whether the key can read it."""
    vpc, block, zone = inquiry.calls.api(VpcV2API), inquiry.calls.api(BlockV1API), inquiry.settings.zone

    def first_page(fetch: Callable[..., Any], **where: object) -> Callable[[], Any]:
        return lambda: fetch(project_id=inquiry.project(), page_size=1, **where)

    networks = first_page(vpc.list_private_networks, region=inquiry.region)
    yield "Kubernetes", partial(_can_read, inquiry.namesakes, needs="KubernetesFullAccess")
    yield "Private Networks", partial(_can_read, networks, needs="PrivateNetworksFullAccess")
    yield "VPC", partial(_can_read, first_page(vpc.list_vp_cs, region=inquiry.region))
    yield "Block Storage", partial(_can_read, first_page(block.list_volumes, zone=zone, include_deleted=False))
    if inquiry.settings.registry.enabled:
        yield "Container Registry", partial(_can_read, inquiry.registries, needs="ContainerRegistryFullAccess")


def _can_read(read: Callable[[], object], needs: str = "") -> Iterator[Outcome]:
    """`needs` is the permission set without which `up` is certain to fail."""
    try:
        read()
    except ApiError as error:
        if error.status == HTTPStatus.UNAUTHORIZED:
            yield Outcome("fail", error.problem, error.fix)
        elif error.status == HTTPStatus.FORBIDDEN:
            yield Outcome("fail" if needs else "warn", error.problem, f"Give the key {needs}." if needs else error.fix)
        else:
            raise
    else:
        yield Outcome("pass", "The key can read this.")


def expiry(inquiry: Inquiry) -> Iterator[Outcome]:
    if not (end := inquiry.key().expires_at):
        yield Outcome("pass", "The key does not expire.")
    elif end - datetime.now(UTC) < NEAR_EXPIRY:
        yield Outcome("warn", f"The key expires on {end:%Y-%m-%d}.", "Make a new one, for the pipeline too.")
    else:
        yield Outcome("pass", f"The key lasts until {end:%Y-%m-%d}.")


def rights(inquiry: Inquiry) -> Iterator[Outcome]:
    """Never a failure: no call gives a key's effective rights, and an organization's owner needs no policy."""
    rules, needs = _rules(inquiry), dict(_needs(inquiry))
    if not (lacking := [words for words, need in needs.items() if not any(map(need, rules))]):
        yield Outcome("pass", f"The key's policies cover {listing(needs, most=9)}.")
    elif inquiry.key().user_id and not rules:
        yield Outcome(
            "not checked", "The key's user has no policy, which only the organization's owner can go without."
        )
    else:
        fix = "Add that to a policy of the key's application or user."
        yield Outcome("warn", f"No policy gives the key {listing(lacking, 'or', most=9)}, which `up` can need.", fix)


def _needs(inquiry: Inquiry) -> Iterator[tuple[str, Callable[[Any], bool]]]:
    """In words, each with the test of a rule that meets it."""
    registry, backup = inquiry.settings.registry, inquiry.settings.backup
    makes_a_bucket = backup.enabled and not backup.endpoint
    for product in ("Kubernetes", "PrivateNetworks", "VPC", *(["ContainerRegistry"] if registry.enabled else [])):
        yield f"{product}FullAccess", partial(_opens, product, inquiry.project())
    if makes_a_bucket:  # No rule can name a project that the stack has yet to make.
        where = f"the project {backup.project_id}" if backup.project_id else "every project"
        yield f"ObjectStorageFullAccess in {where}", partial(_opens, "ObjectStorage", backup.project_id)
    if registry.enabled or makes_a_bucket:
        yield "IAMManager", lambda rule: "IAMManager" in rule.permission_set_names


def _opens(product: str, project: str | None, rule: Any) -> bool:
    is_named = bool({f"{product}FullAccess", "AllProductsFullAccess"} & {*rule.permission_set_names})
    return is_named and (not rule.project_ids or project in rule.project_ids)


def _rules(inquiry: Inquiry) -> list[Any]:
    key, iam = inquiry.key(), inquiry.calls.api(IamV1Alpha1API)
    everything = {"organization_id": inquiry.organization(), "page_size": PAGE}
    groups = [
        group.id
        for group in iam.list_groups_all(**everything)
        if (group.all_users if key.user_id else group.all_applications)
        or (key.user_id or key.application_id) in (*group.user_ids, *group.application_ids)
    ]
    holders = {key.user_id or key.application_id, *groups}
    policies = [
        policy
        for policy in iam.list_policies_all(**everything)
        if (policy.user_id or policy.application_id or policy.group_id) in holders
    ]
    rules = [rule for policy in policies for rule in iam.list_rules_all(policy_id=policy.id, page_size=PAGE)]
    return [rule for rule in rules if rule.permission_set_names]
