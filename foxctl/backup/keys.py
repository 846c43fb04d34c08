"""The repository's password and key, from wherever they have survived."""

import base64
import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from Crypto.Cipher import AES

from components.backup.destination import SECRET, SECRET_FIELDS
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.errors import InputError
from foxcore.objects.manifest import value_at
from foxcore.project import PROJECT
from foxctl.target import Target

if TYPE_CHECKING:
    from foxctl.live.connection import Connection

_VARIABLES = {name: f"FOXHUNT_BACKUP_{name.upper().replace('-', '_')}" for name in SECRET_FIELDS}
_PULUMI_ROUNDS = 1_000_000


@dataclass(frozen=True)
class Keys:
    password: str = field(repr=False)
    access_key: str
    secret_key: str = field(repr=False)

    @classmethod
    def of(cls, fields: Mapping[str, str]) -> "Keys":
        return cls(fields["password"], fields["access-key"], fields["secret-key"])


def find_keys(stack_file: Path, namespace: str, target: Target) -> Keys:
    """Variables come first, then the stack file. The cluster is asked only for what is still missing."""
    found = {name: value for name, variable in _VARIABLES.items() if (value := os.environ.get(variable))}
    if missing := _VARIABLES.keys() - found.keys():
        found |= _in_stack_file(stack_file, missing)
    if missing := _VARIABLES.keys() - found.keys():
        try:
            with target.connect() as connection:
                found = in_cluster(connection, namespace) | found
        except InputError as error:
            raise InputError(
                f"{error}\nWith no cluster, set {', '.join(sorted(_VARIABLES[name] for name in missing))}. "
                "Those that the stack file holds are read from it if PULUMI_CONFIG_PASSPHRASE is set."
            ) from error
    return Keys.of(found)


def in_cluster(connection: "Connection", namespace: str) -> dict[str, str]:
    data = value_at(connection.find(f"/api/v1/namespaces/{namespace}/secrets/{SECRET}"), "data") or {}
    if SECRET_FIELDS.keys() - data.keys():
        raise InputError(
            f"The cluster {connection} lacks the Secret {namespace}/{SECRET}. Deploy the backup: pulumi up"
        )
    return {name: base64.b64decode(data[name]).decode() for name in SECRET_FIELDS}


def _in_stack_file(stack_file: Path, names: set[str]) -> dict[str, str]:
    """`pulumi config get` would need the state, which may be lost too."""
    stack = next(iter(read_yaml(stack_file, PULUMI))).data
    salt, passphrase = value_at(stack, "encryptionsalt"), _passphrase()
    written = {name: value_at(stack, "config", f"{PROJECT}:{SECRET_FIELDS[name]}", "secure") for name in names}
    sealed = {name: str(text) for name, text in written.items() if text}
    if not sealed or not isinstance(salt, str) or passphrase is None:
        return {}
    try:
        key = hashlib.pbkdf2_hmac("sha256", passphrase.encode(), base64.b64decode(salt.split(":")[1]), _PULUMI_ROUNDS)
        return {name: _opened(text, key) for name, text in sealed.items()}
    except (ValueError, IndexError):
        raise InputError(f"The passphrase does not open the secrets in {stack_file.name}.") from None


def _opened(sealed: str, key: bytes) -> str:
    nonce, body = map(base64.b64decode, sealed.split(":")[1:])
    return AES.new(key, AES.MODE_GCM, nonce=nonce).decrypt_and_verify(body[:-16], body[-16:]).decode()


def _passphrase() -> str | None:
    if "PULUMI_CONFIG_PASSPHRASE" not in os.environ and (file := os.environ.get("PULUMI_CONFIG_PASSPHRASE_FILE")):
        return Path(file).read_text().strip()
    return os.environ.get("PULUMI_CONFIG_PASSPHRASE")
