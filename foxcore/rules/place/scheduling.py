"""Each pod must have a node: selectors, taints, fit and volume zones."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import takewhile

from foxcore.documents.origin import Location
from foxcore.errors import nearest, suggest
from foxcore.objects.field import Field
from foxcore.parts.chart_pods import values_of
from foxcore.placement.fit import VOLUMES, Obstacle
from foxcore.placement.labels import ZONE_LABELS, is_resource_name
from foxcore.placement.landing import node_of
from foxcore.placement.pairing import pool_selectors
from foxcore.placement.pool import GPU, POOL_LABEL, ZONE_LABEL, Pool
from foxcore.pods.pod import Pod
from foxcore.pods.requests import describe_amount, quantity, requested
from foxcore.pods.workload import kind_of
from foxcore.rules.accept import shapes
from foxcore.rules.accept.spelling import misshapen
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.place.neighbours import for_later, is_dormant
from foxcore.rules.survey import Placed, Survey

NO_MATCHING_POOL = Rule(
    "no-matching-pool",
    "error",
    finds="No pool has the labels that the pod's `nodeSelector` and required node affinity ask for. It stays Pending.",
    remedy="Name a pool that exists, and that pool's own zone.",
)
UNTOLERATED_TAINT = Rule(
    "untolerated-taint",
    "error",
    finds="Every pool that the pod selects has a taint that it does not tolerate. It stays Pending.",
    remedy="Add the toleration. In Argo, a template's `tolerations` replace the workflow's.",
)
DOES_NOT_FIT = Rule(
    "does-not-fit",
    "error",
    finds="The pod requests more CPU, memory, GPUs, disk or volumes than an empty node can allocate.",
    remedy="Request less, or choose a larger node type. A node allocates less than its instance's size.",
)
MISSING_ZONE = Rule(
    "missing-zone",
    "warning",
    finds="A pool selector has no zone beside it. If the pool is made again in another zone, the pod follows it, "
    "away from its volumes.",
    remedy="Run `foxctl check --fix`. In Argo's templates the stack adds the zone as it deploys them.",
    is_advice=True,
)
IDLE_GPU = Rule(
    "idle-gpu",
    "warning",
    finds="A pod runs on a GPU pool and requests no GPU. It wakes a paid node, and may share a card with another job.",
    remedy="Set a `nvidia.com/gpu` limit, or use a CPU pool.",
    is_advice=True,
)
VOLUME_ZONE = Rule(
    "volume-zone",
    "error",
    finds="The pod can run only in zones that its volume is not in. It stays Pending with "
    "`didn't match PersistentVolume's node affinity`.",
    remedy="Use a pool in the volume's zone, or move the volume.",
)

_Refusals = list[tuple[Pool, Obstacle]]


def pods_have_a_node(survey: Survey) -> Iterator[Finding]:
    """A variant that a job must ask for is judged by the reader of its chart."""
    for pod, placed in survey.placed.items():
        if pod.unknown_patch is None and pod.chosen_by is None:
            found = (_with_parameters(finding, pod) for finding in placement_findings(placed, survey))
            yield from map(for_later, found) if is_dormant(pod) else found


def placement_findings(placed: Placed, survey: Survey) -> Iterator[Finding]:
    return _landed(placed, survey) if placed.landing.pools else _refused(placed, survey)


def _with_parameters(finding: Finding, pod: Pod) -> Finding:
    """Each value may be fine alone, so an error names them all. Only those that place the pod are shown."""
    if not finding.is_error or not pod.parameters:
        return finding
    parts = [pod.spec.only(*shapes.PLACEMENT), *(each["resources"] for each in pod.containers)]
    texts = [field.text for part in (*parts, *(mount.name for mount in pod.mounts)) for field in part.walk()]
    used = {name: value for name, value in pod.parameters if value.text and any(value.text in each for each in texts)}
    if not used:
        return finding
    message = f"{finding.message} That is with {listing(f'{name}={value.text}' for name, value in used.items())}."
    causes = (value.cause for value in used.values())
    passed = next((each for each in causes if each.source.object != finding.object and each.source.origin.lines), None)
    if passed is None or finding.object != pod.at.source.object:
        return replace(finding, message=message)
    if pod.at.source.origin.lines:
        return replace(finding, message=f"{message} {passed.source.object} passes that at {passed.location}.")
    # The template is the stack's own, and has no line to correct.
    return replace(finding, message=message, location=passed.location, object=passed.source.object)


def _refused(placed: Placed, survey: Survey) -> Iterator[Finding]:
    refusals = placed.landing.refusals
    placement = placed.pod.spec.only(*shapes.PLACEMENT)
    if causes := [finding for finding in misshapen(placement, shapes.PLACEMENT) if finding.is_error]:
        yield from causes
    elif not refusals or refusals[0][1][0].kind in ("selector", "affinity"):
        yield _no_pool(placed, survey)
    else:
        yield from _obstacles_found(placed, refusals, survey)


def _obstacles_found(
    placed: Placed, refusals: Iterable[tuple[Pool, tuple[Obstacle, ...]]], survey: Survey
) -> Iterator[Finding]:
    """One finding for each kind of obstacle: several volumes in one wrong zone, say, have one cause."""
    by_kind: dict[str, _Refusals] = {}
    for pool, found in refusals:
        for obstacle in found:
            by_kind.setdefault(obstacle.kind, []).append((pool, obstacle))
    explainers: dict[str, Callable[[Placed, _Refusals], Finding]] = {
        "taint": _untolerated,
        "resource": partial(_too_large, survey),
        "volume": partial(_wrong_zone, survey),
    }
    for kind, of_kind in by_kind.items():
        yield explainers[kind](placed, of_kind)


def _no_pool(placed: Placed, survey: Survey) -> Finding:
    pod, pools = placed.pod, survey.pools
    selector, late = pod.spec["nodeSelector"], pools.late_labels(placed.demand)
    named = pools.nodes.get(selector[POOL_LABEL].text)
    for requirement in (each for each in placed.demand.selector if each.key not in late):
        key, (value,) = requirement.key, requirement.values
        if key == POOL_LABEL and not named:
            problem, fix = f"selects the pool {value!r}, which does not exist", suggest(value, pools.by_name)
            if not value and selector[key].given:
                fix = "Give the parameter a pool, or no `value` at all so that each run must pass one."
        elif is_resource_name(key) and key not in pools.labels:
            problem = f"selects {key}, which is a resource and no node's label"
            fix = f"Ask for {key} under `resources.limits`, and select a GPU pool by its name."
        elif key not in pools.labels:
            meant = nearest(key, pools.labels)
            problem = f"selects the label {key}, which no pool has"
            fix = f"Did you mean {meant!r}?" if meant else "Add it to a pool's `labels`, or remove it."
        elif named and not requirement.holds(named.labels):
            has = named.labels.get(key)
            problem = f"selects {requirement}, but its pool {named.name} has {has or 'no such label'}"
            fix = f"Write {has}, or select another pool." if has else "Remove it, or select another pool."
        elif value not in pools.values_of(key):
            problem, fix = f"selects {requirement}, which no pool has", suggest(value, pools.values_of(key))
        else:
            continue
        return NO_MATCHING_POOL.at(selector[key].cause, value, f"{pod.name} {problem}. {_outcome(pod)}", fix)

    asked = [
        *map(str, placed.demand.selector),
        *([f"the affinity {placed.demand.affinity}"] if placed.demand.affinity else []),
    ]
    at = pod.spec["affinity"]["nodeAffinity"] if placed.demand.affinity else selector
    message = f"{pod.name} asks for {listing(asked) or 'a node'}, and no pool matches. {_outcome(pod)}"
    return NO_MATCHING_POOL.at(at, at.key, message, f"Select one of the pools: {listing(pools.by_name, 'or')}.")


def _untolerated(placed: Placed, refusals: _Refusals) -> Finding:
    pod, (pool, obstacle) = placed.pod, refusals[0]
    taint = next(taint for taint in pool.taints if taint.key == obstacle.subject)
    toleration = json.dumps({"key": taint.key, "operator": "Exists", "effect": taint.effect}).replace('"', "")
    at = pod.spec["tolerations"] or _pool_field(placed)
    taints = listing(dict.fromkeys(each.reason.split()[-1] for other, each in refusals if other is pool))
    message = f"{pod.name} does not tolerate {taints}, which the pool {pool.name} has. {_outcome(pod)}"
    return UNTOLERATED_TAINT.at(at, taint.key, message, f"Add to its tolerations: {toleration}")


def _too_large(survey: Survey, placed: Placed, refusals: _Refusals) -> Finding:
    pod = placed.pod
    resource = refusals[0][1].subject
    of_resource = [refusal for refusal in refusals if refusal[1].subject == resource]
    pool = max(of_resource, key=lambda refusal: (refusal[0].allocatable.gpus, _size(refusal[0], resource)))[0]
    asks = [requested(holder["resources"]).get(resource) for holder in (pod.spec, *pod.containers)]
    at = max((ask for ask in asks if ask is not None), key=lambda ask: quantity(ask) or 0, default=pod.at)
    fix = "Mount fewer claims." if resource == VOLUMES else "Request less, or select a pool with larger nodes."
    if resource not in ("cpu", "memory", "ephemeral-storage", GPU, VOLUMES):
        fix = f"Did you mean {GPU!r}?" if "gpu" in resource.lower() else f"Remove it: no node offers {resource}."
    elif resource == GPU and not pool.allocatable.gpus:
        fix = "Select a GPU pool, or request no GPU."
    free, lacking = survey.pools.nodes[pool.name].allocatable, [each.subject for of, each in refusals if of is pool]
    has, needs = (
        listing(describe_amount(each, amounts.get(each, 0)) for each in lacking)
        for amounts in (free, dict(placed.demand.requests))
    )
    after_daemons = ""
    if free.get(resource) != node_of(pool).allocatable.get(resource):
        after_daemons = f" beside the DaemonSets ({listing(daemons_on(pool.name, resource, survey, but=pod))})"
    message = (
        f"{pod.name} does not fit, and would stay Pending. A node of the pool {pool.name} ({pool.node_type.name}) "
        f"can allocate {has}{after_daemons}, and the pod needs {needs}, all containers counted."
    )
    return DOES_NOT_FIT.at(at.cause, resource, message, fix)


def daemons_on(pool: str, resource: str, survey: Survey, but: Pod | None = None) -> list[str]:
    """The names of those that take some of the resource on each of the pool's nodes."""
    daemons = takewhile(lambda each: each.pod.lifetime == "daemon", survey.placed.values())
    return [
        each.pod.name
        for each in daemons
        if each.pod is not but and pool in each.landing.names and dict(each.demand.requests).get(resource)
    ]


def _size(pool: Pool, resource: str) -> int:
    return pool.allocatable.memory_bytes if resource == "memory" else pool.allocatable.millicpus


def _wrong_zone(survey: Survey, placed: Placed, refusals: _Refusals) -> Finding:
    pool, first = refusals[0]
    claims = list(dict.fromkeys(obstacle.subject for other, obstacle in refusals if other is pool))
    affinity = dict(placed.demand.volumes)[first.subject]
    there = listing(sorted(affinity.zones), "or") or f"on nodes with {affinity}"
    at = next(mount.name for mount, _ in placed.volumes if mount.name.text == first.subject)
    message = (
        f"{placed.pod.name} would run on the pool {pool.name} in {pool.zone}, but the volume of {listing(claims)} is "
        f"{'in ' if affinity.zones else ''}{there}. "
        "It would stay Pending: didn't match PersistentVolume's node affinity."
    )
    fix = "Select such a pool."
    if affinity.zones:
        fix = (
            f"Run it on a pool in {there}{_where_set(survey, 'pools', pool.name)}, "
            f"or move the volume to {pool.zone}{_where_set(survey, 'volumes', first.subject)}."
        )
    return VOLUME_ZONE.at(at.cause, f"{pool.name} {first.subject}", message, fix)


def _where_set(survey: Survey, section: str, name: str) -> str:
    """A pool or a volume that has a zone of its own is the likely cause, so its line is named."""
    platform = survey.platform
    thing = platform.pools.get(name) if section == "pools" else platform.claims.get(name)
    location = platform.stack_file.at(section, name, "zone")
    return f" (the zone of {name} is set at {location})" if thing and thing.has_own_zone else ""


def _landed(placed: Placed, survey: Survey) -> Iterator[Finding]:
    pod, landing = placed.pod, placed.landing
    selector = pod.spec["nodeSelector"]
    names_zone = any(label in selector for label in ZONE_LABELS) or (
        placed.demand.affinity and placed.demand.affinity.zones
    )
    if POOL_LABEL in selector and not names_zone:
        fix = f"Add {ZONE_LABEL}: {min(landing.zones)} beside it."
        fix += " `foxctl check --fix` does that." * _is_fixable(selector[POOL_LABEL], survey)
        if len(survey.pools.values_of(ZONE_LABEL)) > 1 and (selector[POOL_LABEL].given or len(landing.zones) > 1):
            fix = f"The pools are in several zones. Give {ZONE_LABEL} from a parameter too, or the pool an `enum`."
        yield MISSING_ZONE.at(
            selector[POOL_LABEL],
            selector[POOL_LABEL].text if not selector[POOL_LABEL].given else "parameter",
            f"{pod.name} selects a pool and no zone. Should the pool move to another zone, the pod follows it.",
            fix,
        )
    if pod.lifetime == "daemon":
        # Taints only keep a daemon away. On any other pool that it selects, it has a pod that must run.
        refusals = () if survey.pools.late_labels(placed.demand) else landing.refusals
        stuck = [refusal for refusal in refusals if refusal[1][0].kind in ("resource", "volume")]
        yield from _obstacles_found(placed, stuck, survey)
    elif landing.has_only_gpu_nodes and not placed.demand.gpus and not _asks_for_gpus_later(placed):
        yield IDLE_GPU.at(
            _pool_field(placed),
            pod.at["name"].text,
            f"{pod.name} runs on {listing(sorted(landing.names), 'or')} and requests no GPU. It wakes a GPU node, and "
            "the scheduler may put another job on the same card.",
            f"Give it a limit of {GPU}, or select a CPU pool.",
        )


def _is_fixable(pool: Field, survey: Survey) -> bool:
    return bool(pool.source.origin.lines) and pool.location in _fixable_lines(survey)


@lru_cache(maxsize=1)
def _fixable_lines(survey: Survey) -> set[Location]:
    """`--fix` edits a selector that is written out in a file of the team's, if its pool's zone is clear."""
    platform = survey.platform
    documents = [
        *(body for body in survey.objects if kind_of(body) in shapes.KINDS),
        *map(values_of, platform.team_values),
    ]
    return {
        each.selector[POOL_LABEL].location
        for document in documents
        if document.source.origin.lines and document.source.origin.file not in platform.untouchable_files
        for each in pool_selectors(document)
        if each.zone(platform.pools)
    }


def _asks_for_gpus_later(placed: Placed) -> bool:
    asks = (requested(container["resources"]).get(GPU) for container in placed.pod.containers)
    return any(ask is not None and quantity(ask) is None for ask in asks)


def _outcome(pod: Pod) -> str:
    return "It would run on no node." if pod.lifetime == "daemon" else "It would stay Pending."


def _pool_field(placed: Placed) -> Field:
    selector = placed.pod.spec["nodeSelector"]
    return selector[POOL_LABEL] or selector or placed.pod.at
