"""Pulumi's Kubernetes provider refuses to create an object that exists, and its preview does not say so."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from foxcore.design import Design
from foxcore.documents.origin import KeyPath
from foxcore.objects.manifest import Manifest, map_at
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

ALREADY_EXISTS = Rule(
    "already-exists",
    "error",
    finds="The stack creates an object that `external` says exists, so `up` would fail on it. For a chart's object, "
    "and for the Secret of `gitSshKey`, this is a warning.",
    remedy="Add it to `imports`, or remove its entry if the stack has it already or it does not exist.",
)


@dataclass(frozen=True)
class Clash:
    manifest: Manifest
    entry: KeyPath


def clashes(design: Design) -> Iterator[Clash]:
    """What is both declared and external, imported or not."""
    return _among(design.manifests, design)


def _among(manifests: Iterable[Manifest], design: Design) -> Iterator[Clash]:
    external = design.external
    listed = {
        ("Secret", "secrets"): [each.name for each in external.secrets],
        ("ConfigMap", "configMaps"): [each.name for each in external.config_maps],
        ("ServiceAccount", "serviceAccounts"): external.service_accounts,
        ("Service", "services"): external.services,
        ("PersistentVolumeClaim", "claims"): [each.name for each in external.claims],
        ("StorageClass", "storageClasses"): [each.name for each in external.storage_classes],
        ("WorkflowTemplate", "templates"): external.templates,
        ("ClusterWorkflowTemplate", "templates"): external.templates,
        ("Namespace", "namespaces"): [each.name for each in external.namespaces],
        ("PriorityClass", "priorityClasses"): external.priority_classes,
        ("RuntimeClass", "runtimeClasses"): external.runtime_classes,
    }
    declared = {manifest.identity: manifest for manifest in manifests}
    for (kind, setting), names in listed.items():
        for index, name in enumerate(names):
            if manifest := declared.get((kind, name)) or declared.get((kind, f"{design.default_namespace}/{name}")):
                clash = Clash(manifest, ("external", setting, index))
                if not _says_where_it_is_bound(design, clash):
                    yield clash


def _says_where_it_is_bound(design: Design, clash: Clash) -> bool:
    """Other rules ask for such an entry for a claim that is not one of `volumes`, which state that themselves."""
    manifest, (_, setting, index) = clash.manifest, clash.entry
    if setting != "claims" or (manifest.name in design.claims and manifest.namespace == design.default_namespace):
        return False
    return bool(design.external.claims[int(index)].zone or map_at(manifest.body, "spec").get("volumeName"))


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
    yield from _made_by_charts(survey.platform)


def _made_by_charts(design: Design) -> Iterator[Finding]:
    """Not certain: a chart can look for an object, and leave out one that it finds."""
    rendered = (each for release in design.releases if not release.lifecycle.import_id for each in release.rendered)
    for clash in _among(rendered, design):
        manifest, place = clash.manifest, design.stack_file.at(*clash.entry)
        message = f"A chart creates {manifest}, and `external` says that it exists. Helm refuses one that others made."
        fix = "Turn it off in the chart's values. If the chart has it already, or it does not exist, remove this entry."
        yield replace(
            ALREADY_EXISTS.about(str(manifest), place, manifest.logical_name, message, fix), severity="warning"
        )
