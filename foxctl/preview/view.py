"""The offline preview, for people and as JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from components.config import set_secret_command
from components.platform import Platform
from foxcore.cost.estimate import estimate_cost
from foxcore.objects.manifest import Json
from foxcore.objects.secret_words import hidden
from foxcore.rules.landings import WorkloadLanding, landings
from foxctl.checking.view import print_findings
from foxctl.cost_view import print_cost
from foxctl.preview.offline import Preview
from foxctl.preview.recorder import Resource
from foxctl.tables import print_table, printable

Row = Sequence[object]


def preview_json(preview: Preview) -> Json:
    return {
        "findings": [finding.to_json() for finding in preview.findings],
        "proof": preview.verdict.proof.to_json(),
        "resources": hidden([resource.to_json() for resource in preview.resources], preview.verdict.secrets),
        "cost": estimate_cost(preview.platform, preview.survey).to_json(),
        "notes": preview.platform.notes,
    }


def print_preview(preview: Preview, stack: str) -> None:
    if not preview.resources:
        print_findings(preview.findings, preview.verdict.proof)
        return
    platform, created = preview.platform, [resource for resource in preview.resources if resource.custom]
    protected = sum(resource.protect for resource in created)
    print(f"Stack {stack}: {len(created)} resources, {protected} of them protected.")
    print("This ran on Pulumi's mocks: no account, cluster or state was read.\n")

    print_table(["COMPONENT", "DECLARES"], _components(created))
    print_table(["POOL", "ZONE", "TYPE", "NODES", "TAINTS"], _pools(platform))
    print_table(["VOLUME", "ZONE", "SIZE", "HOLDS"], _volumes(platform))
    workloads = [row for landing in landings(preview.survey) for row in _workload(landing)]
    print_table(["WORKLOAD", "LANDS ON", "ZONE", "VOLUMES"], workloads)
    print_cost(estimate_cost(platform, preview.survey))

    notes = [*platform.notes]
    if preview.missing_secrets:
        notes.append(
            f"Before `pulumi up`, set {', '.join(preview.missing_secrets)}: {set_secret_command(stack, 'KEY')}"
        )
    print("".join(f"note: {printable(note)}\n" for note in notes))
    print_findings(preview.findings, preview.verdict.proof)


def _components(resources: list[Resource]) -> Iterator[Row]:
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for resource in resources:
        kind = "Provider" if resource.type.startswith("pulumi:providers:") else resource.type.rpartition(":")[2]
        kinds[(resource.parent or "").rpartition("::")[2]][kind] += 1
    for component, counts in kinds.items():
        yield component, ", ".join(kind if count == 1 else f"{count} x {kind}" for kind, count in counts.items())


def _pools(platform: Platform) -> Iterator[Row]:
    for pool in platform.pools.values():
        nodes = pool.min_nodes if pool.min_nodes == pool.max_nodes else f"{pool.min_nodes}-{pool.max_nodes}"
        yield pool.name, pool.zone, pool.node_type.name, nodes, ", ".join(map(str, pool.taints))


def _volumes(platform: Platform) -> Iterator[Row]:
    for claim in platform.site.claims.values():
        protection = ", protected" if platform.settings.volumes[claim.name].protected else ""
        yield claim.name, claim.zone, claim.size, ("cache" if claim.disposable else "data") + protection


def _workload(landing: WorkloadLanding) -> Iterator[Row]:
    """A row for each pool. One in brackets is used only when a run or a job asks for it."""
    for position, use in enumerate(sorted(landing.pools, key=lambda use: not use.is_default)):
        pool = use.pool if use.is_default else f"({use.pool})"
        yield "" if position else landing.workload, pool, use.zone, ", ".join(use.claims)
