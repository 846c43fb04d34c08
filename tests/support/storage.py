"""The smallest stack that holds data, and the ways to its bytes in a sandbox."""

import base64
import hashlib

from foxctl.sandbox.runtime.runtime import addresses
from tests.support.minio import MinioServer

MINIO_CLAIM = "minio-data-new"


def only_storage(config):
    config["pools"] = {"platform": config["pools"]["platform"]}
    config["volumes"] = {MINIO_CLAIM: {"size": "10Gi"}}
    config |= {"workflows": {"enabled": False}, "argo": {"enabled": False}, "runners": {}, "benchmarks": {}}
    config |= {"pullSecrets": [], "external": {}}


def minio_of(bench):
    password = base64.b64decode(bench.get("secret", "minio-credentials")["data"]["root-password"]).decode()
    return MinioServer(None, int(addresses(bench.state).read().minio.partition(":")[2]), password)


def files_of(bench, claim):
    """The folder of the claim's disk."""
    volume = bench.get("pv", bench.get("pvc", claim)["spec"]["volumeName"])
    return bench.cloud.folder_of(volume["spec"]["csi"]["volumeHandle"])


def checksum(content):
    return hashlib.sha256(content).hexdigest()


def checksums(folder):
    return {str(file.relative_to(folder)): checksum(file.read_bytes()) for file in folder.rglob("*") if file.is_file()}
