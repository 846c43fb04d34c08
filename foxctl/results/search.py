"""Finds what a run or a commit left in MinIO. Where to look follows from the templates' output artifacts."""

import re
from collections.abc import Iterator

from components.platform import Platform
from foxcore.errors import InputError
from foxcore.objects.field import Field
from foxctl.results.store import Store, Stored
from foxctl.runs.vetting import templates_of

_RUN_NAME = "{{workflow.name}}"
_ADDRESS = re.compile(r"s3://(?P<bucket>[a-z0-9][a-z0-9.-]{1,61}[a-z0-9])(/(?P<key>.*))?")
_COMMIT = re.compile(r"[0-9a-f]{7,64}", re.IGNORECASE)
# Kubernetes ends a generated name with five of these letters, and a CronWorkflow with a time.
_RUN = re.compile(r"[a-z0-9][a-z0-9.-]*-([bcdfghjklmnpqrstvwxz2456789]{5}|\d{10})")


def names_stored_results(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_ADDRESS, _COMMIT, _RUN))


def find_results(wanted: str, platform: Platform, store: Store) -> list[Stored]:
    """`wanted` is the name of a run, a commit, or s3://bucket/key, where the key may be a directory."""
    if address := _ADDRESS.fullmatch(wanted):
        key = (address["key"] or "").rstrip("/")
        listed = store.objects(address["bucket"], key)
        found = [one for one in listed if not key or one.key == key or one.key.startswith(f"{key}/")]
    elif _COMMIT.fullmatch(wanted):
        found = [one for folder in _folders(platform) for one in _of_commit(wanted.lower(), *folder, store)]
    else:
        in_key = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])")
        found = [
            one for folder in _folders(platform, wanted) for one in store.objects(*folder) if in_key.search(one.key)
        ]
    if files := sorted({one for one in found if not one.key.endswith("/")}):
        return files
    raise InputError(f"MinIO holds nothing for {wanted}. Give the name of a run, a commit's id or s3://bucket/key.")


def _folders(platform: Platform, run: str = _RUN_NAME) -> set[tuple[str, str]]:
    """The bucket and the known start of the key, of the logs and of each artifact that engineers may read."""
    places = [
        (artifact["s3"]["bucket"].text, artifact["s3"]["key"].text)
        for manifest in templates_of(platform).values()
        for template in Field.unplaced(manifest.body)["spec"]["templates"]
        for artifact in template["outputs"]["artifacts"]
    ]
    archives = [Field.unplaced(release.values)["artifactRepository"]["s3"] for release in platform.argo.releases]
    places += [(archive["bucket"].text, archive["keyFormat"].text) for archive in archives]
    readable = {name for name, bucket in platform.settings.minio.buckets.items() if bucket.engineers != "none"}
    starts = {(bucket, key.replace(_RUN_NAME, run).partition("{{")[0]) for bucket, key in places if bucket in readable}
    return {(bucket, start[: start.rfind("/") + 1]) for bucket, start in starts}


def _of_commit(commit: str, bucket: str, folder: str, store: Store) -> Iterator[Stored]:
    """Git's short ids grow with the repository, so either may be the longer one."""
    for entry in store.objects(bucket, folder + commit[:7], recursive=False):
        name = entry.key.removeprefix(folder).rstrip("/")
        if entry.key.endswith("/") and (name.startswith(commit) or commit.startswith(name)):
            yield from store.objects(bucket, entry.key)
