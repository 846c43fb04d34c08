"""Kinds with no published schema: the keys that the rules read must be right, and no pod may hide in the rest."""

from collections.abc import Iterator

from foxcore.argo.library import ARGO_KINDS
from foxcore.objects.field import Field
from foxcore.objects.schemas import schemas_for
from foxcore.pods.workload import kind_of
from foxcore.rules.accept import shapes
from foxcore.rules.accept.formats import must
from foxcore.rules.accept.objects import bodies, custom_schemas
from foxcore.rules.accept.shapes import Published, Shape
from foxcore.rules.accept.structure import (
    NEAR_MISS,
    UNKNOWN_FIELD,
    Validator,
    doubted,
    filled_too_late,
    is_of_sort,
    near,
    near_miss,
    refused,
    wrong_type,
)
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey
from foxcore.rules.unknowns import UNCHECKED_WORKLOAD

UNCHECKED_KIND = Rule(
    "unchecked-kind",
    "warning",
    finds="The stack holds no definition of a custom resource's kind. Nothing checks its fields, or that the cluster "
    "serves it.",
    remedy="Install its operator under `charts`, or list its group under `external.apiGroups`.",
)

REMOVED_FIELD = Rule(
    "removed-field",
    "error",
    finds="Argo 4 no longer has `schedule`, `mutex`, `semaphore` or `podPriority`. The API server drops them.",
    remedy="Write `schedules`, `mutexes`, `semaphores` or `podPriorityClassName`.",
)

_SIGNS_OF_PODS = (
    *("containers", "nodeSelector", "tolerations", "nodeAffinity", "podAffinity", "podAntiAffinity"),
    *("topologySpreadConstraints", "volumeClaimTemplate", "volumeClaimTemplates", "pvcTemplate"),
    *("storageClassName", "storageClass", "claimName"),
)
_MAKE_NO_PODS = ("apiextensions.k8s.io", "kueue.x-k8s.io", "cilium.io", "snapshot.storage.k8s.io", "resource.k8s.io")
_SORTS = {
    shapes.COUNT: "integer",
    shapes.INTEGER: "integer",
    shapes.NUMBER: "number",
    shapes.FLAG: "boolean",
    shapes.TEXT: "string",
}
_Sound = set[tuple[Published, str, bool]]


def keys_are_well_formed(survey: Survey) -> Iterator[Finding]:
    version, sound = survey.platform.kubernetes_version, _Sound()
    for body, is_templated in bodies(survey):
        if shape := shapes.KINDS.get(kind := kind_of(body)):
            yield from misshapen(body, shape, version, sound, is_parsed_first=kind in ARGO_KINDS and not is_templated)
        elif meant := _misspelt_kind(body):
            message = f"The kind {body['kind'].text} is not known, so its pods are not checked."
            yield doubted(NEAR_MISS.at(body["kind"], "kind", message, f"Did you mean {meant!r}?"))
    for workload in survey.workloads:
        for patch in workload.notes.patches:
            yield from misshapen(patch, shapes.POD, version, sound)


def pods_are_not_hidden(survey: Survey) -> Iterator[Finding]:
    """An unknown kind is deployed as it is. If it leads to pods or claims, that must not pass in silence."""
    for body, _ in bodies(survey):
        if sign := sign_of_hidden_pods(body):
            message = (
                f"The rules do not know {body['apiVersion'].text} {body['kind'].text}, so its pods are not checked."
            )
            fix = "Check its selector, tolerations and claims yourself, then add a waiver."
            yield UNCHECKED_WORKLOAD.at(sign, "", message, fix)


def sign_of_hidden_pods(body: Field) -> Field | None:
    group = body["apiVersion"].text.rpartition("/")[0]
    if kind_of(body) in shapes.KINDS or "." not in group or group in _MAKE_NO_PODS or _misspelt_kind(body):
        return None
    signs = (each for each in body["spec"].find(*_SIGNS_OF_PODS) if each)
    return next((each for each in signs if each.key != "containers" or any(_run(each))), None)


def _run(containers: Field) -> Iterator[Field]:
    return (container["image"] for container in containers)


def _misspelt_kind(body: Field) -> str | None:
    return near(body["kind"].text, tuple(shapes.KINDS), cutoff=0.93) if kind_of(body) else None


def misshapen(
    field: Field,
    shape: Shape,
    version: str | None = None,
    sound: _Sound | None = None,
    *,
    is_parsed_first: bool = False,
) -> Iterator[Finding]:
    """Where the value, or any inside it, differs from its shape. `version` is Kubernetes', by default the newest.

    `sound` gathers the values that had no finding, since templates repeat their containers and volumes.
    `is_parsed_first` is the Validator's.
    """
    sound = set() if sound is None else sound
    if shape == shapes.ANY or not field.is_set or (field.is_open and not is_parsed_first):
        return
    if isinstance(shape, Published):
        if (written := (shape, repr(field.value), is_parsed_first)) not in sound:
            yield from (found := list(_against_schema(field, shape, version, is_parsed_first)))
            sound.update(() if found else [written])
        return
    sort = "array" if isinstance(shape, list) else _SORTS[shape] if isinstance(shape, str) else "object"
    if field.is_open:
        yield from filled_too_late(field, sort)
    elif shape == shapes.COUNT and (type(field.value) is not int or field.value < 0):
        yield refused(must(field, "be a whole number", "Write one of zero or more, with no quotes."))
    elif not is_of_sort(field, sort):
        yield refused(wrong_type(field, sort))
    elif isinstance(shape, list | shapes.AnyKeys):
        for item in (*field, *field.entries().values()):
            yield from misshapen(item, shape[0], version, sound, is_parsed_first=is_parsed_first)
    elif isinstance(shape, dict):
        for key, inner in field.entries().items():
            if key not in shape:
                yield from () if isinstance(shape, shapes.TypedKeys) else _unread(inner, shape)
            elif shape[key] == shapes.REMOVED:
                yield _removed(inner)
            else:
                yield from misshapen(inner, shape[key], version, sound, is_parsed_first=is_parsed_first)


def _against_schema(field: Field, shape: Published, version: str | None, is_parsed_first: bool) -> Iterator[Finding]:
    validator = Validator(
        schemas_for(version), is_templated=True, is_patch=shape.is_patch, is_parsed_first=is_parsed_first
    )
    name = f"io.k8s.api.core.v1.{shape.type}"
    for key in shape.flags:
        yield from misshapen(field[key], shapes.FLAG, is_parsed_first=is_parsed_first)
    if shape.without and isinstance(field.value, dict):
        kept = {key: value for key, value in field.value.items() if key not in shape.without}
        field = field.holding(kept | {"name": "main"} if "name" in shape.without else kept)
    yield from validator.of_key(field, name, shape.key) if shape.key else validator.findings(field, {"$ref": name})


def _removed(field: Field) -> Finding:
    new = shapes.REPLACEMENTS[field.key]
    outcome = {"schedule": "it never runs", "podPriority": "its pods get no priority"}.get(
        field.key, "nothing is locked"
    )
    fix = (
        f"Write `{new}`." if field.key == "podPriority" else f"Write `{new}`, a list, with this value as its one item."
    )
    return REMOVED_FIELD.at(field, field.key, f"Argo 4 has no `{field.key}`. The field is dropped, and {outcome}.", fix)


def _unread(field: Field, shape: dict[str, Shape]) -> Iterator[Finding]:
    known = tuple(name for name in shape if shape[name] != shapes.REMOVED)
    if field.key not in shapes.NEIGHBOURS and (finding := near_miss(field, known)):
        yield doubted(finding)
    elif isinstance(shape, shapes.AllKeys):
        message = f"Argo 4.0 has no `{field.key}` here. It is refused or dropped, and has no effect."
        yield doubted(UNKNOWN_FIELD.at(field, field.key, message, "Remove it, or check its indentation."))


def kinds_are_defined(survey: Survey) -> Iterator[Finding]:
    """The rules know Argo's and Kueue's kinds and MPIJob. One that leads to pods has a finding already."""
    known = {each.rpartition("/")[0] for each in schemas_for(survey.platform.kubernetes_version).kinds}
    known |= {
        "argoproj.io",
        "kueue.x-k8s.io",
        *survey.platform.external.api_groups,
        *(group for group, _ in custom_schemas(survey)),
    }
    for manifest in (manifest for manifest in survey.platform.manifests if manifest.author == "team"):
        body, group = Field.of(manifest), manifest.api_version.rpartition("/")[0]
        if "." in group and group not in known and kind_of(body) not in shapes.KINDS and not sign_of_hidden_pods(body):
            message = f"The stack holds no definition of {manifest.api_version} {manifest.kind}, so it is not checked."
            fix = f"Install its operator under `charts`, or add {group} to `external.apiGroups` if others do."
            yield UNCHECKED_KIND.at(body["kind"], group, message, fix)
