"""The small values that one concept is handed about the others, so that none imports another."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from components.kube.manifest import Json
from components.kube.origin import Origin
from components.placement.pool import Pool

NAMESPACE = "foxhunt"
CI_JOB_LABELS = {"app.kubernetes.io/part-of": "foxhunt-ci"}


@dataclass(frozen=True)
class Claim:
    name: str
    zone: str
    size: str
    disposable: bool
    takes_one_pod: bool


@dataclass(frozen=True)
class StoreKey:
    """Where a pod finds one MinIO key."""

    secret: str
    access_field: str = "access-key"
    secret_field: str = "secret-key"

    @property
    def access_key_ref(self) -> dict[str, str]:
        return {"name": self.secret, "key": self.access_field}

    @property
    def secret_key_ref(self) -> dict[str, str]:
        return {"name": self.secret, "key": self.secret_field}


@dataclass(frozen=True)
class ObjectStore:
    endpoint: str
    """host:port inside the cluster, plain HTTP."""
    image: str
    """Has a POSIX shell and `mc`."""
    workflows_key: StoreKey
    runners_key: StoreKey
    reader_key: StoreKey
    restart_on: Json = field(default_factory=dict)
    """Annotations that change with the keys, for a long-lived pod that reads one at start."""


@dataclass(frozen=True)
class Site:
    namespace: str
    pools: Mapping[str, Pool]
    claims: Mapping[str, Claim]
    store: ObjectStore
    workflow_account: str
    keep_workflows_days: int
    pull_secrets: tuple[str, ...]
    gpu_quota: Mapping[str, int]
    """Nodes that the account may run, by node type. A type that is not listed has no known limit."""
    stack_file: Origin
    """`stack_file.of("minio")` is the origin of an object that the `minio` setting asked for."""
    registry: str = ""
    """HOST/NAMESPACE of the Scaleway registry that holds the stack's own images."""
    prometheus: Json = field(default_factory=dict)
    """The team's Prometheus, as a peer in a NetworkPolicy."""

    @property
    def image_pull_secrets(self) -> list[Json]:
        return [{"name": name} for name in self.pull_secrets]

    def usable_nodes(self, pool: Pool) -> int:
        """The pool's maximum, or the account's quota if that is lower."""
        return min(pool.max_nodes, self.gpu_quota.get(pool.node_type.name, pool.max_nodes))
