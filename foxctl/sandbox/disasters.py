"""Losses that no command could cause, to rehearse docs/operate/recovery.md with."""

from foxcore.errors import suggest
from foxcore.project import NAMESPACE
from foxctl.replacement import BUCKET, BUCKET_POLICY, POOL, PROJECT, SNAPSHOT, VOLUME
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.scaleway.disks import buckets_folder
from foxctl.sandbox.scaleway.model import uuid_of
from foxctl.sandbox.simulation.view import View


def lose_disk(sandbox: Sandbox, claim: str) -> None:
    """The claim and its volume stay, and point at nothing."""
    view = View.of(sandbox.client)
    namesakes = [key for key in view.claims if key.partition("/")[2] == claim]
    key = claim if "/" in claim else namesakes[0] if len(namesakes) == 1 else f"{NAMESPACE}/{claim}"
    if key not in view.claims:
        raise SandboxError(f"The sandbox has no claim {key}. {suggest(key, view.claims)}")
    disk = uuid_of(view.disk_of(key) or "")
    with sandbox.cloud.edit() as account:
        if all(each.uuid != disk for each in account.all(VOLUME)):
            raise SandboxError(f"The claim {key} has no disk.")
        sandbox.cloud.erase(account, lambda each: each.uuid == disk)


def lose_zone(sandbox: Sandbox, zone: str) -> None:
    """Its disks, snapshots and nodes go, and nothing new can be made there. Its pools stay, with no node."""
    with sandbox.cloud.edit() as account:
        zones = {each.properties["zone"] for each in account.resources if "zone" in each.properties}
        if zone not in zones:
            raise SandboxError(f"The sandbox has nothing in {zone}. It uses: {', '.join(sorted(zones)) or 'no zone'}.")
        account.lost_zones.append(zone)
        sandbox.cloud.erase(account, lambda each: each.type in (VOLUME, SNAPSHOT) and account.is_lost(each))
        for pool in account.all(POOL):
            pool.nodes = [] if account.is_lost(pool) else pool.nodes


def lose_cluster(sandbox: Sandbox) -> None:
    """Only the buckets stay, with what git and the passphrase would give back: the stack file and its secrets."""
    sandbox.stop()
    with sandbox.cloud.edit() as account:
        sandbox.cloud.erase(account, lambda each: each.type not in (PROJECT, BUCKET, BUCKET_POLICY))
    sandbox.engine.forget_stack()
    files = [sandbox.cloud.stored.file, sandbox.controls.stored.file, buckets_folder(sandbox.state.folder)]
    sandbox.start(keep=[*files, *sandbox.engine.like_git, sandbox.state.commands, sandbox.state.programs])
