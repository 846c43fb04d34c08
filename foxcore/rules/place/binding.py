"""A claim must get a volume: one that its class makes, or a declared one that suits it."""

from collections.abc import Iterator

from foxcore.errors import nearest
from foxcore.objects.field import Field
from foxcore.placement.static_volumes import mismatch
from foxcore.pods.pod import spec_of
from foxcore.pods.workload import kind_of, namespace_of
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.inventory import MANY_NODES, Inventory
from foxcore.rules.place.neighbours import count_of
from foxcore.rules.place.provisioning import UNPROVED_CLAIM, provisioner_agrees
from foxcore.rules.survey import Survey

UNBOUND_CLAIM = Rule(
    "unbound-claim",
    "error",
    finds="A claim names a volume that is not declared or does not suit it, or its class makes no volumes and no "
    "declared one is left for it. Its pods stay Pending.",
    remedy="Remove `volumeName`, name a class that makes volumes, or declare the PersistentVolume. "
    "List a claim that is bound already under `external.claims`.",
)

_NEVER = "It would never be bound, and its pods would stay Pending."
_MOST_COPIES = 1000


def claims_in(survey: Survey) -> Iterator[tuple[str, str, Field]]:
    """The namespace, name and spec of each claim, and of each template that claims are made from."""
    created = [(body, each.namespace) for each in survey.workloads for body in each.notes.created]
    for body, namespace in (*((body, survey.namespace) for body in survey.objects), *created):
        if kind_of(body) == "PersistentVolumeClaim" and isinstance(body["spec"].value, dict | None):
            metadata = body["metadata"]
            yield namespace_of(body, namespace), (metadata["name"] or metadata["generateName"]).text, spec_of(body)
    for pod in survey.placed:
        for mount in pod.mounts:
            if mount.spec is not None:
                template = survey.inventory.template_of(pod.namespace, mount.first_claim)
                yield pod.namespace, mount.first_claim, spec_of(template) if template else mount.spec


def claims_get_a_volume(survey: Survey) -> Iterator[Finding]:
    inventory, holders = survey.inventory, _Holders()
    # The claim that a volume names, or that names it, has it first.
    claims = sorted(_each_copy(survey), key=lambda claim: not claim[2]["volumeName"])
    for namespace, name, spec in claims:
        if inventory.is_external("PersistentVolumeClaim", namespace, name) or spec["storageClassName"].is_open:
            continue
        if spec["volumeName"]:
            if not spec["volumeName"].is_open and (fault := _fault_of_named(inventory, namespace, name, spec, holders)):
                message = f"The claim {name} names the volume {spec['volumeName'].text}, which {fault[0]}. {_NEVER}"
                yield UNBOUND_CLAIM.at(spec["volumeName"], name, message, fault[1])
        elif inventory.needs_static_volume(spec):
            yield from _of_static(inventory, namespace, name, spec, holders)
        elif inventory.class_of(spec) is None and MANY_NODES & {mode.text for mode in spec["accessModes"]}:
            message = (
                f"The claim {name} names no class and asks for many nodes. Kapsule's default class is expected to be "
                "block storage, on which it would never be bound."
            )
            yield UNPROVED_CLAIM.at(spec["accessModes"], name, message, "Name a class such as `sfs-standard`.")
        elif not inventory.disk_for(spec, namespace, name):
            yield from provisioner_agrees(survey, namespace, name, spec)


def _each_copy(survey: Survey) -> Iterator[tuple[str, str, Field]]:
    """A StatefulSet has a claim for each pod, unless that claim is declared."""
    counts = {
        (pod.namespace, mount.first_claim): (mount.series, count_of(pod))
        for pod in survey.placed
        for mount in pod.mounts
        if mount.series
    }
    for namespace, name, spec in claims_in(survey):
        if (namespace, name) not in counts or spec.source.object.startswith("PersistentVolumeClaim/"):
            yield namespace, name, spec
            continue
        series, count = counts[namespace, name]
        is_scarce = spec["volumeName"] or survey.inventory.needs_static_volume(spec)
        names = (f"{series}-{number}" for number in range(min(count, _MOST_COPIES if is_scarce else 1)))
        own = (each for each in names if not survey.inventory.declared("PersistentVolumeClaim", namespace, each))
        yield from ((namespace, each, spec) for each in own)


class _Holders:
    """Gives each claim a volume of its own, if any way of sharing them out does."""

    def __init__(self) -> None:
        self.of_volume: dict[str, tuple[str, list[str]]] = {}

    def take(self, claim: str, volumes: list[str]) -> bool:
        if any(self.of_volume.get(volume, ("",))[0] == claim for volume in volumes):
            return True
        reached: dict[str, str | None] = dict.fromkeys(volumes)
        queue = list(reached)
        for volume in queue:
            if volume not in self.of_volume:
                while (previous := reached[volume]) is not None:
                    self.of_volume[volume], volume = self.of_volume[previous], previous
                self.of_volume[volume] = claim, volumes
                return True
            further = [each for each in self.of_volume[volume][1] if each not in reached]
            reached |= dict.fromkeys(further, volume)
            queue += further
        return False


def _fault_of_named(
    inventory: Inventory, namespace: str, name: str, spec: Field, holders: _Holders
) -> tuple[str, str] | None:
    wanted = spec["volumeName"].text
    if not (disk := inventory.declared("PersistentVolume", "", wanted)):
        meant = nearest(wanted, inventory.names("PersistentVolume", ""))
        fix = f"Remove `volumeName`, or declare the volume. If it is bound already, add {name} to `external.claims`."
        return "is not declared", f"Did you mean {meant!r}?" if meant else fix
    if owner := disk["spec"]["claimRef"]:
        is_its_own = (owner["namespace"].text or namespace, owner["name"].text) == (namespace, name)
        return None if is_its_own else (f"is reserved for {owner['name'].text}", "Correct the volume's `claimRef`.")
    if why := mismatch(spec, disk, inventory.class_of(spec)):
        return why, "Make the claim and the volume agree."
    if not holders.take(f"{namespace}/{name}", [wanted]):
        return f"{holders.of_volume[wanted][0]} names too", "Give each claim a volume of its own."
    return None


def _of_static(inventory: Inventory, namespace: str, name: str, spec: Field, holders: _Holders) -> Iterator[Finding]:
    class_name, disks = inventory.class_of(spec) or "", inventory.disks_for(spec, namespace, name)
    if holders.take(f"{namespace}/{name}", [disk["metadata"]["name"].text for disk in disks]):
        return
    of_class = inventory.disks_of_class(class_name)
    if disks:
        why = "other claims take every declared volume that suits it"
    elif of_class:
        why = f"{of_class[0].source.object} {mismatch(spec, of_class[0], None) or 'is reserved for another claim'}"
    else:
        why = "no PersistentVolume of that class is declared"
    cause = f"is on the class {class_name}, which makes no volumes" if class_name else "has an empty class"
    fix = "Declare a PersistentVolume that suits it, or name a class that makes volumes."
    if spec["selector"] and inventory.makes_volumes(class_name):
        cause, fix = "has a `selector`, so no volume is made for it", "Remove the selector, or declare such a volume."
    message = f"The claim {name} {cause}, and {why}. {_NEVER}"
    yield UNBOUND_CLAIM.at(spec["storageClassName"], "", message, fix)
