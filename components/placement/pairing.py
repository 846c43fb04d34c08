"""Finds pool selectors, and puts the pool's zone beside those that lack one."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import reduce
from operator import getitem

from components.kube.field import Field
from components.kube.manifest import Manifest
from components.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, ZONE_LABEL, Pool

ARGO_KINDS = ("Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate", "CronWorkflow")
_WORKFLOW_PARAMETER = re.compile(r"\{\{\s*workflow\.parameters\.([\w-]+)\s*\}\}")


@dataclass(frozen=True)
class PoolSelector:
    selector: Field
    document: Field

    @property
    def pool(self) -> Field:
        return self.selector[POOL_LABEL]

    @property
    def is_paired(self) -> bool:
        return ZONE_LABEL in self.selector or CSI_ZONE_LABEL in self.selector

    def zone(self, pools: Mapping[str, Pool]) -> str | None:
        """None when the pool is unknown, or is chosen by a parameter from pools in several zones."""
        names = [self.pool.text]
        if self.pool.is_open:
            names = self._declared_values() or list(pools)
        zones = {pools[name].zone for name in names if name in pools}
        return zones.pop() if len(zones) == 1 else None

    def _declared_values(self) -> list[str]:
        match = _WORKFLOW_PARAMETER.fullmatch(self.pool.text)
        spec = self.document["spec"]["workflowSpec"] or self.document["spec"]
        for parameter in spec["arguments"]["parameters"]:
            if match and parameter["name"].text == match[1]:
                return [value.text for value in (parameter["value"], *parameter["enum"]) if value]
        return []


def pool_selectors(document: Field) -> Iterator[PoolSelector]:
    for field in document.walk():
        if field.key == "nodeSelector" and POOL_LABEL in field:
            yield PoolSelector(field, document)


def pair_zones(manifest: Manifest, pools: Mapping[str, Pool]) -> Manifest:
    """Only Argo's objects are changed: a new selector would restart the pods of any other workload."""
    if manifest.kind not in ARGO_KINDS:
        return manifest
    zones = {
        found.selector.path: zone
        for found in pool_selectors(Field.of(manifest))
        if not found.is_paired and (zone := found.zone(pools))
    }
    if not zones:
        return manifest
    body = deepcopy(manifest.body)
    for path, zone in zones.items():
        reduce(getitem, path, body)[ZONE_LABEL] = zone  # type: ignore[arg-type]
    return replace(manifest, body=body)
