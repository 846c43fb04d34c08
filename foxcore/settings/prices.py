"""Corrections to the catalog's prices. Those of nodes are under `nodeTypes`."""

from typing import Annotated

from pydantic import Field

from foxcore.settings.base import Model

Eur = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class PriceSettings(Model):
    gb_hourly_eur: dict[str, Eur] = Field(default_factory=dict)
    """The price of a GB-hour, by kind of disk (sbs_5k, sbs_15k, l_ssd) or by the name of a StorageClass."""
    object_gb_hourly_eur: Eur | None = None
    """The price of a GB-hour in the backup's bucket. The catalog has only Scaleway's."""
    object_read_gb_eur: Eur | None = None
    """The price of reading a GB from that bucket."""
    address_hourly_eur: Eur | None = None
    """The price of a node's public IPv4 address."""
    control_plane_hourly_eur: Eur | None = None
    """The price of the cluster's control plane."""
    load_balancer_hourly_eur: Eur | None = None
    """The price of a Service of type LoadBalancer, with its address. The catalog has none."""
