"""What a cluster holds, each kind read once and only when it is first asked for."""

from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

from lightkube import ApiError

from foxcore.objects.manifest import Json
from foxctl.live.connection import Connection, is_forbidden
from foxctl.live.objects import Live, LiveNode, Pod, Volume, Workload

_PAGE = "500"
L = TypeVar("L", bound=Live)


class Inventory:
    """Reads only. With `tolerant`, a kind that may not be listed reads as empty; otherwise the refusal is raised."""

    def __init__(self, connection: Connection, namespace: str | None = None, *, tolerant: bool = False) -> None:
        self._connection = connection
        self._namespace = namespace
        self._tolerant = tolerant
        self._resources: dict[str, list[Json]] = {}

    @cached_property
    def nodes(self) -> list[LiveNode]:
        return self.all(LiveNode, "v1", "nodes")

    @cached_property
    def pods(self) -> list[Pod]:
        return self.all(Pod, "v1", "pods", self._namespace)

    @cached_property
    def claims(self) -> dict[str, Live]:
        return {each.key: each for each in self.all(Live, "v1", "persistentvolumeclaims", self._namespace)}

    @cached_property
    def volumes(self) -> dict[str, Volume]:
        return {each.name: each for each in self.all(Volume, "v1", "persistentvolumes")}

    @cached_property
    def classes(self) -> dict[str, Live]:
        return {each.name: each for each in self.all(Live, "storage.k8s.io/v1", "storageclasses")}

    @cached_property
    def workloads(self) -> list[Workload]:
        kinds = [("apps/v1", "deployments"), ("apps/v1", "statefulsets"), ("batch/v1", "cronjobs")]
        return [each for kind in kinds for each in self.all(Workload, *kind, self._namespace)]

    @cached_property
    def budgets(self) -> list[Live]:
        return self.all(Live, "policy/v1", "poddisruptionbudgets", self._namespace)

    def volume_of(self, claim: str) -> Volume | None:
        """The volume that the claim with this key is bound to."""
        found = self.claims.get(claim)
        return self.volumes.get(found.spec.get("volumeName", "")) if found else None

    def users_of(self, claim: str) -> list[Pod]:
        return [pod for pod in self.pods if claim in pod.claims]

    def nodes_of(self, pool: str) -> list[LiveNode]:
        return [node for node in self.nodes if node.pool == pool]

    def pods_on(self, *nodes: LiveNode) -> list[Pod]:
        names = {node.name for node in nodes}
        return [pod for pod in self.pods if pod.node in names and not pod.is_finished]

    def warnings_about(self, subject: Live) -> list[Json]:
        return self.events_about(subject, "type=Warning")

    def events_about(self, subject: Live, *selectors: str) -> list[Json]:
        """The oldest first."""
        about = ",".join([f"involvedObject.uid={subject.metadata['uid']}", *selectors])
        events = [each.body for each in self.all(Live, "v1", "events", subject.namespace, fieldSelector=about)]
        return sorted(events, key=lambda event: event.get("lastTimestamp") or event.get("eventTime") or "")

    def find(self, api_version: str, kind: str, name: str, namespace: str | None = None) -> Live | None:
        """One object of any kind; None also if the cluster does not know the kind."""
        if api_version not in self._resources:
            self._resources[api_version] = (self._connection.find(_path(api_version)) or {}).get("resources", [])
        for resource in self._resources[api_version]:
            if resource["kind"] == kind and "/" not in resource["name"]:
                body = self._connection.find(f"{_path(api_version, namespace)}/{resource['name']}/{name}")
                return Live(body) if body else None
        return None

    def all(self, cls: type[L], api_version: str, plural: str, namespace: str | None = None, **query: str) -> list[L]:
        try:
            return [cls(body) for body in self._pages(collection_path(api_version, plural, namespace), query)]
        except ApiError as error:
            if self._tolerant and is_forbidden(error):
                return []
            raise

    def _pages(self, path: str, query: dict[str, str]) -> Iterator[Json]:
        while page := self._connection.find(path, limit=_PAGE, **query):
            # The items of a list do not say what they are.
            identity = {"apiVersion": page["apiVersion"], "kind": page["kind"].removesuffix("List")}
            yield from (identity | item for item in page.get("items") or [])
            if not (token := page["metadata"].get("continue")):
                return
            query = query | {"continue": token}


def collection_path(api_version: str, plural: str, namespace: str | None = None) -> str:
    return f"{_path(api_version, namespace)}/{plural}"


def _path(api_version: str, namespace: str | None = None) -> str:
    group = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
    return f"{group}/namespaces/{namespace}" if namespace else group
