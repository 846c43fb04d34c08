"""Helm releases, read from the Secrets in which Helm records each revision."""

import base64
import gzip
import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import yaml

from foxcore.objects.manifest import Json
from foxctl.live.inventory import Inventory
from foxctl.live.objects import Live


@dataclass(frozen=True)
class Release:
    namespace: str
    name: str
    revisions: list[Live] = field(repr=False)
    """The oldest first."""

    def __str__(self) -> str:
        return f"Helm release {self.key}"

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def status(self) -> str:
        return self.revisions[-1].labels["status"]

    @property
    def last_good_revision(self) -> int | None:
        good = [each for each in self.revisions if each.labels["status"] in ("deployed", "superseded")]
        return _number(good[-1]) if good else None

    @property
    def chart(self) -> Json:
        """Its Chart.yaml."""
        return dict(self._record["chart"]["metadata"])

    @property
    def values(self) -> Json:
        """What it was given, with --set too, so this may hold secrets."""
        return self._record.get("config") or {}

    @property
    def objects(self) -> list[Json]:
        """What Helm last applied."""
        return [each for each in yaml.load_all(self._record.get("manifest", ""), yaml.CSafeLoader) if each]

    @cached_property
    def _record(self) -> Json:
        packed = base64.b64decode(base64.b64decode(self.revisions[-1].body["data"]["release"]))
        return dict(json.loads(gzip.decompress(packed) if packed.startswith(b"\x1f\x8b") else packed))


def read_releases(cluster: Inventory, namespace: str | None = None) -> dict[str, Release]:
    """By NAMESPACE/NAME."""
    revisions = defaultdict(list)
    for record in cluster.all(Live, "v1", "secrets", namespace, labelSelector="owner=helm"):
        revisions[record.namespace, record.labels["name"]].append(record)
    releases = [Release(*identity, sorted(records, key=_number)) for identity, records in sorted(revisions.items())]
    return {release.key: release for release in releases}


def _number(revision: Live) -> int:
    return int(revision.labels["version"])
