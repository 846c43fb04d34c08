"""Where the repository is."""

import re
from dataclasses import dataclass

from components.backup.settings import ACCESS_KEY, BACKUP_PASSWORD, SECRET_KEY, OffSiteBackupSettings
from foxcore.catalog.node_types import region_of

SECRET = "backup"
SECRET_FIELDS = {"password": BACKUP_PASSWORD, "access-key": ACCESS_KEY, "secret-key": SECRET_KEY}
"""Each with the stack's secret that fills it."""


@dataclass(frozen=True)
class Destination:
    endpoint: str
    region: str
    bucket: str
    folder: str

    @property
    def repository(self) -> str:
        """As restic's --repo takes it."""
        return f"s3:{self.endpoint}/{self.bucket}/{self.folder}"

    @property
    def is_at_scaleway(self) -> bool:
        return self.endpoint.endswith(".scw.cloud")


def destination_of(settings: OffSiteBackupSettings, zone: str) -> Destination:
    if settings.endpoint:
        named = re.search(r"//s3\.([a-z]+-[a-z0-9-]+)\.", settings.endpoint)
        region = settings.region or (named[1] if named else "us-east-1")
    else:
        region = settings.region or ("fr-par" if region_of(zone) == "nl-ams" else "nl-ams")
    return Destination(settings.endpoint or f"https://s3.{region}.scw.cloud", region, settings.bucket, settings.folder)
