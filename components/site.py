"""The small values that one concept is handed about the others, so that none imports another."""

from collections.abc import Mapping
from dataclasses import dataclass

from components.kube.origin import Origin
from components.placement.pool import Pool


@dataclass(frozen=True)
class Claim:
    name: str
    zone: str
    size: str
    disposable: bool


@dataclass(frozen=True)
class StoreKey:
    """Where a pod finds one MinIO key."""

    secret: str
    access_field: str = "access-key"
    secret_field: str = "secret-key"


@dataclass(frozen=True)
class ObjectStore:
    endpoint: str
    """host:port inside the cluster, plain HTTP."""
    image: str
    """Has a POSIX shell and `mc`."""
    workflows_key: StoreKey
    runners_key: StoreKey
    reader_key: StoreKey


@dataclass(frozen=True)
class Site:
    namespace: str
    pools: Mapping[str, Pool]
    claims: Mapping[str, Claim]
    store: ObjectStore
    workflow_account: str
    pull_secrets: tuple[str, ...]
    gpu_quota: Mapping[str, int]
    """Nodes that the account may run, by node type. A type that is not listed has no known limit."""
    stack_file: Origin
    """`stack_file.of("minio")` is the origin of an object that the `minio` setting asked for."""
