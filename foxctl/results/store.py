"""MinIO from outside the cluster: through a forwarded port, with the key that can only read."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import urllib3
from minio import Minio
from minio.error import MinioException, S3Error

from components.site import Site
from foxcore.errors import InputError
from foxctl.live.connection import Connection
from foxctl.results.port_forward import forward_service


@dataclass(frozen=True, order=True)
class Stored:
    bucket: str
    key: str
    size: int = 0

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}"

    def path_in(self, folder: Path) -> Path:
        parts = self.key.split("/")
        if ".." in parts:
            raise InputError(f"{self} would be written outside {folder}.")
        return folder.joinpath(self.bucket, *parts)


class Store:
    def __init__(self, client: Minio) -> None:
        self._client = client

    def objects(self, bucket: str, prefix: str, *, recursive: bool = True) -> list[Stored]:
        """Unless `recursive`, a directory is one entry whose key ends with a slash."""
        listed = self._client.list_objects(bucket, prefix=prefix, recursive=recursive)
        return [Stored(bucket, one.object_name or "", one.size or 0) for one in listed]

    def read(self, stored: Stored) -> bytes:
        return self._client.get_object(stored.bucket, stored.key).data

    def download(self, stored: Stored, path: Path) -> None:
        """`path` appears, or changes, only once all of it is there."""
        partial = path.with_name(f".{path.name}.part")
        response = self._client.get_object(stored.bucket, stored.key)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with partial.open("wb") as file:
                    file.writelines(response.stream(2**20))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None
        finally:
            response.release_conn()


@contextmanager
def open_store(connection: Connection, site: Site) -> Iterator[Store]:
    key = site.store.reader_key
    secret = connection.find(f"/api/v1/namespaces/{site.namespace}/secrets/{key.secret}")
    data = (secret or {}).get("data") or {}
    if not data.keys() >= {key.access_field, key.secret_field}:
        raise InputError(f"The cluster {connection} has no MinIO key in the Secret {key.secret}. Run: pulumi up")
    access_key, secret_key = (base64.b64decode(data[name]).decode() for name in (key.access_field, key.secret_field))
    host, _, port = site.store.endpoint.partition(":")
    http = urllib3.PoolManager(timeout=urllib3.Timeout(connect=10, read=120), retries=urllib3.Retry(2))
    with forward_service(connection, site.namespace, host.partition(".")[0], int(port)) as tunnel, http:
        try:
            yield Store(
                Minio(tunnel.address, access_key=access_key, secret_key=secret_key, secure=False, http_client=http)
            )
        except S3Error as error:
            raise InputError(f"MinIO refuses {error.resource}: {error.message} ({error.code})") from error
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            raise InputError(f"MinIO cannot be read: {tunnel.failures[-1] if tunnel.failures else error}.") from error
