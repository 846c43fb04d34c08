"""A stand-in for the few `scw` commands in our runbooks. Each copy carries the disk's files."""

from collections.abc import Sequence

from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxctl.console import progress
from foxctl.replacement import PROJECT, SNAPSHOT, VOLUME
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.scaleway.model import DEFAULT_ZONE, RefusalError

_TYPES = {"snapshot": SNAPSHOT, "volume": VOLUME}


def run_scw(cloud: Cloud, arguments: Sequence[str]) -> int:
    words = [word for word in arguments if "=" not in word and word != "--wait"]
    given = dict(word.split("=", 1) for word in arguments if "=" in word)
    try:
        _run(cloud, words, given, given.get("zone", DEFAULT_ZONE))
    except (RefusalError, KeyError) as refusal:
        progress(f"simulated Scaleway: {refusal}")
        return 1
    progress(f"[sandbox] Simulated: scw {' '.join(words[:3])}")
    return 0


def _run(cloud: Cloud, words: list[str], given: Json, zone: str) -> None:
    match words:
        case ["object", "bucket", "get" | "create", _]:
            pass
        case ["account", "project", "list"] if given.get("--output") == "template={{.ID}}":
            print(*(each.id for each in cloud.all(PROJECT) if each.name == given["name"]), sep="\n")
        case ["block", kind, "wait", uuid]:
            cloud.get(_TYPES[kind], f"{zone}/{uuid}")
        case ["block", kind, "delete", uuid]:
            cloud.delete(_TYPES[kind], f"{zone}/{uuid}")
        case ["block", "snapshot", "create", uuid]:
            print(cloud.create(SNAPSHOT, {"name": given["name"], "zone": zone, "volumeId": f"{zone}/{uuid}"}).uuid)
        case ["block", "snapshot", "export-to-object-storage"]:
            cloud.update(SNAPSHOT, f"{zone}/{given['snapshot-id']}", {"export": _object(given)})
        case ["block", "snapshot", "import-from-object-storage"]:
            source = next(
                (each for each in cloud.all(SNAPSHOT) if each.properties.get("export") == _object(given)), None
            )
            if source is None:
                raise RefusalError(f"the bucket {given['bucket']} has no object {given['key']}")
            copied = {"sizeInGb": source.properties["sizeInGb"], "import": _object(given)}
            cloud.create(SNAPSHOT, {"name": given["name"], "zone": zone, **copied})
        case ["block", "volume", "create"]:
            source_id = f"{zone}/{given['from-snapshot.snapshot-id']}"
            fields = {"name": given["name"], "zone": zone, "iops": int(given["perf-iops"]), "snapshotId": source_id}
            print(cloud.create(VOLUME, fields).uuid)
        case _:
            raise InputError(f"The sandbox's stand-in for scw does not know `{' '.join(words[:3])}`.")


def _object(given: Json) -> Json:
    return {"bucket": given["bucket"], "key": given["key"]}
