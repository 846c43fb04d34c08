"""The commands that keep a disk safe. Adoption and doctor both print them."""

from foxctl.live.account import Account
from foxctl.live.objects import Volume
from foxctl.shell import command, compact, kubectl


def retain(volume: Volume) -> str:
    patch = compact({"spec": {"persistentVolumeReclaimPolicy": "Retain"}})
    return kubectl("patch", "pv", volume.name, f"--patch={patch}")


def snapshot(account: Account | None, volume: Volume, name: str) -> str:
    where = f"zone={volume.zone}"
    return scw_in_project(account, "block", "snapshot", "create", volume.disk, f"name={name}", where, "--wait")


def scw_in_project(account: Account | None, *words: object) -> str:
    """For a command that makes something. Left to itself, scw would use the key's default project."""
    return command("scw", *words, *([f"project-id={account.project_id}"] if account else []))
