"""The Job that sets up buckets and users, and the CronJob that copies buckets out of the cluster."""

import hashlib
import json
import shlex
from collections.abc import Iterator

from components.minio import pod
from components.minio.keys import PASSWORD_FINGERPRINT, User, backup_users, scoped_users
from components.minio.settings import BackupSettings, BucketSettings, MinioSettings
from components.site import Site, StoreKey
from foxcore.objects.manifest import PART_OF, Json, Manifest, kube_object, without_empty
from foxcore.objects.quantity import parse_quantity

BUCKET_JOB = "minio-init-buckets"
DAYS_KEPT = "foxhunt.io/days-kept"
"""On the bucket Job, for the report. JSON: for each bucket, the days after which objects or old versions go."""
WRONG_PASSWORD_STATUS = 3
SETUP_SECRET = "minio-setup"


def _setup(settings: MinioSettings, site: Site) -> tuple[str, dict[User, str]]:
    """The script that makes the buckets and users, and the variable in which it expects each user's key."""
    users = [*scoped_users(settings), *backup_users(site.store)]
    variables = {user: f"{user.role.upper().replace('-', '_')}_KEY" for user in users}
    calls = [shlex.join(call) for name in sorted(settings.buckets) for call in _calls(name, settings.buckets[name])]
    for user, variable in variables.items():
        calls.append(f'user {user.name} "${variable}" {shlex.quote(json.dumps(user.policy(settings.buckets)))}')
    return "\n".join([pod.script("buckets.sh"), *calls]), variables


def setup_secret(settings: MinioSettings, site: Site) -> Json:
    """Keeps the script and the keys out of the server's pod, which a new bucket or user would otherwise restart."""
    script, variables = _setup(settings, site)
    keys = {variable: user.secret_data[user.key.secret_field] for user, variable in variables.items()}
    return kube_object(
        "v1", "Secret", SETUP_SECRET, site.namespace, type="Opaque", stringData={"SETUP": script, **keys}
    )


def setup_container(settings: MinioSettings, port: int) -> Json:
    """The Job runs only when Pulumi sees a change. A disk can be new without one, but never without a new pod."""
    return pod.container(
        "buckets",
        settings,
        _client_variables(f"http://localhost:{port}"),
        command=["/bin/sh", "-c", pod.script("each-start.sh")],
        envFrom=[{"secretRef": {"name": SETUP_SECRET}}],
        resources={"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"memory": "1Gi"}},
    )


def _client_variables(url: str) -> list[Json]:
    return [
        {"name": "MINIO_URL", "value": url},
        {"name": "MINIO_WAIT_SECONDS", "value": "120"},
        {"name": "MC_CONFIG_DIR", "value": f"{pod.HOME['mountPath']}/mc"},
    ]


def bucket_job(settings: MinioSettings, site: Site) -> Manifest:
    script, variables = _setup(settings, site)
    spec = _job_spec(
        "minio-init",
        settings,
        site,
        command=["/bin/sh", "-c", script],
        env=[pod.from_secret(variable, user.key.secret_key_ref) for user, variable in variables.items()],
        deadline_seconds=540,  # Pulumi waits ten minutes for a Job.
    )
    # A Job's pod cannot be edited, so new content makes a new Job. It has no TTL, or its end would read as drift.
    digest = hashlib.sha256(json.dumps(spec, sort_keys=True).encode()).hexdigest()[:8]
    spec["template"]["metadata"]["annotations"] = PASSWORD_FINGERPRINT
    days_kept = {
        name: without_empty({"objects": bucket.expire_after_days, "old versions": bucket.expire_versions_after_days})
        for name, bucket in settings.buckets.items()
    }
    body = kube_object(
        "batch/v1",
        "Job",
        f"{BUCKET_JOB}-{digest}",
        site.namespace,
        labels={"app.kubernetes.io/name": "minio"},
        annotations={"pulumi.com/replaceUnready": "true", DAYS_KEPT: json.dumps(days_kept, sort_keys=True)},
        spec=spec,
    )
    return Manifest(body, site.stack_file.of("minio"), stable_name=BUCKET_JOB)


def backup_job(backup: BackupSettings, settings: MinioSettings, site: Site) -> Manifest:
    key = StoreKey(backup.secret)
    job = _job_spec(
        "minio-backup",
        settings,
        site,
        command=["/bin/sh", "-c", pod.script("backup.sh"), "backup", *backup.buckets],
        env=[
            {"name": "BACKUP_URL", "value": backup.endpoint},
            {"name": "BACKUP_BUCKET", "value": backup.bucket},
            pod.from_secret("BACKUP_ACCESS_KEY", key.access_key_ref),
            pod.from_secret("BACKUP_SECRET_KEY", key.secret_key_ref),
        ],
        deadline_seconds=12 * 3600,
    )
    spec = {"schedule": backup.schedule, "timeZone": "Etc/UTC", "concurrencyPolicy": "Forbid"}
    body = kube_object(
        "batch/v1", "CronJob", "minio-backup", site.namespace, spec=spec | {"jobTemplate": {"spec": job}}
    )
    return Manifest(body, site.stack_file.of("minio", "backup"))


def _calls(name: str, bucket: BucketSettings) -> Iterator[list[str]]:
    yield ["bucket", name]
    if bucket.versioning is not None:
        yield ["versioning", name, "enable" if bucket.versioning else "suspend"]
    rules = list(_expiry_rules(bucket))
    yield ["expiry", name, *([json.dumps({"Rules": rules})] if rules else [])]
    yield ["quota", name, *([str(int(parse_quantity(bucket.quota)))] if bucket.quota else [])]


def _expiry_rules(bucket: BucketSettings) -> Iterator[Json]:
    if days := bucket.expire_after_days:
        yield {"ID": "expire-objects", "Status": "Enabled", "Expiration": {"Days": days}}
    if days := bucket.expire_versions_after_days:
        yield {
            "ID": "expire-versions",
            "Status": "Enabled",
            "NoncurrentVersionExpiration": {"NoncurrentDays": days},
            "Expiration": {"ExpiredObjectDeleteMarker": True},
        }


def _job_spec(
    name: str, settings: MinioSettings, site: Site, command: list[str], env: list[Json], deadline_seconds: int
) -> Json:
    client = pod.container(
        "mc",
        settings,
        [*_client_variables(site.store.url), *env],
        command=command,
        resources={"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "1Gi"}},
    )
    wrong_password = {"action": "FailJob", "onExitCodes": {"operator": "In", "values": [WRONG_PASSWORD_STATUS]}}
    return {
        "backoffLimit": 3,
        "activeDeadlineSeconds": deadline_seconds,
        "podFailurePolicy": {"rules": [wrong_password]},
        "template": {
            "metadata": {"labels": {"app.kubernetes.io/name": name, **PART_OF}},
            "spec": pod.pod_spec(settings, site, [], restartPolicy="Never", containers=[client]),
        },
    }
