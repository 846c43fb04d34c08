"""What a pod names must exist, and its claims must have a zone."""

from collections import defaultdict
from collections.abc import Iterator

from foxcore.documents.origin import Location
from foxcore.errors import nearest, suggest
from foxcore.objects.field import Field
from foxcore.placement.pool import CSI_ZONE_LABEL
from foxcore.pods.pod import Reference
from foxcore.rules.finding import INVALID_FIELD, Finding, Rule, listing
from foxcore.rules.inventory import SHIPPED, Inventory
from foxcore.rules.place.binding import claims_in
from foxcore.rules.place.neighbours import for_later, is_dormant
from foxcore.rules.survey import Survey

UNDECLARED_REFERENCE = Rule(
    "undeclared-reference",
    "error",
    finds="A namespace, claim, Secret, ConfigMap, service account, Argo template, or storage, priority or runtime "
    "class is neither declared nor listed under `external`.",
    remedy="Correct the name, declare the object, or list it under `external`.",
)
MISSING_KEY = Rule(
    "missing-key",
    "error",
    finds="A Secret or a ConfigMap lacks a key that the pod requires. The container never starts.",
    remedy="Correct or add the key, or mark the reference `optional`.",
)
ZONELESS_CLAIM = Rule(
    "zoneless-claim",
    "warning",
    finds="A claim's storage class names no zone, or several, so its volume is wherever its first pod happened to run.",
    remedy="Use one of the stack's classes, or state the zone under `external`.",
)

_SETTING_AND_OUTCOME = {
    "Secret": ("secrets", "A pod that needs it cannot start."),
    "ConfigMap": ("configMaps", "A pod that needs it cannot start."),
    "ServiceAccount": ("serviceAccounts", "The API server refuses a pod that names it."),
    "PersistentVolumeClaim": ("claims", "A pod that mounts it stays Pending."),
    "StorageClass": ("storageClasses", "A claim on it never gets a volume."),
    "Namespace": ("namespaces", "The API server refuses any object in it."),
    "PriorityClass": ("priorityClasses", "The API server refuses a pod that names it."),
    "RuntimeClass": ("runtimeClasses", "The API server refuses a pod that names it."),
    "WorkflowTemplate": ("templates", "Argo refuses a workflow that calls it."),
    "ClusterWorkflowTemplate": ("templates", "Argo refuses a workflow that calls it."),
}


def references_of(survey: Survey) -> Iterator[tuple[str, Reference]]:
    """Each reference whose name is known, with the namespace that it is looked up in."""
    found = [(each.namespace, reference) for each in survey.workloads for reference in each.notes.references]
    found += [(pod.namespace, reference) for pod in survey.placed for reference in pod.references]
    found += [
        (namespace, Reference("StorageClass", spec["storageClassName"]))
        for namespace, name, spec in claims_in(survey)
        # A claim that is bound to a given volume needs no class to make one.
        if not spec["volumeName"]
        and not survey.inventory.disk_for(spec, namespace, name)
        and not survey.inventory.needs_static_volume(spec)
    ]
    found += [(survey.namespace, Reference("Namespace", name)) for name in _namespaces(survey)]
    return ((namespace, each) for namespace, each in found if each.name.text and not each.name.is_open)


def references_resolve(survey: Survey) -> Iterator[Finding]:
    inventory = survey.inventory
    missing: defaultdict[tuple[str, str, str, str | None, str], set[Location]] = defaultdict(set)
    for namespace, reference in references_of(survey):
        kind, name = reference.kind, reference.name.text
        if not inventory.has(kind, namespace, name):
            at, key = reference.name.cause.location, None
        elif reference.key_at and reference.key and not _has_key(inventory, namespace, reference):
            # An object with no keys at all is one cause, however many are asked of it.
            at, key = reference.key_at.cause.location, reference.key if inventory.keys(kind, namespace, name) else ""
        else:
            continue
        missing[kind, survey.namespace if kind in SHIPPED else namespace, name, key, at.file].add(at)

    dormant = _named_by_dormant_pods(survey) if missing else set()
    for (kind, namespace, name, key, _), places in missing.items():
        first, *others = sorted(places)
        also = (
            f" It is also named on line{'s' * (len(others) > 1)} {listing(str(each.line) for each in others)}."
            if others
            else ""
        )
        setting, outcome = _SETTING_AND_OUTCOME[kind]
        qualified = name if namespace == survey.namespace else f"{namespace}/{name}"
        if key is not None:
            lacks, fix = "keys at all", "Add its keys, or remove it and list it under `external` if others fill it."
            if key:
                lacks, fix = f"key {key!r}", suggest(key, inventory.keys(kind, namespace, name) or ())
            message = f"The {kind} {qualified} has no {lacks}. {outcome}{also}"
            finding = MISSING_KEY.about(f"{kind}/{qualified}", first, key, message, fix)
        else:
            meant = nearest(name, [*inventory.names(kind, namespace), *SHIPPED.get(kind, ())])
            fix = f"Did you mean {meant!r}? If not, declare" if meant else "Declare"
            finding = UNDECLARED_REFERENCE.about(
                f"{kind}/{qualified}",
                first,
                "",
                f"The {kind} {qualified} is neither declared nor listed as external. {outcome}{also}",
                f"{fix} it, or add {qualified} to `external.{setting}` in the stack file if others create it.",
            )
        yield for_later(finding) if places <= dormant else finding


def _named_by_dormant_pods(survey: Survey) -> set[Location]:
    references = (each for pod in survey.placed if is_dormant(pod) for each in pod.references)
    return {field.cause.location for each in references for field in (each.name, each.key_at) if field}


def _classes_for_data(survey: Survey) -> list[str]:
    """Those of one zone; of these, the ones that retain their disks, if any does."""
    inventory = survey.inventory
    zonal = [name for name in inventory.names("StorageClass", "") if inventory.class_has_zone(name)]
    bodies = {name: inventory.declared("StorageClass", "", name) for name in zonal}
    return [name for name, body in bodies.items() if body and body["reclaimPolicy"].text == "Retain"] or zonal


def claims_have_a_zone(survey: Survey) -> Iterator[Finding]:
    inventory = survey.inventory
    consequence = "so its volume is wherever its first pod happened to run, and a pod in another zone stays Pending"
    for namespace, name, spec in claims_in(survey):
        volume, class_name = inventory.volume_for(spec, namespace, name), spec["storageClassName"]
        if volume.is_block and not volume.takes_one_node:
            message = "A block volume attaches to one node at a time, so this claim would never be bound."
            yield INVALID_FIELD.at(spec["accessModes"], name, message, "Write ReadWriteOnce, or use File Storage.")
        elif volume.lacks_zone and (disk := inventory.disk_for(spec, namespace, name)):
            if volume.is_block:
                message = f"{disk.source.object} has no `nodeAffinity`, so its pods may land in another zone."
                fix = f"Require {CSI_ZONE_LABEL} to be the disk's zone."
                yield ZONELESS_CLAIM.at(disk["spec"], name, message, fix)
        elif volume.lacks_zone:
            which = f"the class {class_name.text}" if class_name else "the default class"
            classes = listing(_classes_for_data(survey), "or")
            fix = f"For a new claim, use {classes}. For a bound one, state its `zone` in the stack file."
            fault = "allows several zones" if volume.may_be_anywhere else "names no zone"
            message = f"The claim {name} is on {which}, which {fault}, {consequence}."
            yield ZONELESS_CLAIM.at(class_name.cause, name, message, fix)

    external = {
        mount.name.text: mount.name
        for placed in survey.placed.values()
        for mount, volume in placed.volumes
        if volume.lacks_zone
        and mount.spec is None
        and not inventory.declared("PersistentVolumeClaim", placed.pod.namespace, mount.name.text)
        and not inventory.template_of(placed.pod.namespace, mount.name.text)
    }
    for name, at in external.items():
        message = f"The external claim {name} has no stated zone, so the rules cannot tell whether its pods reach it."
        fix = f"Under `external.claims`, write {{name: {name}, zone: ...}}."
        yield ZONELESS_CLAIM.about(f"PersistentVolumeClaim/{name}", at.location, name, message, fix)


def _namespaces(survey: Survey) -> list[Field]:
    """Wherever an object or a pod is put outside the stack's namespace."""
    bodies = (*survey.objects, *(body for each in survey.workloads for body in each.notes.created))
    # The API server ignores the namespace of a cluster-wide kind, and a custom one is known only by its name.
    written = [body["metadata"]["namespace"] for body in bodies if not body["kind"].text.startswith("Cluster")]
    seen = {name.text for name in written}
    written += [pod.at.holding(pod.namespace) for pod in survey.placed if pod.namespace not in seen]
    return [name for name in written if name.text != survey.namespace]


def _has_key(inventory: Inventory, namespace: str, reference: Reference) -> bool:
    keys = inventory.keys(reference.kind, namespace, reference.name.text)
    return keys is None or reference.key in keys
