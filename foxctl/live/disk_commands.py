"""The commands that keep a disk safe, or erase it. Adoption, doctor and smoke print them."""

from foxctl.live.account import Account, Disk, Snapshot
from foxctl.live.objects import Volume
from foxctl.shell import command, compact, kubectl


def retain(volume: Volume) -> str:
    patch = compact({"spec": {"persistentVolumeReclaimPolicy": "Retain"}})
    return kubectl("patch", "pv", volume.name, f"--patch={patch}")


def erased(volume: Volume) -> list[str]:
    disk = command("scw", "block", "volume", "delete", volume.disk, f"zone={volume.zone}")
    return [disk, kubectl("delete", "pv", volume.name)]


def snapshot(account: Account | None, volume: Volume, name: str) -> str:
    return created(account, "snapshot", str(volume.zone), volume.disk, f"name={name}")


def created(account: Account | None, kind: str, zone: str, *words: object) -> str:
    """Makes a snapshot or a volume, and waits for it. scw's own `--wait` gives up after five minutes."""
    create = scw_in_project(account, "block", kind, "create", *words, f"zone={zone}", "--output=template={{.ID}}")
    return f'(id=$({create}) && scw block {kind} wait "$id" {_until_available(zone)})'


def waited_for(kind: str, subject: Disk | Snapshot) -> str:
    return f"{command('scw', 'block', kind, 'wait', subject.uuid)} {_until_available(subject.zone)}"


def _until_available(zone: str) -> str:
    return command("terminal-status=available", "timeout=6h", f"zone={zone}")


def scw_in_project(account: Account | None, *words: object) -> str:
    """For a command that makes something. Left to itself, scw would use the key's default project."""
    return command("scw", *words, *([f"project-id={account.project_id}"] if account else []))
