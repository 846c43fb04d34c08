"""Finds pool selectors, and puts the pool's zone beside those that lack one."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from foxcore.argo.library import ARGO_KINDS, workflow_spec
from foxcore.documents.origin import KeyPath, Origin
from foxcore.documents.yaml_reader import FIRST_LINE
from foxcore.objects.embedded import EmbeddedError, embedded_toml, embedded_yaml
from foxcore.objects.field import Field, Source
from foxcore.objects.manifest import Manifest
from foxcore.placement.labels import ZONE_LABELS
from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL, Pool
from foxcore.placement.zone_lines import Entry, add_zone_lines
from foxcore.pods.workload import kind_of

_WORKFLOW_PARAMETER = re.compile(r"\{\{\s*workflow\.parameters\.([\w-]+)\s*\}\}")
_SELECTORS = ("nodeSelector", "node_selector")
_EMBEDDED = {
    "podSpecPatch": embedded_yaml,
    "manifest": embedded_yaml,
    "config": embedded_toml,
    "configOverride": embedded_toml,
}


@dataclass(frozen=True)
class PoolSelector:
    selector: Field
    document: Field

    @property
    def is_paired(self) -> bool:
        return any(label in self.selector for label in ZONE_LABELS)

    def entry(self, pools: Mapping[str, Pool]) -> Entry:
        line = self.selector[POOL_LABEL].location.line
        return Entry(line, self.selector.plain(), None if self.is_paired else self.zone(pools))

    def zone(self, pools: Mapping[str, Pool]) -> str | None:
        """None when the pool is unknown, or when a parameter may choose among pools in several zones."""
        pool = self.selector[POOL_LABEL]
        names = (self._enum_of(pool) or pools) if pool.is_open else [pool.text]
        zones = {pools[name].zone for name in names if name in pools}
        return zones.pop() if len(zones) == 1 else None

    def _enum_of(self, pool: Field) -> list[str]:
        match = _WORKFLOW_PARAMETER.fullmatch(pool.text)
        for parameter in workflow_spec(self.document)["arguments"]["parameters"]:
            if match and parameter["name"].text == match[1]:
                return [value.text for value in parameter["enum"]]
        return []


def pool_selectors(document: Field, within: Field | None = None) -> Iterator[PoolSelector]:
    """Those in patches, resource manifests and a runner's TOML too."""
    for field in (document if within is None else within).find(*_SELECTORS, *_EMBEDDED):
        if field.key in _SELECTORS and POOL_LABEL in field:
            yield PoolSelector(field, document)
        elif field.key in _EMBEDDED and POOL_LABEL in field.text:
            with suppress(EmbeddedError):
                yield from pool_selectors(document, _EMBEDDED[field.key](field))


def pair_zones(manifest: Manifest, pools: Mapping[str, Pool]) -> Manifest:
    """Only Argo's objects are changed: a new selector would restart the pods of any other workload."""
    document = Field.of(manifest)
    if kind_of(document) not in ARGO_KINDS:
        return manifest
    changes: dict[KeyPath, Any] = {}
    lines: dict[KeyPath, int] = {}
    for field in document.find("nodeSelector", *_EMBEDDED):
        if field.key == "nodeSelector" and POOL_LABEL in field:
            if zone := PoolSelector(field, document).entry(pools).missing_zone:
                changes[*field.path, ZONE_LABEL] = zone
        elif field.key in _EMBEDDED and POOL_LABEL in field.text:
            changes[field.path] = _paired_text(field, document, pools)
            lines |= _lines_in_file(field, changes[field.path])
    if not changes:
        return manifest
    body = deepcopy(manifest.body)
    for (*parents, key), value in changes.items():
        holder: Any = body
        for parent in parents:
            holder = holder[parent]
        holder[key] = value
    return replace(manifest, body=body, origin=replace(manifest.origin, lines={**manifest.origin.lines, **lines}))


def _lines_in_file(written: Field, paired: str) -> dict[KeyPath, int]:
    """So that a finding below an added line still points at the line that the team wrote."""
    before, kept = written.text.split("\n"), 0
    lines: dict[KeyPath, int] = {}
    for number, line in enumerate(paired.split("\n") if written.is_block else (), 1):
        kept += POOL_LABEL in line or before[kept : kept + 1] == [line]
        lines[*written.path, FIRST_LINE, number] = written.location_of_line(kept).line
    return lines


def _paired_text(field: Field, document: Field, pools: Mapping[str, Pool]) -> str:
    alone = Source(field.source.object, Origin("", lines={(field.key, FIRST_LINE): 1}))

    def read(text: str) -> list[Entry]:
        return [found.entry(pools) for found in pool_selectors(document, Field(text, alone, (field.key,)))]

    return add_zone_lines(field.text, read)
