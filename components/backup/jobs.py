"""The Jobs that make the repository, back up, drill and restore."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from components.backup.destination import SECRET, destination_of
from components.backup.settings import BACKUP_PASSWORD, OffSiteBackupSettings
from components.backup.sources import Coverage, Source
from components.site import CONTENT_LABEL, Site, StoreKey
from foxcore.objects.manifest import PART_OF, Json, Manifest, SecretRef, kube_object, without_empty
from foxcore.placement.pool import BLOCK_PROVISIONER, CSI_ZONE_LABEL, NO_SCALE_DOWN
from foxcore.pods.script import read_script
from foxcore.rules.place.sharing import TAKES_TURNS

LABELS = {"app.kubernetes.io/name": "backup"}
CRON_JOB_LABEL = "foxhunt.io/backup"
"""On a Job that does all the work of a CronJob, that CronJob's name."""
INIT_JOB, BUCKETS_JOB, DRILL_JOB = "backup-init", "backup-buckets", "backup-drill"
CONTAINER = "restic"
GAVE_UP_STATUS, KEPT_STATUS = 3, 4
"""The scripts' exit statuses for what no retry can fix, and for a restore that left differing files alone."""

_UID = 1000
_LONGEST_NAME = 52  # Of a CronJob.
_READS_ALL = ("DAC_OVERRIDE",)  # The baseline Pod Security level does not allow DAC_READ_SEARCH.
_WRITES_ALL = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "MKNOD", "SETFCAP")


def script(name: str) -> str:
    return read_script(Path(__file__).with_name("scripts") / name)


def cron_job_name(source: Source) -> str:
    return BUCKETS_JOB if source.kind == "bucket" else short_name(f"backup-claim-{source.name}")


def short_name(name: str) -> str:
    if len(name) <= _LONGEST_NAME and "." not in name:
        return name
    return f"{name[: _LONGEST_NAME - 9].replace('.', '-')}-{_digest(name)}"


@dataclass(frozen=True)
class Jobs:
    settings: OffSiteBackupSettings
    site: Site

    @property
    def scratch_class(self) -> Json:
        """The stack's other classes retain their disks, and would leave one behind each night."""
        zone = self.site.pools[self.settings.pool].zone
        return kube_object(
            "storage.k8s.io/v1",
            "StorageClass",
            f"{self.site.namespace}-backup-scratch-{zone}",
            None,
            provisioner=BLOCK_PROVISIONER,
            parameters={"type": "b_ssd"},
            reclaimPolicy="Delete",
            volumeBindingMode="WaitForFirstConsumer",
            allowedTopologies=[{"matchLabelExpressions": [{"key": CSI_ZONE_LABEL, "values": [zone]}]}],
        )

    def init(self) -> Manifest:
        spec: Json = self._spec("init.sh", []) | {"activeDeadlineSeconds": 540}  # Pulumi waits ten minutes for a Job.
        del spec["ttlSecondsAfterFinished"]  # Its end would read as drift.
        name = f"{INIT_JOB}-{_digest(json.dumps(spec, sort_keys=True))}"
        # So a password that does not open the repository stops `pulumi up`, and not the next night's backup.
        fingerprint = {"foxhunt.io/password-fingerprint": SecretRef(BACKUP_PASSWORD, "fingerprint")}
        spec["template"]["metadata"]["annotations"] = NO_SCALE_DOWN | fingerprint
        annotations = {"pulumi.com/replaceUnready": "true"}
        body = kube_object(
            "batch/v1", "Job", name, self.site.namespace, labels=LABELS, annotations=annotations, spec=spec
        )
        return Manifest(body, self.site.stack_file.of("backup"), stable_name=INIT_JOB)

    def cron_jobs(self, coverage: Coverage) -> list[Json]:
        schedule = self.settings.schedule
        bodies = [self._cron_job(cron_job_name(each[0]), schedule, self.backup(each)) for each in coverage.groups]
        if coverage.sources:
            bodies.append(self._cron_job(DRILL_JOB, self.settings.drill_schedule, self.drill(coverage.sources)))
        return bodies

    def restore(self, source: Source, variables: Mapping[str, str]) -> Json:
        """A Job's spec. restore-files.sh names the variables."""
        if source.kind == "claim":
            return self._spec("restore.sh", [source], variables, claim=source, capabilities=_WRITES_ALL)
        return self._spec(
            "restore.sh", [source], variables, scratch=True, store_key=self.site.store.backup_keys["write"]
        )

    def backup(self, sources: list[Source], variables: Mapping[str, str] | None = None) -> Json:
        if sources[0].kind == "claim":
            return self._spec("backup.sh", sources, variables, claim=sources[0], capabilities=_READS_ALL)
        key = self.site.store.backup_keys["read"]
        return self._spec("backup.sh", sources, variables, scratch=True, store_key=key)

    def drill(self, sources: list[Source]) -> Json:
        keep = {f"KEEP_{period.upper()}": str(count) for period, count in self.settings.keep}
        return self._spec("drill.sh", sources, keep, scratch=True, capabilities=_WRITES_ALL)

    def _cron_job(self, name: str, schedule: str, job: Json) -> Json:
        spec = {
            "schedule": schedule,
            "timeZone": "Etc/UTC",
            "concurrencyPolicy": "Forbid",
            "successfulJobsHistoryLimit": 0,  # A finished pod keeps its scratch disk.
            "failedJobsHistoryLimit": 1,
            "jobTemplate": {"metadata": {"labels": LABELS | {CRON_JOB_LABEL: name}}, "spec": job},
        }
        return kube_object("batch/v1", "CronJob", name, self.site.namespace, labels=LABELS, spec=spec)

    def _spec(
        self,
        file: str,
        sources: Sequence[Source],
        variables: Mapping[str, str] | None = None,
        *,
        claim: Source | None = None,
        scratch: bool = False,
        store_key: StoreKey | None = None,
        capabilities: Sequence[str] = (),
    ) -> Json:
        volumes: dict[str, Json] = {"home": {"emptyDir": {}}, "tools": {"emptyDir": {}}}
        if scratch:
            volumes["scratch"] = self._scratch(sources)
        if claim:
            volumes["data"] = {"persistentVolumeClaim": {"claimName": claim.name}}
        mounts: dict[str, Json] = {name: {"name": name, "mountPath": f"/{name}"} for name in volumes}
        if capabilities == _READS_ALL:
            mounts["data"]["readOnly"] = True
        paths = {name.upper(): mount["mountPath"] for name, mount in mounts.items()}

        rclone = {
            "name": "rclone",
            "image": self.settings.rclone_image,
            "command": ["/bin/sh", "-c", 'cp "$(command -v rclone)" "$TOOLS"'],
            "env": environment({"TOOLS": paths["TOOLS"]}),
            "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}},
            "securityContext": _confined(()),
            "volumeMounts": [mounts["tools"]],
        }
        restic = {
            "name": CONTAINER,
            "image": self.settings.restic_image,
            "command": ["/bin/sh", "-c", script(file), "backup"],
            "args": [str(source) for source in sources],
            "env": [*environment({**paths, **(variables or {})}), *self._connections(store_key)],
            "resources": {"requests": {"cpu": "250m", "memory": "512Mi"}, "limits": {"memory": "4Gi"}},
            "securityContext": _confined(capabilities),
            "volumeMounts": list(mounts.values()),
        }
        # A claim's files may be anyone's. It gets no fsGroup, which would change them.
        user = {"runAsUser": 0} if capabilities else {"runAsNonRoot": True, "runAsUser": _UID, "fsGroup": _UID}
        pod = {
            **(claim.placement if claim else self.site.pools[self.settings.pool].placement),
            "restartPolicy": "Never",
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "imagePullSecrets": self.site.image_pull_secrets,
            "securityContext": {**user, "seccompProfile": {"type": "RuntimeDefault"}},
            "initContainers": [rclone],
            "containers": [without_empty(restic)],
            "volumes": [{"name": name, **volume} for name, volume in volumes.items()],
        }
        final = {"containerName": CONTAINER, "operator": "In", "values": [GAVE_UP_STATUS, KEPT_STATUS]}
        labels = LABELS | PART_OF | ({TAKES_TURNS: "true"} if claim else {})
        return {
            "backoffLimit": 2,
            "activeDeadlineSeconds": self.settings.deadline_hours * 3600,
            "ttlSecondsAfterFinished": 3 * 24 * 3600,
            "podFailurePolicy": {"rules": [{"action": "FailJob", "onExitCodes": final}]},
            "template": {"metadata": {"labels": labels, "annotations": NO_SCALE_DOWN}, "spec": without_empty(pod)},
        }

    def _connections(self, store_key: StoreKey | None) -> list[Json]:
        destination, key = destination_of(self.settings, self.site.zone), StoreKey(SECRET)
        plain = {
            "BACKUP_ENDPOINT": destination.endpoint,
            "BACKUP_BUCKET": destination.bucket,
            "BACKUP_FOLDER": destination.folder,
            "AWS_DEFAULT_REGION": destination.region,
            "LOCK_WAIT_SECONDS": "2400",
        }
        secret = {
            "RESTIC_PASSWORD": {"name": SECRET, "key": "password"},
            "AWS_ACCESS_KEY_ID": key.access_key_ref,
            "AWS_SECRET_ACCESS_KEY": key.secret_key_ref,
        }
        if store_key:
            plain["MINIO_URL"] = self.site.store.url
            secret["RCLONE_CONFIG_STORE_ACCESS_KEY_ID"] = store_key.access_key_ref
            secret["RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY"] = store_key.secret_key_ref
        return [
            *environment(plain),
            *({"name": name, "valueFrom": {"secretKeyRef": at}} for name, at in secret.items()),
        ]

    def _scratch(self, sources: Sequence[Source]) -> Json:
        """Holds one source at a time."""
        gibibytes = max(1, math.ceil(max(source.most_bytes for source in sources) / 2**30))
        spec = {
            "accessModes": ["ReadWriteOnce"],
            "storageClassName": self.scratch_class["metadata"]["name"],
            "resources": {"requests": {"storage": f"{gibibytes}Gi"}},
        }
        return {"ephemeral": {"volumeClaimTemplate": {"metadata": {"labels": {CONTENT_LABEL: "cache"}}, "spec": spec}}}


def environment(variables: Mapping[str, str]) -> list[Json]:
    """Kubernetes would expand $(NAME) in a value."""
    return [{"name": name, "value": value.replace("$", "$$")} for name, value in variables.items()]


def _confined(capabilities: Sequence[str]) -> Json:
    kept = without_empty({"drop": ["ALL"], "add": list(capabilities)})
    return {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True, "capabilities": kept}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
