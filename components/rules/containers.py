"""Images, quantities, and what the rules could not know about a pod."""

import re
from collections.abc import Iterator

from components.errors import nearest
from components.kube.argo.library import ARGO_KINDS, workflow_spec
from components.kube.field import TAG, Field
from components.kube.plan import locks_held
from components.kube.pod import Pod
from components.kube.quantity import parse_quantity
from components.kube.requests import quantity
from components.kube.workload import Workload, kind_of
from components.rules import catalog as rules
from components.rules.finding import Finding
from components.rules.survey import Survey
from components.settings.minio import DEFAULT_IMAGE

_WITHDRAWN = re.compile(r"((index\.|registry-1\.)?docker\.io/|quay\.io/)?minio/(minio|mc)([:@].*)?")


def is_withdrawn(image: str) -> bool:
    return bool(_WITHDRAWN.fullmatch(image))


def images_can_be_pulled(survey: Survey) -> Iterator[Finding]:
    for pod in survey.placed:
        for image in (container["image"] for container in pod.containers if container["image"].text):
            name = image.text
            tag = name.rpartition("/")[2].partition(":")[2]
            if is_withdrawn(name):
                message = (
                    f"The image {name} has been withdrawn. The pod would fail with ImagePullBackOff at its next start."
                )
                ours = survey.platform.site.store.image
                usable = DEFAULT_IMAGE if is_withdrawn(ours) else ours
                fix = f"Use {usable}, which has mc too. Start its server by `args` alone."
                yield rules.WITHDRAWN_IMAGE.at(image.cause, name, message, fix)
            elif tag in ("", "latest") and not image.is_open:
                message = f"The image {name} has no fixed tag, so two runs may get different code."
                yield rules.UNPINNED_IMAGE.at(image.cause, name, message, "Give a version tag or a digest.")


def resources_are_valid(survey: Survey) -> Iterator[Finding]:
    for pod in survey.placed:
        for holder in (pod.spec, *pod.containers):
            requests, limits = holder["resources"]["requests"].entries(), holder["resources"]["limits"].entries()
            for name, field in (*requests.items(), *limits.items()):
                if problem := _invalid_quantity(name, field):
                    yield rules.INVALID_FIELD.at(
                        field.cause, name, f"{problem[0]} The pod would be refused.", problem[1]
                    )
            for name, request in requests.items():
                if problem := _beyond_limit(name, request, limits.get(name)):
                    message = f"{pod.name} requests {request.text} of {name}, {problem[0]}. The pod would be refused."
                    yield rules.INVALID_FIELD.at(request.cause, name, message, problem[1])


def _invalid_quantity(name: str, field: Field) -> tuple[str, str] | None:
    if field.is_open or not field.is_set:
        return None
    try:
        amount = parse_quantity(field.text)
    except ValueError as error:
        suggestion = str(error).partition("quantity. ")[2]
        return f"{field.text or field.plain()!r} is not a quantity.", suggestion or "Write one such as 500m or 2Gi."
    if amount < 0 or ("/" in name and amount.denominator != 1):
        return f"{name} cannot be {field.text}.", "Write a whole number." if amount > 0 else "Write zero or more."
    return None


def _beyond_limit(name: str, request: Field, limit: Field | None) -> tuple[str, str] | None:
    asked, allowed = quantity(request), None if limit is None else quantity(limit)
    if asked is None or (limit is not None and allowed is None):
        return None
    if "/" in name and asked != allowed:
        return "which needs an equal limit", f"Set the same {name} under `limits`."
    if limit is not None and allowed is not None and asked > allowed:
        return f"above its limit of {limit.text}", "Raise the limit, or lower the request."
    return None


def workloads_are_understood(survey: Survey) -> Iterator[Finding]:
    for workload in survey.workloads:
        for fault in workload.notes.faults:
            yield rules.INVALID_FIELD.at(fault.at, fault.at.text[:80] or fault.at.key, fault.message, fault.fix)
        if workload.notes.cut_short:
            message = (
                f"The rules stopped at their limit of {workload.notes.cut_short}. Some of its pods are not checked."
            )
            yield rules.UNCHECKED_WORKLOAD.at(workload.at, "", message, "Split it into smaller workflows.")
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
            yield rules.RUNTIME_VALUE.at(field, name, message, _how_to_pin(name, workload))
        else:
            message = f"{_role(field)} holds {{{{{name}}}}}, which only Argo would fill in. The pod cannot start."
            yield rules.INVALID_FIELD.at(field, name, message, "Write the value out, or render the file first.")
    for pod in pods:
        for label in sorted(survey.pools.late_labels(survey.placed[pod].demand)) + ["nodeName"] * bool(
            pod.spec["nodeName"]
        ):
            yield rules.RUNTIME_VALUE.at(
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
    for whole in deciding:
        yield from (field for field in whole.walk() if field.is_open or "{{" in field.key)


def _role(field: Field) -> str:
    return f"`{field.key}`" if field.key and not field.key.isdigit() else "This value"
