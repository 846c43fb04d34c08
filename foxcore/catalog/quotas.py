"""The quotas with which Scaleway starts an organization, from the dated table beside this file."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class DefaultQuota(NamedTuple):
    unverified: int
    verified: int
    """Once the organization's identity is verified."""


def default_nodes(node_type: str) -> DefaultQuota | None:
    pair = _table()["nodes"].get(node_type)
    return DefaultQuota(*pair) if pair else None


def default_block_gb() -> DefaultQuota:
    return DefaultQuota(*_table()["block_gb"])


@cache
def _table() -> Any:
    return json.loads(Path(__file__).with_name("quotas.json").read_bytes())
