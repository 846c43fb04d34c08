"""What the API server asks of data, storage, access and quota objects, and their schemas do not say."""

import base64
import json
import re
from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.pods.requests import quantity
from foxcore.pods.workload import Fault
from foxcore.rules.accept import formats as be
from foxcore.rules.accept.formats import Constraint, between, distinct, forbids, must, needs, one_key, one_of

_RBAC = "rbac.authorization.k8s.io"
_MAX_DATA_BYTES = 2**20
_SECRET_KEYS = {
    "kubernetes.io/tls": ("tls.crt", "tls.key"),
    "kubernetes.io/ssh-auth": ("ssh-privatekey",),
    "kubernetes.io/dockerconfigjson": (".dockerconfigjson",),
    "kubernetes.io/dockercfg": (".dockercfg",),
}
_ACCESS_MODES = one_of("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod")
_VOLUME_MODE = one_of("Filesystem", "Block").filled
_COUNTED = "cpu|memory|storage|ephemeral-storage"
_QUOTA = be.Format(
    "a resource that a quota can count, such as requests.cpu or count/jobs.batch",
    lambda name: (
        be.QUALIFIED.accepts(name)
        and re.fullmatch(
            rf".+/.+|{_COUNTED}|requests\.({_COUNTED})|limits\.(cpu|memory|ephemeral-storage)|(requests\.)?hugepages-.+"
            r"|pods|services(\.nodeports|\.loadbalancers)?|secrets|configmaps|persistentvolumeclaims|resourcequotas"
            "|replicationcontrollers",
            name,
        )
    ),
)
_SCOPE = one_of(
    *("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "CrossNamespacePodAffinity"),
    "VolumeAttributesClass",
)
_LIMITS = ("min", "defaultRequest", "default", "max")

SUPPORT_VALUES: dict[str, dict[str, Constraint]] = {
    "ConfigMap": {"data": be.DATA_KEY.keys, "binaryData": be.DATA_KEY.keys},
    "Secret": {"data": be.DATA_KEY.keys, "stringData": be.DATA_KEY.keys},
    "PersistentVolumeClaimSpec": {
        "accessModes": _ACCESS_MODES,
        "volumeMode": _VOLUME_MODE,
        "volumeAttributesClassName": be.SUBDOMAIN,
        "storageClassName": be.SUBDOMAIN,
    },
    "PersistentVolumeSpec": {
        "accessModes": _ACCESS_MODES,
        "volumeMode": _VOLUME_MODE,
        "storageClassName": be.SUBDOMAIN,
        "persistentVolumeReclaimPolicy": one_of("Retain", "Delete", "Recycle"),
        "capacity": one_of("storage").keys,
    },
    "CSIPersistentVolumeSource": {
        "driver": be.Format("a DNS name", lambda name: len(name) <= 63 and be.SUBDOMAIN.accepts(name.lower()))
    },
    "LocalVolumeSource": {"path": be.NO_BACKSTEPS},
    "StorageClass": {
        "provisioner": be.ANY_CASE_QUALIFIED,
        "reclaimPolicy": one_of("Retain", "Delete"),
        "volumeBindingMode": one_of("Immediate", "WaitForFirstConsumer").filled,
    },
    "TopologySelectorLabelRequirement": {"key": be.QUALIFIED},
    "RoleRef": {"apiGroup": one_of(_RBAC), "kind": one_of("Role", "ClusterRole"), "name": be.PATH_SEGMENT},
    "ResourceQuotaSpec": {"hard": be.both(_QUOTA.keys, be.AMOUNT.values), "scopes": _SCOPE},
    "ScopedResourceSelectorRequirement": {"scopeName": _SCOPE},
    "LimitRangeItem": {
        "type": be.both(
            be.matching("Container, Pod or PersistentVolumeClaim", "Container|Pod|PersistentVolumeClaim|.+/.+"),
            be.QUALIFIED,
        ),
        **dict.fromkeys([*_LIMITS, "maxLimitRequestRatio"], _QUOTA.keys),
    },
    "PriorityClass": {"preemptionPolicy": one_of("PreemptLowerPriority", "Never").filled},
    "RuntimeClass": {"handler": be.DNS_LABEL.filled},
}


def decoded(text: str) -> bytes | None:
    """As Go reads base64: padded, and with line ends ignored. None if it is not."""
    text = text.replace("\n", "").replace("\r", "")
    if len(text) % 4 or not re.fullmatch("[A-Za-z0-9+/]*={0,2}", text):
        return None
    return base64.b64decode(text)


def _contents(body: Field, encoded: str, plain: str) -> dict[str, bytes]:
    contents = {key: decoded(each.text) or b"" for key, each in body[encoded].entries().items()}
    return contents | {key: each.text.encode(errors="replace") for key, each in body[plain].entries().items()}


def _fits(body: Field, contents: dict[str, bytes]) -> Iterator[Fault]:
    if sum(map(len, contents.values())) > _MAX_DATA_BYTES:
        yield must(body["data"], "hold at most 1 MiB", "Split it, or put the files on a volume.")


def _config_map(body: Field) -> Iterator[Fault]:
    yield from _fits(body, _contents(body, "binaryData", "data"))
    for key in sorted(body["data"].entries().keys() & body["binaryData"].entries().keys()):
        yield must(body["binaryData"][key], "not be in both `data` and `binaryData`", "Remove one.")


def _secret(body: Field) -> Iterator[Fault]:
    contents, kind = _contents(body, "data", "stringData"), body["type"].text
    yield from _fits(body, contents)
    for key in _SECRET_KEYS.get(kind, ()):
        written = body["stringData" if key in body["stringData"] else "data"][key]
        if key not in contents:
            yield Fault(body["type"], f"A Secret of this type must have the key `{key}`.", "Add it.")
        elif key.startswith(".docker") and isinstance(written.value, str | None) and not _is_json_map(contents[key]):
            yield must(written, "be a JSON object")
    if kind == "kubernetes.io/basic-auth" and not contents.keys() & {"username", "password"}:
        yield Fault(body["type"], "A Secret of this type must have `username` or `password`.", "Add one.")
    if kind == "kubernetes.io/service-account-token":
        yield from needs(body["metadata"]["annotations"], "kubernetes.io/service-account.name")


def _is_json_map(content: bytes) -> bool:
    try:
        return isinstance(json.loads(content), dict | None)
    except (ValueError, RecursionError):
        return False


def _storage(spec: Field, amounts: Field) -> Iterator[Fault]:
    yield from needs(spec, "accessModes")
    yield from needs(amounts, "storage")
    if (size := quantity(amounts["storage"])) is not None and size <= 0:
        yield must(amounts["storage"], "be above zero")
    modes = {mode.text for mode in spec["accessModes"]}
    if "ReadWriteOncePod" in modes and len(modes) > 1:
        yield must(spec["accessModes"], "hold nothing beside ReadWriteOncePod")


def _claim(spec: Field) -> Iterator[Fault]:
    yield from _storage(spec, spec["resources"]["requests"])
    # The API server drops a `dataSource` of any other kind, unless a `dataSourceRef` stands beside it.
    if not spec["dataSourceRef"]["apiGroup"]:
        yield from one_of("PersistentVolumeClaim")(spec["dataSourceRef"]["kind"])


def _volume(spec: Field) -> Iterator[Fault]:
    yield from _storage(spec, spec["capacity"])
    others = ("capacity", "claimRef", "nodeAffinity")
    sources = [key for key, each in spec.entries().items() if isinstance(each.value, dict) and key not in others]
    yield from one_key(spec, *sources or ("csi", "nfs", "local", "hostPath"))
    for key, secret in spec["csi"].entries().items():
        if key.endswith("SecretRef") and key != "nodeStageSecretRef" and secret.is_set:
            yield from needs(secret, "name", "namespace")
    if spec["local"].is_set:
        yield from needs(spec, "nodeAffinity", when="for a local volume")


def _storage_class(body: Field) -> Iterator[Fault]:
    seen = {"[]"}  # To the API server, an empty term is a duplicate too.
    for term in body["allowedTopologies"]:
        if (written := json.dumps(term["matchLabelExpressions"].plain() or [], sort_keys=True)) in seen:
            yield must(term, "have `matchLabelExpressions` of its own")
        seen.add(written)


def _topology(term: Field) -> Iterator[Fault]:
    yield from distinct(term["matchLabelExpressions"], "key")
    for values in (expression["values"] for expression in term["matchLabelExpressions"]):
        if len({each.text for each in values}) < len(list(values)):
            yield must(values, "hold each value once")


def _role(role: Field) -> Iterator[Fault]:
    for rule in role["rules"]:
        if not rule["nonResourceURLs"]:
            yield from needs(rule, "apiGroups", "resources")
        elif role["kind"].text == "Role":
            yield from forbids(rule, "nonResourceURLs", when="of a Role")
        else:
            yield from forbids(rule, "apiGroups", "resources", "resourceNames", when="beside `nonResourceURLs`")


def _binding(binding: Field) -> Iterator[Fault]:
    is_cluster_wide = binding["kind"].text == "ClusterRoleBinding"
    if is_cluster_wide and binding["roleRef"]["kind"].text == "Role":
        yield must(binding["roleRef"]["kind"], "be ClusterRole in a ClusterRoleBinding")
    for subject in binding["subjects"]:
        yield from one_of("ServiceAccount", "User", "Group")(subject["kind"])
        if subject["kind"].text != "ServiceAccount":
            yield from one_of(_RBAC)(subject["apiGroup"])
            continue
        yield from be.SUBDOMAIN(subject["name"])
        yield from forbids(subject, "apiGroup", when="for a ServiceAccount")
        yield from needs(subject, "namespace", when="in a ClusterRoleBinding") if is_cluster_wide else ()


def _limits(item: Field) -> Iterator[Fault]:
    if item["type"].text == "Pod":
        yield from (must(item[key], "be left out for a Pod") for key in ("default", "defaultRequest") if item[key])
    if item["type"].text == "PersistentVolumeClaim" and "storage" not in item["min"]:
        yield from needs(item["max"], "storage", when="in `min` or `max`")
    for index, lower in enumerate(_LIMITS):
        for name, amount in item[lower].entries().items():
            for upper in _LIMITS[index + 1 :]:
                least, most = quantity(amount), quantity(item[upper][name])
                if least is not None and most is not None and least > most:
                    yield must(amount, f"not be higher in `{lower}` than in `{upper}`")


def _priority(body: Field) -> Iterator[Fault]:
    if body["metadata"]["name"].text not in ("system-node-critical", "system-cluster-critical"):
        yield from be.matching("free of the prefix system-", "(?!system-).*")(body["metadata"]["name"])
        yield from between(-(2**31), 10**9)(body["value"])


SUPPORT_RELATIONS: dict[str, Constraint] = {
    "ConfigMap": _config_map,
    "Secret": _secret,
    "PersistentVolumeClaimSpec": _claim,
    "PersistentVolumeSpec": _volume,
    "VolumeNodeAffinity": lambda affinity: needs(affinity, "required"),
    "StorageClass": _storage_class,
    "TopologySelectorTerm": _topology,
    **dict.fromkeys(["Role", "ClusterRole"], _role),
    **dict.fromkeys(["RoleBinding", "ClusterRoleBinding"], _binding),
    "LimitRangeSpec": lambda spec: distinct(spec["limits"], "type"),
    "LimitRangeItem": _limits,
    "PriorityClass": _priority,
}
