"""How steps reach MinIO. Argo's own containers move the artifacts, so the team's code never holds a key."""

from components.site import ObjectStore
from foxcore.objects.manifest import Json


def download(store: ObjectStore, name: str, path: str, bucket: str, key: str) -> Json:
    """An input artifact: the object or the whole prefix `key`, as it is, at `path`."""
    location = {
        "endpoint": store.endpoint,
        "insecure": True,
        "bucket": bucket,
        "key": key,
        "accessKeySecret": store.workflows_key.access_key_ref,
        "secretKeySecret": store.workflows_key.secret_key_ref,
    }
    return {"name": name, "path": path, "archive": {"none": {}}, "s3": location}


def upload(store: ObjectStore, name: str, path: str, bucket: str, key: str) -> Json:
    """An output artifact. It is stored after a failure too, and its absence is for the script to judge.

    `foxctl fetch` finds it again if the key has a fixed start, and holds the workflow's name or the short commit.
    """
    return {**download(store, name, path, bucket, key), "optional": True}


def client_env(store: ObjectStore) -> dict[str, str | Json]:
    """What `connect` in scripts/store.sh needs, for a step of our own that runs `mc`."""
    key = store.workflows_key
    return {
        "STORE_URL": store.url,
        "STORE_ACCESS_KEY": {"secretKeyRef": key.access_key_ref},
        "STORE_SECRET_KEY": {"secretKeyRef": key.secret_key_ref},
    }
