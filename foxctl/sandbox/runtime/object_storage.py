"""A stand-in for object storage outside the cluster: a second real MinIO, which starts once a bucket needs it."""

import json
import secrets
from collections.abc import Iterator
from pathlib import Path

from minio import Minio, MinioAdmin
from minio.commonconfig import ENABLED
from minio.credentials.providers import StaticProvider
from minio.versioningconfig import VersioningConfig
from pydantic import BaseModel

from foxcore.objects.manifest import Json, value_at
from foxctl.replacement import BUCKET, BUCKET_POLICY, IAM_API_KEY
from foxctl.sandbox.processes import Processes
from foxctl.sandbox.runtime import minio
from foxctl.sandbox.scaleway.disks import buckets_folder
from foxctl.sandbox.scaleway.model import Account, secret_key_of
from foxctl.sandbox.state import SandboxState
from foxctl.sandbox.stored import Stored

ROLE = "object-storage"
_ROOT_USER = "sandbox-admin"


class OutsideBucket(BaseModel, frozen=True):
    """One that the stack expects to exist, at some S3 endpoint."""

    name: str
    access_key: str
    secret_key: str


class _Outside(BaseModel):
    buckets: list[OutsideBucket] = []


def outside_buckets(folder: Path) -> Stored[_Outside]:
    return Stored(folder / "outside-buckets.json", _Outside)


class ObjectStorage:
    def __init__(self, state: SandboxState) -> None:
        self._state = state
        self._processes = Processes(state)
        self._port = minio.Port()
        self._password = secrets.token_hex(24)
        self._applied: tuple[dict[str, bool], dict[str, tuple[str, list[Json]]]] = ({}, {})
        self._is_started = False

    @property
    def address(self) -> str:
        return self._port.address

    def sync(self, account: Account) -> None:
        """Gives it the account's buckets, and each key the rights that the buckets' policies give."""
        outside = outside_buckets(self._state.folder).read().buckets
        versioned = {each.name: False for each in outside} | {
            each.name: bool(value_at(each.properties, "versioning", "enabled")) for each in account.all(BUCKET)
        }
        users = {each.access_key: (each.secret_key, [_allowing(["s3:*"], [f"{each.name}*"])]) for each in outside}
        for key in account.all(IAM_API_KEY):
            if statements := list(_rights(account, f"application_id:{key.properties.get('applicationId')}")):
                users[key.id] = secret_key_of(key), statements
        if (versioned, users) != self._applied:
            self._start()
            self._make_buckets(versioned)
            self._make_users(users)
            self._applied = versioned, users

    def _start(self) -> None:
        if not self._is_started:
            data, program = buckets_folder(self._state.folder), self._state.programs / "minio"
            data.mkdir(parents=True, exist_ok=True)
            root = {"MINIO_ROOT_USER": _ROOT_USER, "MINIO_ROOT_PASSWORD": self._password}
            command = minio.server_command(["server", str(data)], self.address, str(program))
            self._processes.start(ROLE, command, minio.ENVIRONMENT | root)
            self._processes.wait_for(ROLE, lambda: minio.is_healthy(self.address))
            self._is_started = True

    def _make_buckets(self, versioned: dict[str, bool]) -> None:
        client = Minio(self.address, access_key=_ROOT_USER, secret_key=self._password, secure=False)
        for name, keeps_versions in versioned.items():
            if not client.bucket_exists(name):
                client.make_bucket(name)
            if keeps_versions:
                client.set_bucket_versioning(name, VersioningConfig(ENABLED))

    def _make_users(self, users: dict[str, tuple[str, list[Json]]]) -> None:
        admin = MinioAdmin(endpoint=self.address, credentials=StaticProvider(_ROOT_USER, self._password), secure=False)
        for name in json.loads(admin.user_list()).keys() - users.keys():
            admin.user_remove(name)
        for name, (secret_key, statements) in users.items():
            admin.policy_add(name, policy={"Version": "2012-10-17", "Statement": statements})
            admin.user_add(name, secret_key)
            admin.policy_set(name, user=name)


def _rights(account: Account, principal: str) -> Iterator[Json]:
    """A policy of Scaleway's denies whatever it omits, as one of MinIO's does."""
    for policy in account.all(BUCKET_POLICY):
        for statement in json.loads(policy.properties["policy"])["Statement"]:
            if statement["Effect"] == "Allow" and principal in _listed(value_at(statement, "Principal", "SCW")):
                actions = _listed(statement["Action"])
                yield _allowing(actions, _listed(statement["Resource"]))
                if not {"*", "s3:*", "s3:DeleteObjectVersion"} & {*actions}:
                    # But MinIO takes the right to delete an object for the right to erase its versions.
                    yield _allowing(["s3:DeleteObjectVersion"], ["*"]) | {"Effect": "Deny"}


def _allowing(actions: list[str], resources: list[str]) -> Json:
    return {"Effect": "Allow", "Action": actions, "Resource": [f"arn:aws:s3:::{each}" for each in resources]}


def _listed(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [value]
