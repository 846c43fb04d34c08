"""The questions that preflight puts to Scaleway, each asked once. Nothing here writes."""

# mypy: disable-error-code="import-untyped"

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar, cast

from scaleway import Client
from scaleway.iam.v1alpha1 import IamV1Alpha1API
from scaleway.instance.v1 import InstanceV1API
from scaleway.k8s.v1 import K8SV1API
from scaleway.product_catalog.v2alpha1 import ProductCatalogV2Alpha1PublicCatalogAPI
from scaleway.registry.v1 import RegistryV1API

from components.platform import Platform
from foxcore.catalog.node_types import canonical
from foxcore.placement.pool import Pool
from foxctl.checklist import Verdict
from foxctl.live.scaleway import DEADLINE_SECONDS
from foxctl.live.scaleway_calls import ApiError, Calls, by_server_type

PAGE = 100
Method = TypeVar("Method", bound=Callable[..., Any])


class Outcome(NamedTuple):
    verdict: Verdict
    message: str
    fix: str = ""


class NotAskedError(ApiError):
    """The settings do not say enough to put the question."""


def _once(method: Method) -> Method:
    """Remembers a refusal too, so that it is not waited for again."""

    @wraps(method)
    def remembered(self: "Inquiry", *arguments: str) -> Any:
        if (key := (method.__name__, *arguments)) not in self._answers:
            try:
                self._answers[key] = method(self, *arguments)
            except ApiError as error:
                self._answers[key] = error
        if isinstance(self._answers[key], ApiError):
            raise self._answers[key]
        return self._answers[key]

    return cast(Method, remembered)


class Inquiry:
    def __init__(self, platform: Platform, client: Client) -> None:
        self.platform, self.settings, self.region = platform, platform.settings, platform.cluster.region
        self.failures: list[ApiError] = []
        """What kept a decisive check from its verdict, other than the key's rights and the settings."""
        self._answers: dict[tuple[str, ...], Any] = {}
        self._defaults = client
        # The SDK would narrow each list to the default project, and quota is shared by the whole organization.
        self.calls = Calls(replace(client, default_project_id=None, default_organization_id=None), DEADLINE_SECONDS)

    @_once
    def key(self) -> Any:
        return self.calls.api(IamV1Alpha1API).get_api_key(access_key=self.calls.client.access_key)

    def project(self) -> str | None:
        if named := self.settings.project_id or self._defaults.default_project_id:
            return str(named)
        with suppress(ApiError):
            return cast(str | None, self.key().default_project_id)
        return None

    def organization(self) -> str:
        if not self._defaults.default_organization_id:
            raise NotAskedError("The organization is not known.", "Set SCW_DEFAULT_ORGANIZATION_ID.")
        return str(self._defaults.default_organization_id)

    @_once
    def namesakes(self) -> list[Any]:
        """The project's clusters with the stack's name. The API's filter also finds longer names."""
        name, listing = self.settings.cluster.name, self.calls.api(K8SV1API).list_clusters_all
        found = listing(region=self.region, project_id=self.project(), name=name, page_size=PAGE)
        return [each for each in found if each.name == name and str(each.status) != "deleted"]

    @_once
    def cluster(self) -> Any:
        """The stack's own, by its importId or else by its name. None if there is none."""
        if adopted := self.settings.cluster.import_id:
            try:
                return self.calls.api(K8SV1API).get_cluster(region=self.region, cluster_id=adopted.partition("/")[2])
            except ApiError as error:
                if error.status != HTTPStatus.NOT_FOUND:
                    raise
                return None
        if len(found := self.namesakes()) > 1:
            problem = f"{len(found)} clusters are named {found[0].name}, so the stack's own is not known."
            raise NotAskedError(problem, "Rename the others, or set projectId.")
        return next(iter(found), None)

    def known_cluster(self) -> Any:
        """A cluster that cannot be read, however long one waits, is judged by what a new one needs."""
        try:
            return self.cluster()
        except ApiError as error:
            if error.is_transient:
                raise
            return None

    @_once
    def pools(self) -> list[Any]:
        return self._of_cluster(self.calls.api(K8SV1API).list_pools_all)

    @_once
    def nodes(self) -> list[Any]:
        return self._of_cluster(self.calls.api(K8SV1API).list_nodes_all)

    def _of_cluster(self, listing: Callable[..., list[Any]]) -> list[Any]:
        cluster = self.cluster()
        return listing(region=self.region, cluster_id=cluster.id, page_size=PAGE) if cluster else []

    def is_new(self, pool: Pool) -> bool:
        """Another type or zone makes a new pool of it."""
        existing = self.pools() if self.known_cluster() else []
        return (pool.name, pool.node_type.name, pool.zone) not in {
            (each.name, canonical(each.node_type), each.zone) for each in existing
        }

    @_once
    def node_types(self, zone: str) -> dict[str, Any]:
        return _by_type(self.calls.api(InstanceV1API).list_servers_types, zone)

    @_once
    def stock(self, zone: str) -> dict[str, str]:
        listed = _by_type(self.calls.api(InstanceV1API).get_server_types_availability, zone)
        return {name: str(each.availability) for name, each in listed.items()}

    @_once
    def servers(self, zone: str) -> dict[str, int]:
        """By type, in every project that the key can read."""
        answer = self.calls.api(InstanceV1API).get_dashboard(zone=zone, organization=self.organization())
        return {canonical(name): count for name, count in answer.dashboard.servers_by_types.items()}

    @_once
    def quota(self) -> list[Any]:
        listing = self.calls.api(IamV1Alpha1API).list_quota_all
        return list(listing(organization_id=self.organization(), page_size=PAGE))

    def products(self, node_type: str, zone: str) -> list[Any]:
        listing = self.calls.api(ProductCatalogV2Alpha1PublicCatalogAPI).list_public_catalog_products_all
        return list(listing(product_types=["instance"], api_ids=[node_type], zone=zone, page_size=PAGE))

    @_once
    def versions(self) -> list[Any]:
        if not (found := self.calls.api(K8SV1API).list_versions(region=self.region).versions):
            raise ApiError(f"Scaleway lists no Kubernetes version in {self.region}.")
        return list(found)

    def control_planes(self) -> list[Any]:
        if not (found := self.calls.api(K8SV1API).list_cluster_types_all(region=self.region, page_size=PAGE)):
            raise ApiError(f"Scaleway lists no control plane in {self.region}.")
        return list(found)

    @_once
    def registries(self) -> list[Any]:
        name, listing = self.settings.registry.name, self.calls.api(RegistryV1API).list_namespaces_all
        found = listing(region=self.region, project_id=self.project(), name=name, page_size=PAGE)
        return [each for each in found if each.name == name]


def _by_type(fetch: Callable[..., Any], zone: str) -> dict[str, Any]:
    if not (found := by_server_type(fetch, zone)):
        raise ApiError(f"Scaleway lists no node type at all in {zone}.")
    return found
