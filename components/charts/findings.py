"""A finding about what a lock holds. Nobody wrote that object, so it says which one it is and what can be changed."""

from collections.abc import Sequence
from dataclasses import replace

from components.charts.lock import Entry
from foxcore.objects.field import Field
from foxcore.objects.manifest import Manifest
from foxcore.rules.finding import Finding

_MADE_AT_RUN_TIME = {"Secret": "secrets", "ConfigMap": "configmaps"}


def explained(entry: Entry, objects: Sequence[Manifest], finding: Finding) -> Finding:
    kind, _, name = finding.object.partition("/")
    message = finding.message if name in finding.message else f"{finding.object}: {finding.message}"
    if entry.settings.manifest:
        how = "To change an object of this manifest, put one of its kind and name in manifests/."
    else:
        how = f"To change what the chart makes, edit `charts.{entry.name}.values` and lock it again."
    finding = replace(finding, message=message, fix=f"{finding.fix} {how}")
    if finding.rule == "undeclared-reference" and _a_job_may_create(_MADE_AT_RUN_TIME.get(kind), objects):
        return replace(finding, severity="warning", message=f"{message} One of the chart's Jobs may create it.")
    return finding


def _a_job_may_create(resource: str | None, objects: Sequence[Manifest]) -> bool:
    rules = (rule for each in objects if each.kind in ("Role", "ClusterRole") for rule in Field.of(each)["rules"])
    return (
        resource is not None
        and any(each.kind == "Job" for each in objects)
        and any(
            {resource, "*"} & {each.text for each in rule["resources"]}
            and {"create", "*"} & {each.text for each in rule["verbs"]}
            for rule in rules
        )
    )
