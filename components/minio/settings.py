"""MinIO, its buckets and its backup in the stack file."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from components.site import CACHE_BUCKET, LOG_BUCKET, Access
from foxcore.settings.base import (
    BucketRef,
    Bytes,
    Image,
    Model,
    ObjectName,
    PoolRef,
    Positive,
    Quantity,
    Schedule,
    Switchable,
    VolumeRef,
    matching,
    section,
)
from foxcore.settings.resource import Labels, Url, merged

MINIO_PASSWORD = "minioRootPassword"
SHORTEST_MINIO_PASSWORD = 8
DEFAULT_ROOT_USER = "foxhunt-minio"

UserName = Annotated[str, matching(r"\w[\w.@+-]{2,}", "a user name of three or more characters")]
BucketName = Annotated[
    str,
    matching(r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]", "a bucket name of 3 to 63 lower-case letters, digits, '-' or '.'"),
    matching(
        r"(?!minio$|(\d+\.){3}\d+$|.*(\.[.-]|-\.)).*",
        "a name that MinIO takes: it refuses 'minio', an IP address, and a dot beside a dot or a hyphen",
    ),
]

DEFAULT_IMAGE = (
    "docker.io/pgsty/silo:RELEASE.2026-11-12T00-00-00Z"
    "@sha256:c20d112390b9a9ce8c11b8af95ad35bcaa62f4759663c09c936cd8d2b511f329"
)
STANDARD_BUCKETS: dict[str, Any] = {
    LOG_BUCKET: {"engineers": "read"},
    CACHE_BUCKET: {"runners": "write"},
    "foxhunt-binaries": {},
    "foxhunt-models": {"engineers": "read"},
    "foxhunt-training-artifacts": {"engineers": "read"},
    "foxhunt-training-data": {"workflows": "read"},
    "foxhunt-training-results": {"engineers": "read"},
}


def scoped_user_name(role: str) -> str:
    return f"foxhunt-{role}"


class BucketSettings(Model):
    versioning: bool | None = None
    """True keeps old versions, which no scoped key can erase. False suspends that. Unset leaves the bucket as it is."""
    expire_after_days: Positive | None = None
    """Deletes objects this many days after they were written."""
    expire_versions_after_days: Positive | None = None
    """Deletes old versions this many days after they were replaced."""
    quota: Bytes | None = None
    """Refuses writes past this size, so that one bucket cannot fill the disk that all share. Not for `argo-logs`."""
    workflows: Access = "write"
    """What the workflows' key may do."""
    runners: Access = "none"
    """What the runners' key may do."""
    engineers: Literal["none", "read"] = "none"
    """What the key of `foxctl fetch` and `foxctl compare` may do."""


class BackupSettings(Model):
    endpoint: Url
    """The S3 service outside the cluster, such as https://s3.nl-ams.scw.cloud."""
    bucket: BucketName
    """An existing bucket there. Each of ours is copied to a folder in it, and nothing in it is ever deleted."""
    secret: ObjectName
    """A Secret with the `access-key` and `secret-key` for that bucket."""
    buckets: Annotated[list[BucketRef], Field(min_length=1)]
    """The buckets to copy."""
    schedule: Schedule = "0 2 * * *"
    """When to copy, in UTC."""


class MinioSettings(Switchable):
    pool: PoolRef = "platform"
    """Where MinIO and its Jobs run."""
    volume: VolumeRef = "minio-data-new"
    """The volume that holds the objects."""
    image: Image = DEFAULT_IMAGE
    """The server, with a shell and `mc`. MinIO's own images were withdrawn; Silo is a maintained fork. Mirror it."""
    root_user: UserName = DEFAULT_ROOT_USER
    """The administrator's name. A change restarts MinIO. The password is the secret minioRootPassword."""
    cpu: Quantity = "500m"
    """CPU requested for the server. It has no limit."""
    memory: Bytes = "4Gi"
    """Memory requested for the server, and its limit."""
    buckets: dict[BucketName, BucketSettings] = section()
    """More buckets, and changes to the seven standard ones. Removing an entry never deletes a bucket."""
    clients: list[Labels] = Field(default_factory=list)
    """Labels of other pods in the namespace that may connect, beside workflows, CI jobs and the stack's own."""
    network_policy: bool = True
    """Whether a NetworkPolicy keeps every other pod from connecting."""
    workflows_use_root_key: bool = False
    """Keeps root's key under `access-key` and `secret-key` in minio-credentials, for templates that rely on that."""
    adopted: bool = False
    """MinIO runs as it did before the stack: only its Deployment and Service are declared, as manifests/ has them."""
    backup: BackupSettings | None = None
    """A scheduled copy to a bucket outside the cluster, in clear. The top-level `backup` encrypts, and can restore."""

    @field_validator("buckets", mode="before")
    @classmethod
    def _with_standard_buckets(cls, buckets: Any) -> Any:
        if not isinstance(buckets, dict):
            return buckets
        return merged(STANDARD_BUCKETS, {name: {} if bucket is None else bucket for name, bucket in buckets.items()})

    @field_validator("root_user")
    @classmethod
    def _is_no_scoped_user(cls, name: str) -> str:
        if name in map(scoped_user_name, ("workflows", "runners", "engineers", "backup-reader", "backup-writer")):
            raise ValueError(f"{name} is one of the scoped users. The administrator needs a name of its own.")
        return name
