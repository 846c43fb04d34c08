"""Finds what a run or a commit left in MinIO. Where to look follows from the templates' output artifacts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from components.errors import InputError
from components.kube.field import Field
from components.platform import Platform
from foxctl.results.store import Store, Stored
from foxctl.runs.vetting import templates_of

_ADDRESS = re.compile(r"s3://(?P<bucket>[a-z0-9][a-z0-9.-]{1,61}[a-z0-9])(/(?P<key>.*))?")
_COMMIT = re.compile(r"[0-9a-f]{7,64}", re.IGNORECASE)
# Kubernetes ends a generated name with five of these letters, and a CronWorkflow with a time.
_RUN = re.compile(r"[a-z0-9][a-z0-9.-]*-([bcdfghjklmnpqrstvwxz2456789]{5}|\d{10})")


@dataclass(frozen=True, order=True)
class Folder:
    bucket: str
    prefix: str


def names_stored_results(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_ADDRESS, _COMMIT, _RUN))


def find_results(wanted: str, platform: Platform, store: Store) -> list[Stored]:
    """`wanted` is the name of a run, a commit, or s3://bucket/key, where the key may be a directory."""
    if address := _ADDRESS.fullmatch(wanted):
        key = (address["key"] or "").rstrip("/")
        listed = store.objects(address["bucket"], key)
        found = [one for one in listed if not key or one.key == key or one.key.startswith(f"{key}/")]
    elif _COMMIT.fullmatch(wanted):
        found = [one for folder in result_folders(platform) for one in _of_commit(wanted.lower(), folder, store)]
    else:
        in_key = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])")
        folders = {*result_folders(platform), *_log_folders(platform)}
        found = [one for at in folders for one in store.objects(at.bucket, at.prefix) if in_key.search(one.key)]
    if files := sorted({one for one in found if not one.key.endswith("/")}):
        return files
    raise InputError(f"MinIO holds nothing for {wanted}. Give the name of a run, a commit's id or s3://bucket/key.")


def result_folders(platform: Platform) -> set[Folder]:
    """The fixed start of each artifact's key, in the buckets that engineers may read."""
    places = [
        artifact["s3"]
        for manifest in templates_of(platform).values()
        for template in Field.unplaced(manifest.body)["spec"]["templates"]
        for artifact in template["outputs"]["artifacts"]
    ]
    buckets = platform.settings.minio.buckets
    readable = {name for name, bucket in buckets.items() if bucket.engineers != "none"}
    return {_fixed_start(one["bucket"].text, one["key"].text) for one in places if one["bucket"].text in readable}


def _log_folders(platform: Platform) -> Iterator[Folder]:
    for release in platform.argo.releases:
        if archive := release.values.get("artifactRepository", {}).get("s3"):
            yield _fixed_start(archive["bucket"], archive.get("keyFormat", ""))


def _fixed_start(bucket: str, key: str) -> Folder:
    fixed = key.partition("{{")[0]
    return Folder(bucket, fixed[: fixed.rfind("/") + 1])


def _of_commit(commit: str, folder: Folder, store: Store) -> Iterator[Stored]:
    """Git's short ids grow with the repository, so either may be the longer one."""
    for entry in store.objects(folder.bucket, folder.prefix + commit[:7], recursive=False):
        name = entry.key.removeprefix(folder.prefix).rstrip("/")
        if entry.key.endswith("/") and (name.startswith(commit) or commit.startswith(name)):
            yield from store.objects(folder.bucket, entry.key)
