"""What is backed up, where each claim's Job must run, and what is left with one copy."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from components.backup.settings import OffSiteBackupSettings
from components.site import CACHE_BUCKET, CONTENT_LABEL, Site
from foxcore.argo.library import ARGO_KINDS
from foxcore.design import Claim
from foxcore.objects.field import Field
from foxcore.objects.guards import claim_templates
from foxcore.objects.manifest import Json, map_at, without_empty
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, ZONE_LABEL
from foxcore.pods.workload import claim_series

_SERVICES = ("Deployment", "StatefulSet", "ReplicaSet", "DaemonSet")


@dataclass(frozen=True)
class Source:
    kind: Literal["bucket", "claim"]
    name: str
    most_bytes: int
    placement: Json = field(default_factory=dict)
    """The fields that bring a pod to the claim."""

    def __str__(self) -> str:
        """The host of its snapshots."""
        return f"{self.kind}/{self.name}"

    @property
    def unheld(self) -> "Source":
        """For when its service is stopped: a pod that insisted on joining it would never start."""
        affinity = {"nodeAffinity": map_at(self.placement, "affinity", "nodeAffinity")}
        return replace(self, placement=without_empty(self.placement | {"affinity": without_empty(affinity)}))


@dataclass
class Coverage:
    sources: list[Source] = field(default_factory=list)
    uncovered: dict[str, str] = field(default_factory=dict)
    """Data that is not backed up, each as KIND/NAME with the reason."""

    @property
    def groups(self) -> list[list[Source]]:
        """What each CronJob backs up: all the buckets, or one claim."""
        buckets = [source for source in self.sources if source.kind == "bucket"]
        return [buckets] * bool(buckets) + [[source] for source in self.sources if source.kind == "claim"]

    @property
    def most_bytes(self) -> int:
        """The buckets share one disk."""
        return sum(group[0].most_bytes for group in self.groups)


def coverage_of(settings: OffSiteBackupSettings, site: Site) -> Coverage:
    coverage = Coverage()
    for name, found in [*_buckets(site), *_claims(settings, site)]:
        if not settings.enabled:
            coverage.uncovered[name] = ""
        elif name.partition("/")[2] in settings.exclude:
            coverage.uncovered[name] = "excluded"
        elif isinstance(found, str):
            coverage.uncovered[name] = found
        else:
            coverage.sources.append(found)
    return coverage


def _buckets(site: Site) -> Iterator[tuple[str, Source | str]]:
    store = site.store
    if store.claim in site.claims:
        room = int(parse_quantity(site.claims[store.claim].size))
        for name in sorted(set(store.buckets) - {CACHE_BUCKET}):
            yield f"bucket/{name}", Source("bucket", name, room) if store.backup_keys else "MinIO is adopted"


def _claims(settings: OffSiteBackupSettings, site: Site) -> Iterator[tuple[str, Source | str]]:
    others = [(manifest, Field.of(manifest)) for manifest in (*site.installed, *site.team)]
    written = [
        _team_claim(body, manifest.name, manifest.namespace or site.namespace, site)
        for manifest, body in others
        if manifest.kind == "PersistentVolumeClaim"
    ]
    claims = {each.name: each for each in written if each.namespace == site.namespace} | dict(site.claims)
    for each in (each for each in written if each.namespace != site.namespace):
        claims[f"{each.namespace}/{each.name}" if each.name in claims else each.name] = each
    for name, claim in sorted(claims.items()):
        if not claim.disposable and name != site.store.claim:
            placement = _placement(claim, settings, site) if settings.enabled else ""
            found = placement if isinstance(placement, str) else Source("claim", name, _bytes(claim), placement)
            yield f"claim/{name}", found
    for manifest, body in others:
        if manifest.kind == "StatefulSet":
            yield from ((f"claim/{series}-*", "made by a StatefulSet") for series in claim_series(body))
        elif manifest.kind not in ARGO_KINDS and claim_templates(manifest.body):
            yield f"claim/*{manifest.name}*", f"made by the operator of a {manifest.kind}"


def _team_claim(body: Field, name: str, namespace: str, site: Site) -> Claim:
    spec = body["spec"]
    zones = {pool.zone for pool in site.pools.values()}
    zone = next((zone for zone in zones if spec["storageClassName"].text.endswith(zone)), site.zone)
    return Claim(
        name,
        zone,
        spec["resources"]["requests"]["storage"].text,
        disposable=body["metadata"]["labels"][CONTENT_LABEL].text == "cache",
        takes_one_pod=any(mode.text == "ReadWriteOncePod" for mode in spec["accessModes"]),
        namespace=namespace,
    )


def _bytes(claim: Claim) -> int:
    try:
        return int(parse_quantity(claim.size))
    except ValueError:
        return 0  # A rule refuses such a claim.


def _placement(claim: Claim, settings: OffSiteBackupSettings, site: Site) -> Json | str:
    """Or why no pod of ours can reach it."""
    if claim.namespace != site.namespace:
        return f"in the namespace {claim.namespace}"
    if holder := _service_that_holds(claim, site):
        return "ReadWriteOncePod, and always in use" if claim.takes_one_pod else _beside(holder, claim)
    in_zone = [pool for pool in site.pools.values() if pool.zone == claim.zone and pool.max_nodes]
    if not in_zone:
        return f"no pool is in {claim.zone}"
    return min(
        in_zone, key=lambda pool: (pool.name != settings.pool, pool.node_type.gpus, not pool.min_nodes)
    ).placement


def _service_that_holds(claim: Claim, site: Site) -> Json | None:
    """Its pod template."""
    for manifest in (*site.team, *site.installed):
        spec = Field.of(manifest)["spec"]
        runs = manifest.kind in _SERVICES and manifest.namespace == claim.namespace and spec["replicas"].integer != 0
        volumes = spec["template"]["spec"]["volumes"]
        if runs and any(volume["persistentVolumeClaim"]["claimName"].text == claim.name for volume in volumes):
            return map_at(manifest.body, "spec", "template")
    return None


def _beside(template: Json, claim: Claim) -> Json:
    """A service never lets go of the volume, so the Job joins it on its node."""
    spec = map_at(template, "spec")
    same_node = {
        "topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": map_at(template, "metadata", "labels")},
    }
    affinity = {
        "nodeAffinity": map_at(spec, "affinity", "nodeAffinity"),
        "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [same_node]},
    }
    selector = map_at(spec, "nodeSelector")
    is_pinned = affinity["nodeAffinity"] or selector.keys() & {POOL_LABEL, ZONE_LABEL, CSI_ZONE_LABEL}
    return without_empty(
        {
            "nodeSelector": selector if is_pinned else {**selector, ZONE_LABEL: claim.zone},
            "tolerations": spec.get("tolerations"),
            "affinity": without_empty(affinity),
        }
    )
