"""What comes before the first `pulumi up`: from then on, one wrong edit could delete a claim."""

from datetime import UTC, datetime, timedelta

from foxctl.adoption.plan import Plan
from foxctl.live.account import Account
from foxctl.live.disk_commands import retain, snapshot
from foxctl.live.inventory import Inventory

_RECENT = timedelta(days=1)


def protect_data(plan: Plan, cluster: Inventory, account: Account) -> None:
    """Every claim but the stack's caches, whoever manages it."""
    volumes = plan.settings["volumes"].values()
    caches = {each["importId"] for each in volumes if each.get("disposable")}
    data = {key: volume for key in cluster.claims if key not in caches and (volume := cluster.volume_of(key))}
    plan.safety_commands += [retain(volume) for volume in data.values() if not volume.is_retained]
    for key, volume in data.items():
        if account.disk(volume.disk) is None:
            plan.notes.append(f"{key} is on no Block Storage volume of the project. Back it up yourself, first.")
        elif all(each.created < datetime.now(UTC) - _RECENT for each in account.snapshots_of(volume.disk)):
            plan.safety_commands.append(snapshot(account, volume, f"safety-{cluster.claims[key].name}"))
