"""What a runner's `node_selector_overwrite_allowed` lets a job do. It is matched, unanchored, on `key=value`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from components.runners.pods import Runner
from foxcore.catalog.node_types import catalog
from foxcore.objects.field import Field
from foxcore.objects.go_pattern import compile_go_pattern
from foxcore.placement.labels import ZONE_LABELS
from foxcore.placement.landing import Pools
from foxcore.placement.pool import POOL_LABEL
from foxcore.pods.pod import Pod


def selector_pattern(runner: Runner) -> Field:
    return runner.kubernetes["node_selector_overwrite_allowed"]


def escape(runner: Runner, pools: Pools) -> str | None:
    """An override that the pattern admits, and that is not one of the stack's pools. Raises re.error."""
    admits = compile_go_pattern(selector_pattern(runner).text).search
    own = runner.kubernetes["node_selector"]
    listed = [f"{POOL_LABEL}={name}" for name in pools.by_name if admits(f"{POOL_LABEL}={name}")]
    probes = [
        *(f"{label}={zone}" for label in ZONE_LABELS for zone in catalog().zones if zone != own[label].text),
        *(
            f"{POOL_LABEL}={name}"
            for name in ("any-pool", "anypool", *re.findall(r"\w[\w-]*", selector_pattern(runner).text))
            if name not in pools.by_name
        ),
        *(f"{override}-other" for override in listed),
        *(f"other.{override}" for override in listed),
        "any=label",
    ]
    return next((probe for probe in probes if admits(probe)), None)


def pool_variants(runner: Runner, job: Pod, pools: Pools) -> Iterator[Pod]:
    """The job on each other pool that it may choose. A pattern that escapes is reported, and gives none."""
    pattern, selector = selector_pattern(runner), job.spec["nodeSelector"]
    try:
        compiled = compile_go_pattern(pattern.text)
    except re.error:
        return
    if not pattern.text or escape(runner, pools):
        return
    for name in pools.by_name:
        if name != selector[POOL_LABEL].text and compiled.search(f"{POOL_LABEL}={name}"):
            chosen = selector.updated({POOL_LABEL: pattern.holding(name)})
            yield replace(job, spec=job.spec.updated({"nodeSelector": chosen}), chosen_by=pattern)
