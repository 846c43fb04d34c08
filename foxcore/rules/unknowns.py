"""What the rules could not read or know. None of it passes in silence."""

from collections.abc import Iterator

from foxcore.argo.library import ARGO_KINDS, workflow_spec
from foxcore.errors import nearest
from foxcore.objects.field import TAG, Field
from foxcore.parts.chart_pods import values_of
from foxcore.pods.plan import locks_held
from foxcore.pods.pod import Pod
from foxcore.pods.workload import Workload, kind_of
from foxcore.rules.finding import INVALID_FIELD, Finding, Rule
from foxcore.rules.survey import Survey

RUNTIME_VALUE = Rule(
    "runtime-value",
    "warning",
    finds="Where a pod runs, or what it needs, depends on a value that is known only at run time.",
    remedy="Give the parameter a default or an `enum`. `foxctl run` checks the values that it submits.",
)
UNCHECKED_WORKLOAD = Rule(
    "unchecked-workload",
    "warning",
    finds="The rules did not see all of a workload's pods: it was added in `__main__.py`, is of a kind that they "
    "do not know, or has too many variants.",
    remedy="Move it to `manifests/`, split it, or waive the finding.",
)


def workloads_are_understood(survey: Survey) -> Iterator[Finding]:
    for workload in survey.workloads:
        for fault in workload.notes.faults:
            yield INVALID_FIELD.at(fault.at, fault.at.text[:80] or fault.at.key, fault.message, fault.fix)
        if workload.notes.cut_short:
            message = (
                f"The rules stopped at their limit of {workload.notes.cut_short}. Some of its pods are not checked."
            )
            yield UNCHECKED_WORKLOAD.at(workload.at, "", message, "Split it into smaller workflows.")
        yield from _open_values(workload, survey)


def _open_values(workload: Workload, survey: Survey) -> Iterator[Finding]:
    pods = locks_held(workload.plans) if workload.other_plans else workload.pods
    named = set(workload.notes.unset)
    is_templated = kind_of(workload.at) in ("", *ARGO_KINDS)
    for field in (*workload.notes.open_values, *(field for pod in pods for field in _open_fields(pod))):
        tag = TAG.search(field.text) or TAG.search(field.key)
        name = " ".join(tag[1].split()) if tag else field.key
        if name in named:
            continue
        named.add(name)
        if is_templated:
            message = f"{_role(field)} depends on {name}, which is known only at run time and cannot be checked."
            yield RUNTIME_VALUE.at(field, name, message, _how_to_pin(name, workload))
        else:
            message = f"{_role(field)} holds {{{{{name}}}}}, which only Argo would fill in. The pod cannot start."
            yield INVALID_FIELD.at(field, name, message, "Write the value out, or render the file first.")
    for pod in pods:
        for label in sorted(survey.pools.late_labels(survey.placed[pod].demand)) + ["nodeName"] * bool(
            pod.spec["nodeName"]
        ):
            yield RUNTIME_VALUE.at(
                pod.spec["nodeSelector"][label] or pod.spec[label] or pod.spec["affinity"],
                label,
                f"{pod.name} chooses its node by {label}, which is known only once a node exists. "
                "The rules cannot check it, and an empty pool may not wake for it.",
                "Select the pool by name, or put the label in the pool's `labels`.",
            )


def _how_to_pin(variable: str, workload: Workload) -> str:
    declared = [parameter["name"].text for parameter in workflow_spec(workload.at)["arguments"]["parameters"]]
    name = variable.removeprefix("workflow.parameters.")
    if name != variable and name not in declared and (meant := nearest(name, declared)):
        return f"No parameter is named {name!r}. Did you mean {meant!r}?"
    return "Write the value out, or take it from a parameter with a default or an `enum`."


def _open_fields(pod: Pod) -> Iterator[Field]:
    if pod.unknown_patch is not None:
        yield pod.unknown_patch
    spec = pod.spec
    deciding = [spec["nodeSelector"], spec["tolerations"], spec["affinity"]["nodeAffinity"], spec["resources"]]
    deciding += [container[key] for container in pod.containers for key in ("image", "resources")]
    deciding += [mount.spec["storageClassName"] for mount in pod.mounts if mount.spec is not None]
    deciding += [field for each in pod.references for field in (each.name, each.key_at) if field is not None]
    for whole in filter(None, deciding):
        yield from (field for field in whole.tagged() if field.is_open or "{{" in field.key)


def _role(field: Field) -> str:
    return f"`{field.key}`" if field.key and not field.key.isdigit() else "This value"


def charts_are_read(survey: Survey) -> Iterator[Finding]:
    for release in survey.releases:
        if release.reader:
            yield from release.reader.findings(release, survey)
        else:
            message = f"Nothing reads the chart {release.chart.name}, so the pods of {release.name} are not checked."
            fix = "Give the release a `reader`, or check its pods yourself and add a waiver."
            yield UNCHECKED_WORKLOAD.at(values_of(release), "", message, fix)
