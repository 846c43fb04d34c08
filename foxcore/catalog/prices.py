"""Scaleway's prices for disks, addresses and control planes, from the dated table beside this file."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Price:
    eur: float | None
    """For one hour; None if unknown."""
    as_of: str = ""
    """The price's date, or else where it comes from."""


def list_price(item: str, zone: str) -> Price:
    entry = _table()["prices"].get(item)
    return Price(entry.get("by_zone", {}).get(zone, entry["eur"]), entry["as_of"]) if entry else Price(None)


def disk_kind(name: str) -> str:
    """Root volume types and Kapsule's StorageClasses have several names for one kind of disk."""
    return str(_table()["same_disk"].get(name, name))


@cache
def _table() -> Any:
    return json.loads(Path(__file__).with_name("prices.json").read_bytes())
