"""Each object must be of a kind that the cluster serves, and fit that kind's schema."""

import re
from collections.abc import Iterator

from foxcore.argo.library import ARGO_KINDS
from foxcore.objects.field import Field
from foxcore.objects.loading import HELM_VALUE
from foxcore.objects.manifest import Json
from foxcore.objects.schemas import Schemas, is_prerelease, schemas_for
from foxcore.pods.workload import kind_of
from foxcore.rules.accept import formats as be
from foxcore.rules.accept.structure import METADATA, NEAR_MISS, Validator, doubted, near, subject_of
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

UNKNOWN_API = Rule(
    "unknown-api",
    "error",
    finds="The cluster does not serve this kind in this `apiVersion`. For an alpha or beta API, this is a warning.",
    remedy="Write the `apiVersion` that the finding names.",
)
UNKNOWN_VERSION = Rule(
    "unknown-version",
    "warning",
    finds="No schemas are published for `cluster.version`, so it may not exist. The nearest version's are used.",
    remedy="Correct the version, or update the `kubernetes-validate` package.",
)
HELM_EXPRESSION = Rule(
    "helm-expression",
    "warning",
    finds="A value holds what looks like a Helm expression. It is deployed as plain text.",
    remedy="Render the chart with `helm template`, or waive the finding if another program reads the text.",
    is_advice=True,
)

ARGO_API = "argoproj.io/v1alpha1"
_NAMES = {
    **dict.fromkeys(["Namespace", "StatefulSet"], be.DNS_LABEL),
    **dict.fromkeys(["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"], be.PATH_SEGMENT),
    **dict.fromkeys(["PodDisruptionBudget", "APIService", "CSIDriver", "Event", "IPAddress"], be.PATH_SEGMENT),
    **dict.fromkeys(["CertificateSigningRequest", "ClusterTrustBundle"], be.PATH_SEGMENT),
    "Service": be.DNS_LABEL,
    "Job": be.Format(be.SUBDOMAIN.expected.replace("253", "63"), lambda name: _is_name(name, 63)),
    "CronJob": be.Format(be.SUBDOMAIN.expected.replace("253", "52"), lambda name: _is_name(name, 52)),
}
"""The built-in kinds whose name is not any DNS subdomain."""
_LETTER_FIRST = be.matching("a name that starts with a letter", "(?s)[^0-9].*")
_FINALIZER = be.matching("a name with a domain and a slash", ".+/.+|kubernetes|orphan|foregroundDeletion")
_DIGITS_LEAD_SERVICES_FROM = 36
_TEXT_FOR_OTHERS = {"data", "stringData", "values", "args", "command"}


def bodies(survey: Survey) -> Iterator[tuple[Field, bool]]:
    """What the stack deploys and what its workflows create, each with whether Argo fills in its variables first."""
    yield from ((body, False) for body in survey.objects)
    for workload in survey.workloads:
        if kind_of(workload.at) in ARGO_KINDS:
            yield from ((body, True) for body in workload.notes.created)


def version_is_known(survey: Survey) -> Iterator[Finding]:
    version = survey.platform.kubernetes_version
    if not (schemas := schemas_for(version)).is_exact:
        message = f"Kubernetes {version} is not known to exist. Objects are checked against {schemas.version}."
        at = survey.platform.stack_file.at("cluster", "version")
        yield UNKNOWN_VERSION.about("cluster", at, version, message, "Compare it with `scw k8s version list`.")


def objects_fit_their_schemas(survey: Survey) -> Iterator[Finding]:
    schemas = schemas_for(survey.platform.kubernetes_version)
    custom = custom_schemas(survey)
    for body, is_templated in bodies(survey):
        api_version, kind = body["apiVersion"].text, body["kind"].text
        if not api_version or not kind or (is_templated and "{{" in api_version + kind):
            continue
        validator = Validator(schemas, is_templated)
        name = schemas.kinds.get(api_version, {}).get(kind)
        versions = custom.get((api_version.rpartition("/")[0], kind))
        yield from _names(body, validator, is_built_in=bool(name))
        if name:
            yield from _prerelease(body, schemas)
            yield from validator.findings(body, {"$ref": name})
        elif versions is None:
            yield from _unknown_kind(body, schemas)
            yield from validator.findings(body["metadata"], METADATA)
        elif api_version in versions:
            yield from validator.findings(body, versions[api_version] | {"x-kubernetes-embedded-resource": True})
        else:
            yield _not_served(body, "Its CustomResourceDefinition", list(versions))


def custom_schemas(survey: Survey) -> dict[tuple[str, str], dict[str, Json]]:
    """By group and kind, and then by API version. A chart's reader can add definitions to `Notes.created`."""
    validator = Validator(schemas_for(survey.platform.kubernetes_version))
    definitions = validator.schemas.kinds["apiextensions.k8s.io/v1"]
    found = {}
    for body in (*(each for workload in survey.workloads for each in workload.notes.created), *survey.objects):
        if (body["apiVersion"].text, body["kind"].text) == ("apiextensions.k8s.io/v1", "CustomResourceDefinition"):
            # One that is itself refused says nothing that can be relied on.
            if any(validator.findings(body["spec"], {"$ref": definitions[body["kind"].text] + "Spec"})):
                continue
            group = body["spec"]["group"].text
            found[group, body["spec"]["names"]["kind"].text] = {
                f"{group}/{each['name'].text}": _usable(each["schema"]["openAPIV3Schema"].plain())
                for each in body["spec"]["versions"]
                if each["served"]
            }
    return found


def _usable(schema: object) -> Json:
    """Without nulls and references. What is no schema accepts anything."""
    if not isinstance(schema, dict):
        return {"x-kubernetes-preserve-unknown-fields": True}
    usable = {key: value for key, value in schema.items() if value is not None and key != "$ref"}
    if "properties" in usable:
        usable["properties"] = {key: _usable(each) for key, each in usable["properties"].items()}
    return usable | {key: _usable(usable[key]) for key in ("items", "additionalProperties") if usable.get(key)}


def helm_has_rendered(survey: Survey) -> Iterator[Finding]:
    """Scripts, embedded files and a chart's values may hold an expression on purpose."""
    for manifest in survey.platform.manifests:
        for field in Field.of(manifest).find(text=lambda text: "{{" in text) if manifest.author == "team" else ():
            is_suspect = field.is_open and "\n" not in field.text and _TEXT_FOR_OTHERS.isdisjoint(field.path)
            if is_suspect and HELM_VALUE.search(field.text):
                message = f"`{be.name_of(field)}` looks like an unrendered Helm template. It is deployed as plain text."
                fix = "Render it with `helm template`. If another program reads this text, add a waiver."
                yield HELM_EXPRESSION.at(field, subject_of(field), message, fix)


def _is_name(name: str, longest: int) -> bool:
    return len(name) <= longest and bool(be.SUBDOMAIN.accepts(name))


def _names(body: Field, validator: Validator, *, is_built_in: bool) -> Iterator[Finding]:
    metadata, kind = body["metadata"], body["kind"].text if is_built_in else ""
    name, prefix = metadata["name"], metadata["generateName"]
    names = [name, prefix.holding(f"{prefix.text[:47]}xxxxx")] if prefix and not prefix.is_open else [name]
    faults = [fault for each in names for fault in _NAMES.get(kind, be.SUBDOMAIN)(each)]
    faults += be.DNS_LABEL(metadata["namespace"])
    if kind == "Service" and int(validator.schemas.version[2:]) < _DIGITS_LEAD_SERVICES_FROM:
        faults += _LETTER_FIRST(name)
    faults += be.QUALIFIED(metadata["finalizers"])
    if kind and body["apiVersion"].text in ("v1", "apps/v1", "batch/v1"):
        faults += _FINALIZER(metadata["finalizers"])
    yield from validator.reported(faults)


def _prerelease(body: Field, schemas: Schemas) -> Iterator[Finding]:
    if is_prerelease(api_version := body["apiVersion"].text):
        stable = [each for each in schemas.versions_of(body["kind"].text) if not is_prerelease(each)]
        message = f"{api_version} is an alpha or beta API, which a cluster serves only if it is switched on."
        fix = f"Write `apiVersion: {stable[0]}`." if stable else "If `kubectl api-versions` lists it, add a waiver."
        yield doubted(UNKNOWN_API.at(body["apiVersion"], api_version, message, fix))


def _unknown_kind(body: Field, schemas: Schemas) -> Iterator[Finding]:
    api_version, kind = body["apiVersion"].text, body["kind"].text
    group, served = api_version.rpartition("/")[0], schemas.versions_of(kind)
    # A custom resource's group always has a dot.
    if "." not in group or group in schemas.groups:
        kinds = tuple(each for listed in schemas.kinds.values() for each in listed)
        if not served and kind not in ARGO_KINDS and (meant := near(kind, kinds)):
            finding = NEAR_MISS.at(
                body["kind"], "kind", f"{api_version} has no kind {kind}.", f"Did you mean {meant!r}?"
            )
        else:
            finding = _not_served(body, f"Kubernetes {schemas.version}", [ARGO_API] if kind in ARGO_KINDS else served)
        yield finding if schemas.is_exact else doubted(finding)
    elif kind in ARGO_KINDS and group == "argoproj.io" and api_version != ARGO_API:
        yield _not_served(body, "Argo", [ARGO_API])
    elif not re.fullmatch("[a-z]([-a-z0-9]*[a-z0-9])?", api_version.rpartition("/")[2]) or not _is_name(group, 253):
        yield _not_served(body, "A cluster", served)
    elif near(api_version, (*served, *[ARGO_API] * (kind in ARGO_KINDS and api_version != ARGO_API)), cutoff=0.9):
        yield doubted(_not_served(body, f"Kubernetes {schemas.version}", served or [ARGO_API]))


def _not_served(body: Field, server: str, served: list[str]) -> Finding:
    api_version, kind = body["apiVersion"].text, body["kind"].text
    fix = f"Write `apiVersion: {served[0]}`." if served else "Check the kind and the apiVersion, or remove the object."
    return UNKNOWN_API.at(body["apiVersion"], api_version, f"{server} does not serve {kind} in {api_version}.", fix)
