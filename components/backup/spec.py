"""An encrypted copy of each bucket and each claim that is no cache, in one restic repository outside the cluster."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

from components.backup.destination import SECRET, SECRET_FIELDS, Destination, destination_of
from components.backup.jobs import LABELS, Jobs
from components.backup.settings import ACCESS_KEY, BACKUP_PASSWORD, SECRET_KEY, SHORTEST_PASSWORD, OffSiteBackupSettings
from components.backup.sources import Coverage, coverage_of
from components.concept import Concept
from components.site import Site
from foxcore.catalog.node_types import catalog, region_of
from foxcore.errors import suggest
from foxcore.objects.manifest import Json, Manifest, SecretRef, kube_object
from foxcore.parts.bundle import OffSiteData, Part
from foxcore.rules.finding import listing
from foxcore.rules.key_expiry import key_lasts
from foxcore.settings.mistakes import Mistake

_READS_A_MONTH = 1.25 * 52 / 12  # Each weekly drill restores everything, and reads a quarter of the packs.
_OWN_BUCKET_SETTINGS = ("keep_versions_days", "admins", "project_id", "import_id", "key_expires", "protect")


@dataclass(frozen=True, kw_only=True)
class BackupPart(Part):
    """It holds nothing while the backup is off, and still has its note."""

    settings: OffSiteBackupSettings
    destination: Destination
    coverage: Coverage


class BackupConcept(Concept):
    component = "Backup"

    backup: OffSiteBackupSettings

    def parts(self, site: Site) -> Iterator[Part]:
        settings = self.backup
        coverage, destination = coverage_of(settings, site), destination_of(settings, site.zone)
        gb = coverage.most_bytes / 10**9
        off_site = OffSiteData("backup", gb, gb * _READS_A_MONTH, destination.is_at_scaleway)
        yield BackupPart(
            _manifests(settings, site, coverage) if settings.enabled else (),
            name="backup",
            type=self.component,
            line='Backup("backup", platform.backup, secrets, cluster.after(minio))',
            notes=(*_single_copies(settings, site, coverage), *_idle_exclusions(settings, coverage)),
            outputs={"repository": destination.repository},
            off_site=(off_site,) if settings.enabled else (),
            checks=(partial(key_lasts, "backup", settings.key_expires),) if settings.enabled else (),
            settings=settings,
            destination=destination,
            coverage=coverage,
        )

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        settings, destination = self.backup, destination_of(self.backup, site.zone)
        if not settings.enabled:
            return
        if settings.endpoint:
            for name in (name for name in _OWN_BUCKET_SETTINGS if name in settings.model_fields_set):
                problem = "This is for a bucket that the stack makes. With `endpoint` it makes none."
                yield Mistake(("backup", str(OffSiteBackupSettings.model_fields[name].alias)), problem)
            if f"{urlsplit(site.store.url).hostname}.".startswith(f"{urlsplit(settings.endpoint).hostname}."):
                yield Mistake(("backup", "endpoint"), "This is the stack's own MinIO. A backup must leave the cluster.")
            return
        regions = set(map(region_of, catalog().zones))
        if destination.region == region_of(site.zone):
            yield Mistake(("backup", "region"), "The cluster is in this region. The backup must outlast its loss.")
        elif destination.region not in regions:
            yield Mistake(("backup", "region"), f"Scaleway's regions are {listing(sorted(regions))}.")
        if settings.import_id not in (None, bucket := f"{destination.region}/{destination.bucket}"):
            yield Mistake(("backup", "importId"), f"`region` and `bucket` name another bucket: {bucket}.")
        if settings.import_id and not settings.project_id:
            yield Mistake(("backup", "importId"), "Set projectId too, to the project that holds the bucket.")

    def exports(self, site: Site) -> Json:
        return {"backupRepository": destination_of(self.backup, site.zone).repository} if self.backup.enabled else {}

    @classmethod
    def secret_keys(cls, stack: Json) -> list[str]:
        return [BACKUP_PASSWORD, ACCESS_KEY, SECRET_KEY]

    def lacking_secrets(self, secrets: Mapping[str, str]) -> dict[str, str]:
        if not self.backup.enabled:
            return {}
        lacking = {}
        if len(password := secrets.get(BACKUP_PASSWORD, "")) < SHORTEST_PASSWORD or password != password.strip():
            lacking[BACKUP_PASSWORD] = (
                f"{SHORTEST_PASSWORD} characters or more, with no padding: openssl rand -hex 24. "
                "Nothing can be restored without it"
            )
        for key, half in {ACCESS_KEY: "access key", SECRET_KEY: "secret key"}.items():
            if self.backup.endpoint and not secrets.get(key):
                lacking[key] = f"the {half} for the bucket {self.backup.bucket}"
        return lacking


def _manifests(settings: OffSiteBackupSettings, site: Site, coverage: Coverage) -> tuple[Manifest, ...]:
    jobs = Jobs(settings, site)
    data = {field: SecretRef(key) for field, key in SECRET_FIELDS.items()}
    secret = kube_object("v1", "Secret", SECRET, site.namespace, labels=LABELS, type="Opaque", stringData=data)
    origin = site.stack_file.of("backup")
    return (*(Manifest(body, origin) for body in (secret, jobs.scratch_class, *jobs.cron_jobs(coverage))), jobs.init())


def _single_copies(settings: OffSiteBackupSettings, site: Site, coverage: Coverage) -> Iterator[str]:
    mirrored = {f"bucket/{name}" for name in site.store.mirrored}
    single = {name: why for name, why in coverage.uncovered.items() if name not in mirrored}
    if single and settings.enabled:
        names = [f"{name} ({why})" for name, why in single.items()]
        yield f"No second copy exists of {listing(names, most=12)}."
    elif single:
        buckets = sum(name.startswith("bucket/") for name in single)
        names = [f"{buckets} of MinIO's buckets"] if buckets else []
        names += [name.removeprefix("claim/") for name in single if name.startswith("claim/")]
        yield f"No second copy exists of {listing(names, most=12)}. `backup: {{enabled: true}}` makes one, encrypted."


def _idle_exclusions(settings: OffSiteBackupSettings, coverage: Coverage) -> Iterator[str]:
    known = {name.partition("/")[2] for name in (*map(str, coverage.sources), *coverage.uncovered)}
    for name in settings.exclude if settings.enabled else ():
        if name not in known:
            yield f"backup.exclude has {name!r}, which is nothing that would be backed up. {suggest(name, known)}"
