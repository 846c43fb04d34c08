"""What each thing costs for an hour: the stack file's price, else the catalog's, else unknown."""

from collections import defaultdict

from foxcore.catalog.node_types import catalog
from foxcore.catalog.prices import Price, disk_kind, list_price
from foxcore.cost.amount import Amount
from foxcore.design import PricedDesign
from foxcore.objects.manifest import Json
from foxcore.parts.bundle import OffSiteData
from foxcore.placement.pool import BLOCK_PROVISIONER, Pool

_OWN = "the stack file"
_DEFAULT_DISK = "sbs_5k"


class Rates:
    def __init__(self, platform: PricedDesign) -> None:
        self._billing = platform.billing
        self._own = platform.billing.prices
        self._classes = {each.name: each.body for each in platform.objects if each.kind == "StorageClass"}
        self.dates: dict[str, set[str]] = defaultdict(set)
        """For each date or source, the prices from it that were looked up."""

    def instance(self, pool: Pool) -> Amount:
        name = pool.node_type.name
        correction = self._billing.node_types.get(name)
        as_of = _OWN if correction and pool.zone in correction.hourly_eur else catalog().as_of
        price = Price(pool.node_type.hourly_eur.get(pool.zone), as_of)
        return self._rate("nodes", f"nodeTypes.{name}.hourlyEur.{pool.zone}", None, price)

    def root_volume(self, pool: Pool) -> Amount:
        return self._gb(pool.root_volume_type, pool.zone) * pool.root_volume_gb

    def address(self, pool: Pool) -> Amount:
        if not pool.public_ip:
            return Amount()
        listed = list_price("address", pool.zone)
        return self._rate("addresses", "prices.addressHourlyEur", self._own.address_hourly_eur, listed)

    def node(self, pool: Pool) -> Amount:
        return self.instance(pool) + self.root_volume(pool) + self.address(pool)

    def control_plane(self) -> Amount:
        listed = list_price(self._billing.control_plane, self._billing.zone)
        return self._rate("control plane", "prices.controlPlaneHourlyEur", self._own.control_plane_hourly_eur, listed)

    def load_balancer(self) -> Amount:
        own = self._own.load_balancer_hourly_eur
        return self._rate("load balancers", "prices.loadBalancerHourlyEur", own, Price(None))

    def off_site(self, data: OffSiteData) -> tuple[Amount, Amount]:
        """To keep a GB for an hour, and to read one."""
        kept, read = (
            list_price(item, self._billing.zone) if data.has_list_prices else Price(None)
            for item in ("object_gb", "object_read_gb")
        )
        return (
            self._rate("object storage", "prices.objectGbHourlyEur", self._own.object_gb_hourly_eur, kept),
            self._rate("object storage", "prices.objectReadGbEur", self._own.object_read_gb_eur, read),
        )

    def claimed_gb(self, storage_class: str | None, zone: str) -> Amount:
        """A claim that names no class is taken to get 5K block storage."""
        name = storage_class or _DEFAULT_DISK
        if name not in self._own.gb_hourly_eur and name in self._classes:
            name = _disk_of(self._classes[name]) or name
        return self._gb(name, zone)

    def _gb(self, name: str, zone: str) -> Amount:
        kind = disk_kind(name)
        own = self._own.gb_hourly_eur.get(name, self._own.gb_hourly_eur.get(kind))
        return self._rate("volumes", f"prices.gbHourlyEur.{kind}", own, list_price(kind, zone))

    def _rate(self, what: str, setting: str, own: float | None, listed: Price) -> Amount:
        price = listed if own is None else Price(own, _OWN)
        if price.eur is None:
            return Amount(lacks=frozenset([setting]))
        self.dates[price.as_of].add(what)
        return Amount(price.eur)


def _disk_of(storage_class: Json) -> str | None:
    if storage_class.get("provisioner") != BLOCK_PROVISIONER:
        return None
    parameters = storage_class.get("parameters")
    return "sbs_15k" if isinstance(parameters, dict) and str(parameters.get("iops")) == "15000" else _DEFAULT_DISK
