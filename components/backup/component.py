"""Declares the backup's Jobs and, unless the stack names an endpoint, a bucket and a key for them."""

import json
from collections.abc import Sequence

import pulumi
import pulumiverse_scaleway as scaleway
from pulumiverse_scaleway import account, iam
from pulumiverse_scaleway import object as storage

from components.backup.settings import ACCESS_KEY, BACKUP_PASSWORD, SECRET_KEY
from components.backup.spec import BackupPart
from components.declare import Secrets, component_token, declare_bundle
from foxcore.objects.manifest import SecretRef

_PERMISSIONS = ("BucketsRead", "ObjectsRead", "ObjectsWrite", "ObjectsDelete")
# Without s3:DeleteObjectVersion, s3:PutBucketVersioning and the like: whatever a policy omits is denied.
_JOBS_MAY = (
    *("s3:GetBucketLocation", "s3:ListBucket", "s3:ListBucketVersions", "s3:ListBucketMultipartUploads"),
    *("s3:GetObject", "s3:GetObjectVersion", "s3:PutObject", "s3:DeleteObject"),
    *("s3:AbortMultipartUpload", "s3:ListMultipartUploadParts"),
)


class Backup(pulumi.ComponentResource):
    def __init__(
        self, name: str, part: BackupPart, secrets: Secrets, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(component_token(part.type), name, None, opts)
        if not part.settings.endpoint:
            key = self._bucket_and_key(part)
            password = secrets.resolve(SecretRef(BACKUP_PASSWORD))
            secrets = Secrets({BACKUP_PASSWORD: password, ACCESS_KEY: key.access_key, SECRET_KEY: key.secret_key})
        declare_bundle(part, secrets, parent=self)
        self.register_outputs(part.outputs)

    def _bucket_and_key(self, part: BackupPart) -> iam.ApiKey:
        settings, region = part.settings, part.destination.region
        child = pulumi.ResourceOptions(parent=self)
        kept = pulumi.ResourceOptions(parent=self, protect=settings.protect, retain_on_delete=True)
        # A permission covers a whole project, and the cluster's may hold Pulumi's state.
        project = settings.project_id or account.Project("backup", name=settings.bucket, opts=kept).id
        old_versions = storage.BucketLifecycleRuleArgs(
            id="expire-old-versions",
            enabled=True,
            abort_incomplete_multipart_upload_days=7,
            noncurrent_version_expiration=storage.BucketLifecycleRuleNoncurrentVersionExpirationArgs(
                noncurrent_days=settings.keep_versions_days
            ),
        )
        import_id = settings.import_id and f"{settings.import_id}@{settings.project_id}"
        bucket = storage.Bucket(
            "backup",
            name=settings.bucket,
            region=region,
            project_id=project,
            versioning={"enabled": True},
            lifecycle_rules=[old_versions],
            opts=kept.merge(pulumi.ResourceOptions(import_=import_id)),
        )

        jobs = iam.Application("backup", description=f"The backup Jobs that write to {settings.bucket}", opts=child)
        rule = iam.PolicyRuleArgs(
            permission_set_names=[f"ObjectStorage{name}" for name in _PERMISSIONS], project_ids=[project]
        )
        permissions = iam.Policy("backup", application_id=jobs.id, rules=[rule], opts=child)
        admins = settings.admins or pulumi.Output.all(self._deployer())
        policy = storage.BucketPolicy(
            "backup",
            bucket=bucket.name,
            region=region,
            project_id=project,
            policy=pulumi.Output.all(jobs.id, admins).apply(lambda found: bucket_policy(settings.bucket, *found)),
            opts=child,
        )
        once_confined = pulumi.ResourceOptions(parent=self, depends_on=[permissions, policy])
        return iam.ApiKey(
            "backup",
            application_id=jobs.id,
            default_project_id=project,
            expires_at=settings.key_expires,
            opts=once_confined,
        )

    def _deployer(self) -> pulumi.Output[str]:
        """A bucket policy shuts out whoever it does not name."""
        options = pulumi.InvokeOptions(parent=self)
        key = iam.get_api_key_output(scaleway.get_config_output(options).access_key, options)
        return key.apply(
            lambda key: f"application_id:{key.application_id}" if key.application_id else f"user_id:{key.user_id}"
        )


def bucket_policy(bucket: str, application: str, admins: Sequence[str]) -> str:
    grants = {"Jobs": ([f"application_id:{application}"], _JOBS_MAY), "Admins": (admins, ("*",))}
    statements = [
        {"Sid": name, "Effect": "Allow", "Principal": {"SCW": who}, "Action": may, "Resource": [bucket, f"{bucket}/*"]}
        for name, (who, may) in grants.items()
    ]
    return json.dumps({"Version": "2023-04-17", "Statement": statements})
