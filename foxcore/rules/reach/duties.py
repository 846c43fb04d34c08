"""What each kind of object gives to others, compared between the stack's object and its replacement."""

import base64
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from foxcore.argo.library import ARGO_KINDS, Templates, calls_in, workflow_spec
from foxcore.objects.field import Field
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.labels import allowed_topologies
from foxcore.pods.workload import kind_of, namespace_of
from foxcore.rules.argo.grants import Request, allows
from foxcore.rules.finding import listing
from foxcore.rules.start.references import references_of
from foxcore.rules.survey import Survey


class Swap(NamedTuple):
    ours: Field
    theirs: Field
    namespace: str
    survey: Survey

    @property
    def name(self) -> str:
        return self.theirs["metadata"]["name"].text

    def others(self, *kinds: str) -> list[Field]:
        """The objects of these kinds that take effect in its namespace."""
        here = (each for each in self.survey.objects if namespace_of(each, self.namespace) == self.namespace)
        return [each for each in here if each["kind"].text in kinds and each.value is not self.theirs.value]

    def both(self, path: str) -> tuple[Field, Field]:
        ours, theirs = self.ours, self.theirs
        for key in path.split("."):
            ours, theirs = ours[key], theirs[key]
        return ours, theirs


class Lapse(NamedTuple):
    at: Field
    subject: str
    problem: str
    """Ends the sentence "This replaces the stack's object, and ..."."""
    fix: str
    is_certain: bool = True


def plain_values(body: Field) -> dict[str, str | None]:
    """The keys of a Secret or a ConfigMap. A value is None unless it is written out as text."""
    values: dict[str, str | None] = dict.fromkeys(body["binaryData"].entries())
    for section in ("data", "stringData"):
        for key, value in body[section].entries().items():
            values[key] = value.value if isinstance(value.value, str) else None
            if section == "data" and body["kind"].text == "Secret":
                values[key] = None
                with suppress(ValueError):
                    values[key] = base64.b64decode(value.text, validate=True).decode()
    return values


def _kept(swap: Swap, path: str, outcome: str, *, is_certain: bool = True) -> Iterator[Lapse]:
    ours, theirs = swap.both(path)
    if ours and ours.plain() != theirs.plain():
        fix = f"Write `{ours.key}: {ours.text or json.dumps(ours.plain())}`."
        yield Lapse(theirs, path, f"changes its `{path}`: {outcome}", fix, is_certain)


def _keys(swap: Swap) -> Iterator[Lapse]:
    """Pods that miss a key have a finding already. The commands and the charts that read one have none."""
    kind, ours, theirs = swap.ours["kind"].text, plain_values(swap.ours), plain_values(swap.theirs)
    asked = {
        each.key
        for namespace, each in references_of(swap.survey)
        if (namespace, each.kind, each.name.text) == (swap.namespace, kind, swap.name)
    }
    at = swap.theirs["stringData"] or swap.theirs["data"]
    for key, value in ours.items():
        if key not in theirs and key not in asked:
            yield Lapse(at, key, f"lacks its key {key!r}", "Add the key, or give this object another name.")
        elif kind == "Secret" and value and theirs.get(key) not in (None, value):
            problem = f"changes its key {key!r}, which the stack's other objects may have been set up for"
            yield Lapse(at[key], key, problem, "Keep the stack's value.", is_certain=False)


def _storage_class(swap: Swap) -> Iterator[Lapse]:
    yield from _kept(swap, "provisioner", "its claims get no block volume")
    yield from _kept(swap, "reclaimPolicy", "deleting a claim deletes its disk")
    yield from _kept(swap, "allowVolumeExpansion", "its claims cannot grow", is_certain=False)
    ours, theirs = allowed_topologies(swap.ours), allowed_topologies(swap.theirs)
    if ours and ours.zones != (theirs.zones if theirs else None):
        problem = f"does not keep to {listing(sorted(ours.zones))}, where the pods that mount its claims run"
        fix = f"Write `allowedTopologies: {json.dumps(swap.ours['allowedTopologies'].plain())}`."
        yield Lapse(swap.theirs["allowedTopologies"], "zone", problem, fix)


def _disk(swap: Swap) -> Iterator[Lapse]:
    yield from _kept(swap, "spec.csi.volumeHandle", "its claim gets another disk")
    yield from _kept(swap, "spec.claimRef.name", "any claim may take the disk", is_certain=False)
    if swap.theirs["spec"]["persistentVolumeReclaimPolicy"]:  # One that is written by hand is retained by default.
        yield from _kept(swap, "spec.persistentVolumeReclaimPolicy", "deleting its claim deletes the disk")


def _claim(swap: Swap) -> Iterator[Lapse]:
    inventory, (ours, theirs) = swap.survey.inventory, swap.both("spec")
    if theirs["volumeName"] or not inventory.disk_for(theirs, swap.namespace, swap.name):
        yield from _kept(swap, "spec.volumeName", "its pods do not get the disk that holds the data")
    if theirs["volumeMode"].text == "Block":
        yield Lapse(theirs["volumeMode"], "volumeMode", "has no file system for its pods to mount", "Remove it.")
    before, after = (inventory.declared("StorageClass", "", each["storageClassName"].text) for each in (ours, theirs))
    retains = after["reclaimPolicy"].text == "Retain" if after else theirs["storageClassName"].text.endswith("-retain")
    if before and before["reclaimPolicy"].text == "Retain" and not retains and not theirs["volumeName"]:
        yield from _kept(swap, "spec.storageClassName", "deleting the claim may delete its disk", is_certain=False)
    size = "spec.resources.requests.storage"
    with suppress(ValueError):
        if parse_quantity(swap.both(size)[1].text) < parse_quantity(swap.both(size)[0].text):
            yield from _kept(swap, size, "it holds less, and a claim that exists cannot shrink", is_certain=False)


def _account(swap: Swap) -> Iterator[Lapse]:
    ours, theirs = swap.both("imagePullSecrets")
    if lost := sorted({each["name"].text for each in ours} - {each["name"].text for each in theirs}):
        problem = f"no longer gives its pods {listing(lost)} to pull images with"
        yield Lapse(theirs, "imagePullSecrets", problem, "List them under `imagePullSecrets`.", is_certain=False)
    ours, theirs = swap.both("automountServiceAccountToken")
    if (ours.value is False) != (theirs.value is False):
        problem = "takes away the token that its pods use" if theirs.value is False else "hands its pods a token"
        fix = f"Write `automountServiceAccountToken: {'false' if ours.value is False else 'true'}`."
        yield Lapse(theirs, theirs.key, problem, fix, is_certain=False)


def _role(swap: Swap) -> Iterator[Lapse]:
    """A right that another role has too may have moved there."""
    lost = [
        right
        for rule in swap.ours["rules"]
        for right in product(*([each.text for each in rule[key]] or [""] for key in _RIGHT))
        if not _grants(swap.theirs, right)
    ]
    others = swap.others("Role", "ClusterRole")
    is_held = any(each["roleRef"]["name"].text == swap.name for each in swap.others("RoleBinding"))
    if lost:
        rights = listing(dict.fromkeys(f"{verb} {resource} {name}".strip() for _, resource, verb, name in lost))
        is_certain = is_held and not all(any(_grants(other, right) for other in others) for right in lost)
        yield Lapse(swap.theirs["rules"], "rules", f"no longer lets its holders {rights}", "Add them.", is_certain)


_RIGHT = ("apiGroups", "resources", "verbs", "resourceNames")


def _grants(role: Field, right: tuple[str, ...]) -> bool:
    group, resource, verb, name = right
    return any(allows(rule, Request(verb, group, resource, "", name)) for rule in role["rules"])


def _binding(swap: Swap) -> Iterator[Lapse]:
    def holders(binding: Field) -> set[tuple[str, str, str]]:
        return {
            (each["kind"].text, each["name"].text, each["namespace"].text or swap.namespace)
            for each in binding["subjects"]
        }

    yield from _kept(swap, "roleRef.name", "its holders get other rights", is_certain=False)
    kept = holders(swap.theirs)
    elsewhere = {holder for each in swap.others("RoleBinding", "ClusterRoleBinding") for holder in holders(each)}
    has_group = any(kind == "Group" and name.startswith("system:") for kind, name, _ in kept)
    for holder in sorted(holders(swap.ours) - kept):
        problem = f"takes the role {swap.ours['roleRef']['name'].text} from the {holder[0]} {holder[1]}"
        is_certain = holder not in elsewhere and not has_group
        yield Lapse(swap.theirs["subjects"], holder[1], problem, "Add it to `subjects`.", is_certain)


def _templates(swap: Swap) -> Iterator[Lapse]:
    """A missing template and a new required input are found where they are called."""
    ours, theirs = (Templates(each).by_name for each in swap.both("spec"))
    for caller in (each for each in swap.others(*ARGO_KINDS) if kind_of(each)):
        for call in calls_in(workflow_spec(caller)):
            name = call["templateRef"]["template"].text
            if call["templateRef"]["name"].text != swap.name or name not in ours or name not in theirs:
                continue
            for side, sort in product(("inputs", "outputs"), ("parameters", "artifacts")):
                before, after = ({each["name"].text for each in t[name][side][sort]} for t in (ours, theirs))
                for lost in sorted(before - after):
                    if side == "inputs":
                        is_used = any(each["name"].text == lost for each in call["arguments"][sort])
                    else:
                        is_used = any(f".{call['name'].text}.outputs.{sort}.{lost}" in f.text for f in caller.walk())
                    if is_used:
                        problem = (
                            f"its template {name} lacks the {side[:-1]} {lost!r}, which {caller.source.object} uses"
                        )
                        fix = f"Add it under `{side}.{sort}`."
                        yield Lapse(theirs[name][side], f"{name}.{lost}", problem, fix, is_certain=side == "outputs")


DUTIES: dict[str, Callable[[Swap], Iterator[Lapse]]] = {
    "Secret": _keys,
    "ConfigMap": _keys,
    "StorageClass": _storage_class,
    "PersistentVolume": _disk,
    "PersistentVolumeClaim": _claim,
    "ServiceAccount": _account,
    "Role": _role,
    "ClusterRole": _role,
    "RoleBinding": _binding,
    "ClusterRoleBinding": _binding,
    "WorkflowTemplate": _templates,
}
"""A NetworkPolicy needs no entry: each connection is checked against the policies that ship."""
