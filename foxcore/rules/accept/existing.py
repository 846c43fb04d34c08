"""Pulumi's Kubernetes provider refuses to create an object that exists, and its preview does not say so."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from foxcore.design import Design
from foxcore.documents.origin import KeyPath
from foxcore.objects.manifest import Manifest
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

ALREADY_EXISTS = Rule(
    "already-exists",
    "error",
    finds="The stack creates an object that `external` says exists, so `up` would fail on it. For the Secret of "
    "`gitSshKey`, this is a warning.",
    remedy="Add it to `imports`, or remove its entry if the stack has it already or it does not exist.",
)


@dataclass(frozen=True)
class Clash:
    manifest: Manifest
    entry: KeyPath


def clashes(design: Design) -> Iterator[Clash]:
    """What is both declared and external, imported or not."""
    external = design.external
    listed = {
        ("Secret", "secrets"): [each.name for each in external.secrets],
        ("ConfigMap", "configMaps"): [each.name for each in external.config_maps],
        ("ServiceAccount", "serviceAccounts"): external.service_accounts,
        ("Service", "services"): external.services,
        # An entry is also the way to state the zone of a claim that the stack has taken over.
        ("PersistentVolumeClaim", "claims"): ["" if each.zone else each.name for each in external.claims],
        ("StorageClass", "storageClasses"): [each.name for each in external.storage_classes],
        ("WorkflowTemplate", "templates"): external.templates,
        ("Namespace", "namespaces"): [each.name for each in external.namespaces],
        ("PriorityClass", "priorityClasses"): external.priority_classes,
        ("RuntimeClass", "runtimeClasses"): external.runtime_classes,
    }
    declared = {manifest.identity: manifest for manifest in design.manifests}
    for (kind, setting), names in listed.items():
        for index, name in enumerate(names):
            if manifest := declared.get((kind, name)) or declared.get((kind, f"{design.default_namespace}/{name}")):
                yield Clash(manifest, ("external", setting, index))


def nothing_is_created_twice(survey: Survey) -> Iterator[Finding]:
    for clash in clashes(survey.platform):
        manifest = clash.manifest
        if manifest.lifecycle.import_id:
            continue
        message = f"The stack creates {manifest}, and `external` says that it exists. Then `up` would fail on it."
        fix = (
            f"If others made it, add {manifest.kind}/{manifest.logical_name} to `imports`. "
            "If the stack has it already, or it does not exist, remove this entry."
        )
        place = survey.platform.stack_file.at(*clash.entry)
        finding = ALREADY_EXISTS.about(str(manifest), place, manifest.logical_name, message, fix)
        yield replace(finding, severity="warning") if manifest.lifecycle.is_listed_by_default else finding
