"""MinIO's users: who may reach which bucket, and the Secrets that hold their keys.

Scoped keys are derived from the root password, so the stack has one secret to set and one to rotate.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from components.minio.settings import MINIO_PASSWORD, BucketSettings, MinioSettings, scoped_user_name
from components.site import Access, ObjectStore, StoreKey
from foxcore.objects.manifest import Json, SecretRef

ROOT_KEY = StoreKey("minio-credentials", "root-user", "root-password")
PASSWORD_FINGERPRINT = {"foxhunt.io/password-fingerprint": SecretRef(MINIO_PASSWORD, "fingerprint")}
"""A pod annotation that changes with the password, and so with every key."""

_READ = (["s3:GetBucketLocation", "s3:ListBucket"], ["s3:GetObject"])
_WRITE = (
    [*_READ[0], "s3:ListBucketMultipartUploads"],
    [*_READ[1], "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts"],
)


@dataclass(frozen=True)
class User:
    role: str
    """The key of a bucket's settings that says what this user may do there."""
    key: StoreKey
    everywhere: Access | None = None
    """What it may do in every bucket, in place of that."""

    @property
    def name(self) -> str:
        return scoped_user_name(self.role)

    @property
    def secret_data(self) -> Json:
        return {self.key.access_field: self.name, self.key.secret_field: SecretRef(MINIO_PASSWORD, self.name)}

    def policy(self, buckets: Mapping[str, BucketSettings]) -> Json:
        # Without this denial, the right to delete an object erases its old versions too.
        statements = [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}]
        for access, (on_bucket, on_objects) in {"read": _READ, "write": _WRITE}.items():
            if arns := [f"arn:aws:s3:::{name}" for name in sorted(buckets) if self._may(buckets[name]) == access]:
                statements.append({"Effect": "Allow", "Action": on_bucket, "Resource": arns})
                statements.append({"Effect": "Allow", "Action": on_objects, "Resource": [f"{arn}/*" for arn in arns]})
        return {"Version": "2012-10-17", "Statement": statements}

    def _may(self, bucket: BucketSettings) -> Access:
        return self.everywhere or getattr(bucket, self.role)


WORKFLOWS = User("workflows", StoreKey(ROOT_KEY.secret))
RUNNERS = User("runners", StoreKey("minio-runners", "accesskey", "secretkey"))  # The runner chart's spelling.
ENGINEERS = User("engineers", StoreKey("minio-reader"))
USERS = (WORKFLOWS, RUNNERS, ENGINEERS)
BACKUP_USERS: dict[Access, User] = {
    "read": User("backup-reader", StoreKey("minio-backup-reader"), "read"),
    "write": User("backup-writer", StoreKey("minio-backup-writer"), "write"),
}


def scoped_users(settings: MinioSettings) -> list[User]:
    return [user for user in USERS if user is not WORKFLOWS or not settings.workflows_use_root_key]


def backup_users(store: ObjectStore) -> list[User]:
    return [BACKUP_USERS[access] for access in store.backup_keys]
