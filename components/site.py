"""The small values that one concept is handed about the others, so that none imports another."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from foxcore.design import Claim
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Json, Manifest
from foxcore.placement.pool import Pool
from foxcore.project import NAMESPACE, Project
from foxcore.settings.mistakes import Mistake

CI_JOB_LABELS = {"app.kubernetes.io/part-of": "foxhunt-ci"}
SECRETS_PATH = "/secrets"
"""Where a step or a CI job finds each Secret that it takes by name."""
PROMETHEUS_LABELS = {"app.kubernetes.io/name": "prometheus"}
LOG_BUCKET = "argo-logs"
CACHE_BUCKET = "foxhunt-sccache"
CONTENT_LABEL = "foxhunt.io/content"
"""On a claim: `data`, or `cache` for a volume that may be thrown away."""
Access = Literal["none", "read", "write"]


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
    namespace: str = NAMESPACE
    """Where its Secrets are, and so where its clients must be."""
    buckets: tuple[str, ...] = ()
    access: Mapping[str, Mapping[str, Access]] = field(default_factory=dict)
    """For each bucket, what the keys of `workflows`, `runners` and `engineers` may do, as far as that is known."""
    claim: str = ""
    """The volume that holds the objects, if the stack runs MinIO."""
    mirrored: tuple[str, ...] = ()
    """The buckets that MinIO's own Job copies out of the cluster."""
    backup_keys: Mapping[Access, StoreKey] = field(default_factory=dict)
    """A key that reads every bucket and one that writes them. They exist only while the backup is on."""

    @property
    def url(self) -> str:
        return f"http://{self.endpoint}"

    def denials(self, role: str, needs: Mapping[str, tuple[Access, str]]) -> Iterator[Mistake]:
        """`needs` gives, by bucket, the access that the role's key must have and what for."""
        for bucket, (needed, purpose) in needs.items():
            if (given := self.access.get(bucket, {}).get(role, "write")) not in (needed, "write"):
                problem = f"{role.title()} need {needed!r} on this bucket for {purpose}, and {given!r} would deny them."
                yield Mistake(("minio", "buckets", bucket, role), problem)


NO_STORE = ObjectStore("", "", StoreKey(""), StoreKey(""), StoreKey(""))
"""For a site whose components reach no bucket."""


@dataclass(frozen=True)
class WorkflowEngine:
    """What a workflow needs to know of the Argo that runs it."""

    store: ObjectStore
    account: str
    keep_workflows_days: int
    pull_secrets: tuple[str, ...]


@dataclass(frozen=True)
class ScheduledCopy:
    """CronJobs that must succeed on a schedule."""

    cron_jobs: str
    """A regular expression for their names."""
    schedule: str
    hours: int
    """How long one run may take."""
    is_drill: bool = False


@dataclass(frozen=True)
class Watched:
    """What the alerts watch, and where Prometheus finds them."""

    namespace: str
    """Prometheus's, and so the ConfigMap's."""
    config_map: str
    training_port: int | None
    runners: tuple[str, ...]
    """The Deployment of each one's manager."""
    copies: tuple[ScheduledCopy, ...]
    has_argo: bool
    has_receiver: bool
    """Whether the Alertmanager that the stack installs was told where to send."""
    node_idle_seconds: int
    """How long the autoscaler keeps a node that nothing needs."""
    rules_file: str = "alerts.yml"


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
    monitoring: Watched | None = None
    """None while it is off."""
    storage_classes: Mapping[str, str] = field(default_factory=dict)
    """The stack's own, by the zone of each pool."""
    zone: str = ""
    """The zone of whatever names none."""
    kubernetes_version: str = ""
    other_namespaces: Mapping[str, Origin] = field(default_factory=dict)
    """Those that concepts put their objects in and that nobody else creates, each with the setting that names it."""
    recipes: Collection[str] = ()
    """Those that `charts` installs."""
    project: Project | None = None
    """Where the stack's files are, if it was read from any."""
    secret_keys: Collection[str] = ()
    """The secrets that the stack holds. Their values are never needed."""
    team: Sequence[Manifest] = ()
    """The objects of manifests/, as they were written."""
    installed: Sequence[Manifest] = ()
    """The objects of the charts and the published manifests."""

    @classmethod
    def around(
        cls,
        namespace: str,
        origin: Origin,
        pools: Iterable[Pool],
        claims: Iterable[Claim] = (),
        store: ObjectStore = NO_STORE,
        **others: Any,
    ) -> Self:
        """The site of one component that is built from its arguments, with no stack file."""
        defaults: Json = {
            "workflow_account": "",
            "keep_workflows_days": 7,
            "pull_secrets": (),
            "gpu_quota": {},
            "prometheus": pods_in(namespace, PROMETHEUS_LABELS),
        }
        pools_by_name, claims_by_name = {pool.name: pool for pool in pools}, {claim.name: claim for claim in claims}
        return cls(namespace, pools_by_name, claims_by_name, store, stack_file=origin, **defaults | others)

    @property
    def image_pull_secrets(self) -> list[Json]:
        return [{"name": name} for name in self.pull_secrets]

    def mistakes(self) -> Iterator[Mistake]:
        """What components can be given that a stack file cannot say."""
        if not re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", self.namespace):
            yield Mistake(
                ("namespace",), f"{self.namespace!r} is not a name of lower-case letters, digits and hyphens."
            )
        for claim in self.claims.values():
            if claim.namespace != self.namespace:
                problem = f"The claim is in {claim.namespace}, and no pod in {self.namespace} can mount it."
                yield Mistake(("volumes", claim.name), problem)

    def usable_nodes(self, pool: Pool) -> int:
        """The pool's maximum, or the account's quota if that is lower."""
        return min(pool.max_nodes, self.gpu_quota.get(pool.node_type.name, pool.max_nodes))


def pods_in(namespace: str, labels: Mapping[str, str]) -> Json:
    """As a peer in a NetworkPolicy."""
    return {
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        "podSelector": {"matchLabels": labels},
    }


def scraped_at(port: int, path: str = "/metrics") -> dict[str, str]:
    """The annotations by which Prometheus finds a pod."""
    return {"prometheus.io/scrape": "true", "prometheus.io/port": str(port), "prometheus.io/path": path}
