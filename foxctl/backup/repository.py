"""The repository, as this machine reaches it. Nothing here needs a cluster."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import certifi
import minio
import urllib3
from minio.commonconfig import CopySource
from minio.error import MinioException, S3Error

from components.backup.destination import Destination
from components.backup.jobs import script
from foxcore.errors import InputError
from foxctl.backup.keys import Keys
from foxctl.backup.snapshots import Snapshot
from foxctl.sandbox.toolchain.tools import tool

_STDERR = 2
_WRONG_PASSWORD_STATUS = 12
_OLDEST_RESTIC = (0, 17)  # The first with --overwrite, and with counts in its snapshots.


@dataclass(frozen=True)
class Repository:
    destination: Destination
    keys: Keys

    def __str__(self) -> str:
        return self.destination.repository

    @property
    def environment(self) -> dict[str, str]:
        """The shell's own AWS_ and RESTIC_ variables are for something else, such as Pulumi's state."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "RESTIC_"))}
        return inherited | {
            "PATH": os.pathsep.join([str(_restic().parent), os.environ.get("PATH", os.defpath)]),
            "RESTIC_REPOSITORY": str(self),
            "RESTIC_PASSWORD": self.keys.password,
            "AWS_ACCESS_KEY_ID": self.keys.access_key,
            "AWS_SECRET_ACCESS_KEY": self.keys.secret_key,
            "AWS_DEFAULT_REGION": self.destination.region,
        }

    def snapshots(self) -> list[Snapshot]:
        """The oldest first."""
        with self._bucket() as client:  # With a wrong key or no bucket, restic would retry for 15 minutes.
            names = [each.object_name for each in client.list_objects(self.destination.bucket, self._prefix)]
        if f"{self._prefix}config" not in names:
            raise InputError(f"There is no repository at {self}. If it was wiped, try: foxctl backup undelete")
        command = [str(_restic()), "snapshots", "--no-lock", "--json"]
        done = subprocess.run(command, env=self.environment, capture_output=True, encoding="utf-8", check=False)
        if done.returncode == _WRONG_PASSWORD_STATUS:
            raise InputError(f"The password does not open the repository at {self}. Is it this stack's backupPassword?")
        if done.returncode:
            raise InputError(f"restic cannot read the repository at {self}: {done.stderr.strip()}")
        return sorted(map(Snapshot.of, json.loads(done.stdout)), key=lambda snapshot: snapshot.time)

    def restore_to(self, folder: Path, variables: Mapping[str, str]) -> int:
        """Runs the script that a claim's Job runs, and returns its exit status."""
        folder.mkdir(parents=True, exist_ok=True)
        env = self.environment | dict(variables) | ({} if os.isatty(_STDERR) else {"RESTIC_PROGRESS_FPS": "0.1"})
        if not shutil.which("jq"):
            env["PATH"] += f"{os.pathsep}{tool('jq').parent}"
        command = [
            "/bin/sh",
            "-c",
            f'{script("restore-files.sh")}\nrestore_files "$1"',
            "restore",
            str(folder.resolve()),
        ]
        return subprocess.run(command, env=env, stdout=_STDERR, stderr=_STDERR, check=False).returncode

    def undelete(self, since: datetime | None) -> int:
        """Copies the last version of each file that was deleted since then over its delete marker. Says how many."""
        bucket, config = self.destination.bucket, f"{self._prefix}config"
        with self._bucket() as client:
            deleted_at: dict[str, datetime] = {}
            last: dict[str, Any] = {}
            for each in client.list_objects(bucket, self._prefix, recursive=True, include_version=True):
                name = str(each.object_name)
                if each.is_delete_marker and each.is_latest == "true" and each.last_modified:
                    deleted_at[name] = each.last_modified
                elif not each.is_delete_marker:
                    last.setdefault(name, each)  # Versions come newest first.
            if since is None:
                if config not in deleted_at:
                    found = "still has its config" if config in last else "has left no old versions"
                    raise InputError(f"The repository at {self} {found}. For other deleted files, give --since TIME.")
                since = deleted_at[config] - timedelta(hours=1)
            wanted = [name for name in last if deleted_at.get(name, since) > since and "/locks/" not in name]
            # Its config comes last, so that an interrupted run leaves no repository that looks whole.
            for name in sorted(wanted, key=config.__eq__):
                client.copy_object(bucket, name, CopySource(bucket, name, version_id=last[name].version_id))
        return len(wanted)

    @property
    def _prefix(self) -> str:
        return f"{self.destination.folder}/"

    @contextmanager
    def _bucket(self) -> Iterator[minio.Minio]:
        where, address = self.destination, urlsplit(self.destination.endpoint)
        authorities = os.environ.get("SSL_CERT_FILE") or certifi.where()
        with urllib3.PoolManager(
            timeout=urllib3.Timeout(connect=20, read=300), retries=2, ca_certs=authorities
        ) as http:
            try:
                yield minio.Minio(
                    address.netloc,
                    access_key=self.keys.access_key,
                    secret_key=self.keys.secret_key,
                    secure=address.scheme == "https",
                    region=where.region,
                    http_client=http,
                )
            except S3Error as error:
                raise InputError(
                    f"{where.endpoint} refused the key {self.keys.access_key} for the bucket {where.bucket}: "
                    f"{error.code}. {error.message}"
                ) from error
            except (MinioException, urllib3.exceptions.HTTPError) as error:
                raise InputError(f"{where.endpoint} cannot be reached as an S3 service: {error}") from error


@cache
def _restic() -> Path:
    """The user's own if it is new enough, so that a restore needs no download."""
    if own := shutil.which("restic"):
        said = subprocess.run([own, "version"], capture_output=True, encoding="utf-8", check=False).stdout
        if tuple(map(int, re.findall(r"\d+", said)[:2])) >= _OLDEST_RESTIC:
            return Path(own)
    return tool("restic")
