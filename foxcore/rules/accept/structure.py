"""Holds a value against its OpenAPI schema, which is Kubernetes' own or a CustomResourceDefinition's."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from foxcore.errors import nearest
from foxcore.objects.field import TAG, Field
from foxcore.objects.manifest import Json
from foxcore.objects.quantity import parse_quantity
from foxcore.objects.schemas import Schemas
from foxcore.pods.workload import Fault
from foxcore.rules.accept.bounds import out_of_bounds
from foxcore.rules.accept.formats import Doubt, must, name_of, needs, one_key
from foxcore.rules.accept.network_constraints import NETWORK_RELATIONS, NETWORK_VALUES
from foxcore.rules.accept.pod_constraints import POD_RELATIONS, POD_VALUES
from foxcore.rules.accept.support_constraints import SUPPORT_RELATIONS, SUPPORT_VALUES, decoded
from foxcore.rules.accept.workload_constraints import WORKLOAD_RELATIONS, WORKLOAD_VALUES
from foxcore.rules.finding import INVALID_FIELD, Finding, Rule

NEAR_MISS = Rule(
    "near-miss",
    "error",
    finds="A key or a kind is almost a known one, or a key is at the wrong level. It has no effect. Among Argo's own "
    "keys and in a patch, this is a warning.",
    remedy="Correct its spelling or its indentation.",
)
UNKNOWN_FIELD = Rule(
    "unknown-field",
    "error",
    finds="The schema has no such key. `kubectl apply` refuses it, and `pulumi up` may drop it in silence.",
    remedy="Remove it, or raise `cluster.version` if the key is newer.",
)
SOURCELESS_VOLUME = Rule(
    "sourceless-volume",
    "error",
    finds="A volume has no source, so it becomes an `emptyDir`, and what the pod writes there is lost.",
    remedy="Check the indentation under the volume, or write `emptyDir: {}`.",
)

METADATA = {"$ref": "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"}
OFTEN_MISPLACED = ("nodeSelector", "tolerations", "affinity", "resources", "volumeMounts", "serviceAccountName")
"""Keys that a slip in indentation often moves."""

_VALUES = POD_VALUES | WORKLOAD_VALUES | NETWORK_VALUES | SUPPORT_VALUES
"""By the name of a type and then a key, what must hold for that key alone."""
_RELATIONS = POD_RELATIONS | WORKLOAD_RELATIONS | NETWORK_RELATIONS | SUPPORT_RELATIONS
"""By the name of a type, what must hold among its keys."""
_COMPARED = re.compile(r"\.(core|apps|batch|rbac|networking|storage|scheduling|node|policy|autoscaling|meta)\.v\d\.")
"""The API groups whose types have been compared with the API server. Elsewhere, `required` may not be enforced."""
_DEFAULTED = {
    *("HTTPHeader.value", "Sysctl.value", "SleepAction.seconds", "PreferredSchedulingTerm.preference"),
    *("LimitRangeSpec.limits", "StatefulSetSpec.serviceName", "RoleRef.apiGroup", "PriorityClass.value"),
    *("PodFailurePolicy.rules", "PodFailurePolicyOnPodConditionsPattern.status", "NetworkPolicySpec.podSelector"),
    *("ISCSIVolumeSource.lun", "ISCSIPersistentVolumeSource.lun", "ControllerRevision.revision", "CSIDriver.spec"),
    "PodSpec.containers",  # The reader of pods reports this one.
}
"""The schemas call these required, and the API server does without."""
_TYPES: dict[str, tuple[tuple[type, ...], str, str]] = {
    "string": ((str,), "text", "Write one value."),
    "integer": ((int,), "a whole number", "Write one, with no quotes."),
    "number": ((int, float), "a number", "Write one, with no quotes."),
    "boolean": ((bool,), "true or false", "Write one of them, with no quotes."),
    "array": ((list,), "a list", "Start each item with a hyphen."),
    "object": ((dict,), "a map", "Write `key: value` pairs, with no hyphen."),
    "IntOrString": ((int, str), "a whole number or text", "Write one value."),
    "Quantity": ((int, float, str), "a quantity", "Write one such as 500m or 2Gi."),
}
_JSON = (str, int, float, bool, list, dict)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[-+]\d\d:\d\d)")


@dataclass(frozen=True)
class Validator:
    schemas: Schemas
    is_templated: bool = False
    """Whether Argo fills in variables before the API server sees the value."""
    is_patch: bool = False
    """A patch holds only what it changes, and its unknown keys are dropped."""
    is_parsed_first: bool = False
    """Whether Argo parses the value before it fills in variables, which can then stand only for text."""

    def findings(self, field: Field, schema: Json, name: str = "") -> Iterator[Finding]:
        """`name` is that of the published definition which `schema` is, or is a part of."""
        if reference := schema.get("$ref"):
            name = reference.rpartition("/")[2]
            schema = self.schemas[name]
        # A secret that is filled in at deploy is no JSON value yet.
        if type(field.value) not in _JSON:
            return
        sort = _sort_of(schema, name)
        if self.is_templated and field.is_open:
            if self.is_parsed_first:
                yield from filled_too_late(field, sort)
            return
        if name and schema.get("format") == "byte" and _is_bytes(field.value):
            return
        if sort in _TYPES and not is_of_sort(field, sort):
            yield refused(wrong_type(field, sort))
        elif isinstance(field.value, dict):
            yield from self._map(field, schema, name)
        elif isinstance(field.value, list):
            items = schema.get("items", {})
            for item in field:
                # Go reads a null among maps as an empty one.
                is_empty = item.value is None and name and "$ref" in items
                yield from self.findings(item.holding({}) if is_empty else item, items, name)
        else:
            yield from map(refused, _unreadable(field, schema, sort))
        if not name:
            yield from self.reported(out_of_bounds(field, schema))

    def of_key(self, field: Field, name: str, key: str) -> list[Finding]:
        """The findings for a value that stands for one key of a published type."""
        found = list(self.findings(field, self.schemas[name]["properties"][key], name))
        constraint = _VALUES.get(name.rpartition(".")[2], {}).get(key)
        if constraint and field.is_set and not found and _COMPARED.search(name):
            found += self.reported(constraint(field))
        return found

    def _map(self, field: Field, schema: Json, name: str) -> Iterator[Finding]:
        known, others = schema.get("properties", {}), schema.get("additionalProperties")
        is_closed = bool(known) if name else not others and not schema.get("x-kubernetes-preserve-unknown-fields")
        if schema.get("x-kubernetes-embedded-resource"):
            known = known | {"apiVersion": {}, "kind": {}, "metadata": METADATA}
        found: list[Finding] = []
        for key, inner in field.entries().items():
            if key in known:
                found += self.of_key(inner, name, key) if name else self.findings(inner, known[key])
            elif isinstance(others, dict):
                found += self.findings(inner, others, name)
            elif is_closed and not self._is_exempt(key):
                found.append(self._unknown(inner, known, name))
        yield from found
        if self.is_patch or (self.is_templated and any("{{" in key for key in field.value)):
            return
        if name.endswith(".core.v1.Volume"):
            yield from self._source_of(field, known)
        yield from self._missing(field, schema, name)
        relation = _RELATIONS.get(name.rpartition(".")[2]) if known and _COMPARED.search(name) else None
        # What is misshapen would only be reported again, in other words.
        if relation and not any(each.rule == INVALID_FIELD.name and each.is_error for each in found):
            yield from self.reported(each for each in relation(field) if self._is_settled(each, field))

    def _is_settled(self, fault: Fault, holder: Field) -> bool:
        """Not if a variable stands for what holds the value, or for a key that decides what it must be."""
        variables = (each.path for each in holder.tagged() if each.is_open) if self.is_templated else ()
        return not any(path[-1] in _DECIDING or fault.at.path[: len(path)] == path for path in variables)

    def _missing(self, field: Field, schema: Json, name: str) -> Iterator[Finding]:
        for key in schema.get("required", ()):
            if not name:
                rules = schema.get("properties", {}).get(key, {})
                if not (field[key].is_set or "default" in rules or (key in field and rules.get("nullable"))):
                    yield from map(refused, needs(field, key))
            elif f"{name.rpartition('.')[2]}.{key}" not in _DEFAULTED:
                findings = map(refused, needs(field, key))
                yield from findings if _COMPARED.search(name) else map(doubted, () if key in field else findings)

    def _source_of(self, volume: Field, known: Json) -> Iterator[Finding]:
        sources = [key for key in volume.value if key in known and key != "name"]
        yield from self.reported(one_key(volume, *sources, or_none=True))
        if not any(volume[key].is_set for key in sources) and sources != ["emptyDir"]:
            name = volume["name"].text
            message = f"The volume {name} has no source, so it becomes an emptyDir: what the pod writes there is lost."
            fix = f"Indent its keys under `{sources[0]}`." if sources else "Name a source, or write `emptyDir: {}`."
            yield SOURCELESS_VOLUME.at(volume, name, message, fix)

    def _is_exempt(self, key: str) -> bool:
        return (self.is_patch and key.startswith("$")) or (self.is_templated and "{{" in key)

    def _unknown(self, field: Field, known: Json, name: str) -> Finding:
        owner = f"{name.rpartition('.')[2]} in Kubernetes {self.schemas.version}" if name else "its definition"
        message = f"`{field.key}` is not a key of {owner}. It is refused, or dropped with no effect."
        if finding := near_miss(field, tuple(known)):
            finding = replace(finding, message=message)
        else:
            finding = UNKNOWN_FIELD.at(field, field.key, message, self._where_it_belongs(field.key, known))
        return doubted(finding) if self.is_patch or (name and not self.schemas.is_exact) else finding

    def _where_it_belongs(self, key: str, known: Json) -> str:
        for parent, schema in known.items():
            reference = schema.get("$ref") or schema.get("items", {}).get("$ref")
            if key in (self.schemas[reference.rpartition("/")[2]] if reference else schema).get("properties", ()):
                return f"Check its indentation: `{parent}` has such a key."
        return "Remove it, or check its indentation."

    def reported(self, faults: Iterable[Fault]) -> Iterator[Finding]:
        for fault in faults:
            if not (self.is_templated and fault.at.is_open):
                yield refused(fault)


_DECIDING = frozenset(["type", "operator", "effect", "kind", "pathType", "completionMode", "clusterIP"])
"""Keys that decide what the others must hold."""


def refused(fault: Fault) -> Finding:
    message = f"{fault.message} The object or its pod would be refused."
    finding = INVALID_FIELD.at(fault.at, subject_of(fault.at), message, fault.fix)
    return doubted(finding) if isinstance(fault, Doubt) else finding


def subject_of(field: Field) -> str:
    """A variable that nothing fills in goes by its name, as in the other rules. A Secret's values are never shown."""
    is_data = bool({"data", "stringData"}.intersection(field.path))
    tag = TAG.search(field.text) if field.is_open and not is_data else None
    return " ".join(tag[1].split()) if tag else name_of(field)


def doubted(finding: Finding) -> Finding:
    return replace(finding, severity="warning", message=finding.message.replace("would be refused", "may be refused"))


def is_of_sort(field: Field, sort: str) -> bool:
    return type(field.value) in _TYPES[sort][0]


def wrong_type(field: Field, sort: str) -> Fault:
    _, expected, fix = _TYPES[sort]
    if sort == "string" and field.text:
        cause = ": YAML reads no, off, n, yes, on and y as false or true." if isinstance(field.value, bool) else "."
        fix = f"Put it in quotes{cause}"
    return must(field, f"be {expected}", fix)


def filled_too_late(field: Field, sort: str) -> Iterator[Finding]:
    """For a variable in a workflow, where its definition has a value of this sort."""
    if sort in _TYPES and sort not in ("string", "IntOrString"):
        message = (
            f"`{name_of(field)}` must be {_TYPES[sort][1]}. "
            "Argo reads it before it fills in variables, so the workflow is refused."
        )
        fix = "Write it out. A key of a pod or a container can take a variable in the template's `podSpecPatch`."
        yield INVALID_FIELD.at(field, field.key, message, fix)


def near_miss(field: Field, known: tuple[str, ...]) -> Finding | None:
    key = field.key
    if key in OFTEN_MISPLACED:
        home = "a container" if key in ("resources", "volumeMounts") else "the pod's spec, or an Argo template"
        message = f"`{key}` means nothing at this level. It is dropped, and has no effect."
        return NEAR_MISS.at(field, key, message, f"Check its indentation: it belongs in {home}.")
    if meant := near(key, known):
        message = f"`{key}` is not a key that Kubernetes or Argo knows here. It is dropped, and has no effect."
        return NEAR_MISS.at(field, key, message, f"Did you mean {meant!r}?")
    return None


@lru_cache(maxsize=4096)
def near(word: str, choices: tuple[str, ...], cutoff: float = 0.8) -> str | None:
    return nearest(re.sub(r"[-_ ]", "", word[:100]), choices, cutoff)


def _sort_of(schema: Json, name: str) -> str:
    if schema.get("x-kubernetes-int-or-string"):
        return "IntOrString"
    sort = schema.get("type") or name.rpartition(".")[2]
    return str(sort[0] if isinstance(sort, list) else sort)


def _is_bytes(value: object) -> bool:
    """Go takes a list of them in place of base64."""
    return isinstance(value, list) and all(each is None or (type(each) is int and 0 <= each < 256) for each in value)


def _unreadable(field: Field, schema: Json, sort: str) -> Iterator[Fault]:
    """Values of the right type that Go still cannot decode."""
    form, value = schema.get("format"), field.value
    if sort == "Quantity":
        try:
            parse_quantity(value)
        except ValueError as error:
            # Go reads a suffix with no digits as zero.
            if not re.fullmatch(r"[-+]?\.?([numkMGTPE]|[KMGTPE]i)?", field.text.strip()) or not field.text.strip():
                yield must(field, "be a quantity", str(error).partition("quantity. ")[2] or _TYPES[sort][2])
    elif type(value) is int:
        bits = 31 if form == "int32" or "oneOf" in schema else 63
        if not -(2**bits) <= value < 2**bits:
            yield must(field, f"be below {2**bits:,}")
    elif form == "byte" and decoded(field.text) is None:
        yield must(
            field, "be base64", "Encode it, or put plain text in a Secret's `stringData` or a ConfigMap's `data`."
        )
    elif form == "date-time" and not _TIME.fullmatch(field.text.upper()):
        yield must(field, "be a time such as 2030-01-31T12:00:00Z")
