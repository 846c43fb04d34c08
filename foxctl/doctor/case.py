"""All that the checks know: the stack, the live cluster, and Scaleway's API and the state where they could be read."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from components.platform import Platform
from components.storage.settings import VolumeSettings
from components.storage.spec import CONTENT_LABEL
from foxcore.placement.pool import Pool
from foxcore.project import Project
from foxctl.doctor.draft import Draft
from foxctl.live.account import Account
from foxctl.live.inventory import Inventory
from foxctl.live.objects import Live, Volume
from foxctl.live.state import StackState

ADOPT_FIRST = "The stack does not manage this cluster yet. Adopt it first."


@dataclass
class Case:
    project: Project
    platform: Platform
    draft: Draft
    cluster: Inventory
    account: Account | None = None
    state: StackState | None = None
    leave: Collection[str] = ()
    """Pools and claims that are outside the stack's zone on purpose."""

    @property
    def namespace(self) -> str:
        return self.platform.default_namespace

    @property
    def zone(self) -> str:
        return self.platform.settings.zone

    @cached_property
    def is_adopted(self) -> bool:
        """Whether `pulumi up` would act on this cluster, and not create another."""
        if self.platform.settings.cluster.import_id:
            return True
        if self.state is not None:
            return any(each.kind == "Cluster" for each in self.state.resources)
        return any(each.is_pulumis for each in self.cluster.classes.values())

    @cached_property
    def pools(self) -> Mapping[str, Pool]:
        """As they really are. Without Scaleway's API: as the stack has them, in the zone of their nodes."""
        if self.account:
            return {name: pool.as_pool() for name, pool in self.account.pools.items()}
        zones = {node.pool: node.zone for node in self.cluster.nodes}
        return {name: replace(pool, zone=zones.get(name, pool.zone)) for name, pool in self.platform.pools.items()}

    @cached_property
    def misplaced_pools(self) -> dict[str, str]:
        """The zone of each pool that is in the wrong one."""
        zones = {node.pool: node.zone for node in self.cluster.nodes if node.pool}
        zones |= {name: pool.zone for name, pool in self.pools.items()}
        return {name: zone for name, zone in sorted(zones.items()) if zone != self.zone and name not in self.leave}

    @cached_property
    def bound(self) -> list[tuple[Live, Volume]]:
        pairs = [(claim, self.cluster.volume_of(key)) for key, claim in self.cluster.claims.items()]
        return [(claim, volume) for claim, volume in pairs if volume]

    @cached_property
    def misplaced_claims(self) -> dict[str, str]:
        """The zone of each claim whose volume is, or would be made, in the wrong one."""
        zones = {}
        for key, claim in self.cluster.claims.items():
            volume, settings = self.cluster.volume_of(key), self.settings_of(claim)
            zone = volume.zone if volume else settings and settings.zone
            if zone and zone != self.zone and not {key, claim.name} & {*self.leave}:
                zones[key] = zone
        return zones

    def settings_of(self, claim: Live) -> VolumeSettings | None:
        is_ours = claim.namespace == self.platform.site.namespace
        return self.platform.settings.volumes.get(claim.name) if is_ours else None

    def holds_data(self, claim: Live) -> bool:
        settings = self.settings_of(claim)
        return not settings.disposable if settings else claim.labels.get(CONTENT_LABEL) != "cache"

    def declares(self, live: Live) -> bool:
        return any(manifest.identity == (live.kind, live.key) for manifest in self.platform.manifests)
