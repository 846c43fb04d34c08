"""What the simulated Scaleway account holds. Properties are spelt as the Pulumi provider spells its inputs."""

from datetime import UTC, datetime
from uuid import NAMESPACE_OID, uuid4, uuid5

from pydantic import BaseModel, Field

from foxcore.catalog.node_types import NodeType, canonical, catalog
from foxcore.objects.manifest import Json

PROJECT_ID = "00000000-0000-4000-8000-00000000cafe"
DEFAULT_REGION = "fr-par"
DEFAULT_ZONE = "fr-par-1"
"""Where Scaleway puts whatever names no zone."""


class RefusalError(Exception):
    """What Scaleway's API, or its provider, would refuse."""


class NotFoundError(RefusalError):
    pass


class SimulatedNode(BaseModel):
    id: str = Field(default_factory=lambda: str(uuid4()))


class Resource(BaseModel):
    type: str
    """Pulumi's type token."""
    id: str
    """As Pulumi imports it, such as `<region>/<uuid>`."""
    properties: Json
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    nodes: list[SimulatedNode] = []
    """A pool's nodes."""
    upgrades: int = 0
    """How often a pool's nodes have been drained for an upgrade."""
    csi_plugin_ready: bool = True
    """False stands for a pool on whose nodes the CSI plugin has not registered, so it has not labelled them."""

    @property
    def uuid(self) -> str:
        return uuid_of(self.id)

    @property
    def name(self) -> str:
        return str(self.properties.get("name", ""))

    def node_name(self, node: SimulatedNode) -> str:
        return f"sim-{self.name[:48].lower().replace('_', '-')}-{node.id[:6]}"


class Account(BaseModel):
    resources: list[Resource] = []
    node_types: dict[str, NodeType] = {}
    """Additions and corrections to the catalog, from the stack file."""
    lost_zones: list[str] = []
    security_groups: dict[str, str] = {}
    """Their names, by id."""
    newest_patch: int = 0
    """What a cluster at x.y runs."""

    def exact_version(self, cluster: Resource) -> str:
        version = str(cluster.properties["version"])
        return version if version.count(".") == 2 else f"{version}.{self.newest_patch}"

    def node_type(self, name: str) -> NodeType:
        if node_type := self.node_types.get(canonical(name)) or catalog().node_types.get(canonical(name)):
            return node_type
        raise RefusalError(f"there is no node type {name}")

    def is_lost(self, resource: Resource) -> bool:
        return resource.properties.get("zone") in self.lost_zones

    def all(self, type_token: str) -> list[Resource]:
        return [resource for resource in self.resources if resource.type == type_token]

    def get(self, type_token: str, resource_id: str) -> Resource:
        """The id may leave out its region or zone, but must not give a wrong one."""
        for resource in self.all(type_token):
            if resource_id in (resource.id, resource.uuid):
                return resource
        raise NotFoundError(f"no {type_token.rpartition(':')[2]} has the id {resource_id}")


def secret_key_of(api_key: Resource) -> str:
    return str(uuid5(NAMESPACE_OID, api_key.id))


def uuid_of(resource_id: str) -> str:
    return resource_id.rpartition("/")[2]
