"""The bytes of the simulated account: a folder for each disk and each snapshot."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from foxctl import replacement as types
from foxctl.sandbox.scaleway.model import Account, Resource, uuid_of
from foxctl.sandbox.state import remove_tree

_HOLD_BYTES = (types.VOLUME, types.SNAPSHOT)


def disk_folder(sandbox: Path, disk_id: str) -> Path:
    return sandbox / "disks" / f"id-{uuid_of(disk_id)}"


def buckets_folder(sandbox: Path) -> Path:
    """What the stand-in for object storage serves."""
    return sandbox / "buckets"


def fill(sandbox: Path, account: Account, new: Resource) -> None:
    """A snapshot gets the files of its disk or of the export that it imports, and a disk those of its snapshot."""
    if new.type not in _HOLD_BYTES:
        return
    fields, folder = new.properties, disk_folder(sandbox, new.id)
    source = fields.get("snapshotId") or fields.get("volumeId")
    if imported := fields.get("import"):
        source = next((one.id for one in account.all(types.SNAPSHOT) if one.properties.get("export") == imported), None)
    if source is None:
        (folder / "lost+found").mkdir(parents=True)  # As on a new ext4 file system.
        return
    try:
        shutil.copytree(disk_folder(sandbox, source), folder, symlinks=True)
    except shutil.Error as error:
        # A file of a disk in use may go while it is copied.
        if any(os.path.lexists(file) for file, _, _ in error.args[0]):
            raise


def erase(sandbox: Path, gone: Resource) -> None:
    if gone.type in _HOLD_BYTES:
        folder = disk_folder(sandbox, gone.id)
        # Moved aside first, so that a process that still writes to the disk cannot keep it alive.
        with suppress(OSError):
            remove_tree(folder.rename(folder.with_suffix(".erased")))
