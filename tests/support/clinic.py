"""A small stack, with a stand-in cluster and account that match it. A test breaks one thing and asks doctor."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from components.loader import load_platform
from foxcore.catalog.node_types import catalog
from foxcore.placement.pool import CSI_ZONE_LABEL
from foxctl.doctor.case import Case
from foxctl.doctor.examine import examine
from foxctl.doctor.gather import new_draft
from foxctl.live.account import Account, Disk, KapsulePool, Snapshot
from foxctl.live.state import Recorded, StackState
from foxctl.yaml_writer import dump_yaml
from tests.support.live import RIGHT, WRONG, cluster_of, node, uuid
from tests.support.stacks import write_project

CLUSTER = f"fr-par/{uuid('cluster')}"
POOL = {"nodeType": "PRO2-S", "min": 1, "max": 1}
MISPLACED = POOL | {"zone": WRONG}
MAY_WAIT = (
    *("backup-pending", "csi-label", "external-entry", "import-ids", "minio", "missing-disk", "old-volume"),
    *("pending:", "pool-health", "pool-version", "snapshot", "spent-waiver", "tag-labels", "unclaimed-gpu"),
    "unprotected",
)
"""The checks that can be less than an error. In every test, a finding of any other must fail the run."""


def kapsule_pool(name, zone=RIGHT, **fields):
    labels = {CSI_ZONE_LABEL: zone}
    node_type = catalog().node_types["PRO2-S"]
    usual = KapsulePool(f"fr-par/{uuid(name)}", name, zone, node_type, "1.35.9", 1, 1, 1, False, labels=labels)
    return replace(usual, **fields)


def disk(name, zone=RIGHT, **fields):
    """Behind the claim of this name."""
    return Disk(uuid(name), zone, name, **fields)


def snapshot(of, name="safety", zone=RIGHT, hours_ago=1, **fields):
    return Snapshot(uuid(name), zone, name, datetime.now(UTC) - timedelta(hours=hours_ago), of and uuid(of), **fields)


def account_of(*things):
    def only(kind):
        return tuple(each for each in things if isinstance(each, kind))

    network = {"name": "net", "importId": f"fr-par/{uuid('net')}"}
    cluster = {"name": "c", "version": "1.35.9", "type": "kapsule", "importId": CLUSTER, "network": network}
    pools = {pool.name: pool for pool in only(KapsulePool)}
    return Account(CLUSTER, uuid("project"), cluster, pools, only(Disk), only(Snapshot))


def recorded(kind, name, identifier=None):
    return Recorded(f"urn:pulumi:prod::foxhunt::x:{kind}::{name}", f"x:{kind}", identifier or name, {})


class Clinic:
    def __init__(self, folder):
        self.folder = folder

    def case(self, *things, pools=None, manifests=None, keys=True, state=None, leave=(), **settings):
        """`things` are objects, disks, snapshots and live pools. A declared pool is live, with a node, unless given."""
        pools = {"platform": POOL, **(pools or {})}
        off = {"enabled": False}
        config = {"zone": RIGHT, "pools": pools, "minio": off, "argo": off, "workflows": off} | settings
        project = write_project(self.folder, manifests=manifests)
        project.stack_file.write_text(dump_yaml({"config": {f"foxhunt:{key}": each for key, each in config.items()}}))
        platform = load_platform(project)

        given = {each.name for each in things if isinstance(each, KapsulePool)}
        live = [kapsule_pool(name, each.get("zone", RIGHT)) for name, each in pools.items() if name not in given]
        objects = [each for each in things if isinstance(each, dict | list)]
        cluster = cluster_of(*(node(pool.name, pool.zone) for pool in live), *objects)
        account = account_of(*live, *things)
        deployed = (
            recorded("Cluster", "cluster", CLUSTER),
            *(recorded("Pool", name, account.pools[name].id) for name in pools),
            *(recorded(*manifest.identity) for manifest in platform.manifests),
            *(recorded("Release", release.logical_name) for release in platform.releases),
        )
        state = state(StackState(deployed)) if state else StackState(deployed)
        return Case(project, platform, new_draft(project), cluster, account if keys else None, state, leave)

    def findings(self, *things, move=None, **options):
        found = examine(self.case(*things, **options), move)
        assert [each for each in found if each.severity != "error" and not each.check.startswith(MAY_WAIT)] == []
        return found

    def finding(self, check, *things, **options):
        [found] = [each for each in self.findings(*things, **options) if each.check == check]
        return found


def checks(findings):
    return [finding.check for finding in findings]


def in_order(commands, *parts):
    """Whether each part is in a later command than the one before it."""
    rest = iter(commands)
    return all(any(part in command for command in rest) for part in parts)
