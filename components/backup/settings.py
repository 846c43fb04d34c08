"""The encrypted backup in the stack file."""

from typing import Annotated

from pydantic import Field

from foxcore.settings.base import Count, Image, Model, ObjectName, PoolRef, Positive, Schedule, Switchable, matching
from foxcore.settings.resource import UUID, Day, Protected, Uuid

BACKUP_PASSWORD = "backupPassword"
ACCESS_KEY, SECRET_KEY = "backupAccessKey", "backupSecretKey"
"""Keys of the stack file if it names an endpoint. Otherwise the component supplies them, from the key that it makes."""
SHORTEST_PASSWORD = 12

RESTIC_IMAGE = "docker.io/restic/restic:0.19.1@sha256:136600b6ff6843d61d355f7f71f460a166429f35de6fd11b568fece3c9a4d510"
RCLONE_IMAGE = "docker.io/rclone/rclone:1.75.2@sha256:2687085f718d3c628f7fdfb77c52a1d344332aed543110bb88088f2c70d43eb5"

_BUCKET = r"[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]"
Endpoint = Annotated[str, matching(r"https?://[\w.-]+(:\d{1,5})?", "an address with no path: https://s3.example.org")]
Principal = Annotated[
    str, matching(rf"(user|application)_id:{UUID}", "of the form user_id:UUID or application_id:UUID")
]


class KeepSettings(Model):
    daily: Positive = 7
    """How many days keep their last snapshot."""
    weekly: Count = 4
    """How many weeks do."""
    monthly: Count = 6
    """How many months do."""


class OffSiteBackupSettings(Switchable, Protected):
    enabled: bool = False
    """Whether buckets and claims get an encrypted copy outside the cluster. It needs the secret backupPassword."""
    schedule: Schedule = "0 1 * * *"
    """When to back up, in UTC."""
    drill_schedule: Schedule = "0 13 * * 0"
    """When to read the backup back, restore it and thin it, in UTC."""
    deadline_hours: Positive = 12
    """How long a Job may take, with the wait for its claim."""
    keep: KeepSettings = KeepSettings()
    """Which snapshots outlast the drill, beside all of the last two days."""
    exclude: list[ObjectName] = Field(default_factory=list)
    """Buckets and claims to leave out. Caches are left out already."""
    pool: PoolRef = "platform"
    """Where the Jobs run, except that of a claim in another zone, or of one that a service holds."""
    bucket: Annotated[str, matching(_BUCKET, "a bucket name of 3 to 63 lower-case letters, digits, '-' or '.'")] = (
        "foxhunt-backup"
    )
    """The bucket that holds the repository. One that the stack makes needs a name that nobody at Scaleway has."""
    folder: Annotated[str, matching(r"\w[\w.-]*(/\w[\w.-]*)*", "a path such as restic or backups/prod")] = "restic"
    """The repository's place in the bucket. Another folder starts another repository."""
    region: Annotated[str, matching(r"[a-z0-9-]+", "a region such as nl-ams")] | None = None
    """The bucket's region. The stack's own is in nl-ams, or in fr-par if the cluster is in nl-ams."""
    endpoint: Endpoint | None = None
    """An S3 service that has the bucket already. It needs the secrets backupAccessKey and backupSecretKey."""
    keep_versions_days: Positive = 30
    """How long the stack's own bucket keeps what was deleted or overwritten in it."""
    admins: list[Principal] = Field(default_factory=list)
    """Who may use the stack's own bucket beside the Jobs. Name all who deploy. By default it is whoever did last."""
    project_id: Uuid | None = None
    """The Scaleway project of the stack's own bucket, in place of a new one. The Jobs' key reaches all its buckets."""
    import_id: Annotated[str, matching(rf"[a-z]+-[a-z]+/{_BUCKET}", "an id of the form REGION/BUCKET")] | None = None
    """REGION/BUCKET, to take the stack's own bucket back after the state was lost. It needs projectId."""
    key_expires: Day | None = None
    """When the key to that bucket expires, if the organization caps the life of keys. Another day makes another."""
    restic_image: Image = RESTIC_IMAGE
    """Has restic 0.17 or later, a POSIX shell and jq."""
    rclone_image: Image = RCLONE_IMAGE
    """Has a shell and a static rclone, which is copied into the other container."""
