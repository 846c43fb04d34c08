"""What a stack expects to find, and a new sandbox lacks: its own node types, and the objects that others create."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from components.platform import Platform
from foxcore.objects.manifest import Json
from foxcore.placement.pool import BLOCK_PROVISIONER, CSI_ZONE_LABEL
from foxcore.rules.admit.pod_security import PREFIX
from foxcore.rules.inventory import KAPSULE_RUNTIME_CLASSES, MANY_NODES
from foxcore.rules.survey import Survey
from foxcore.settings.checks import External, ExternalStorage
from foxctl.sandbox.runtime.prepare import STAND_IN
from foxctl.sandbox.sandbox import Sandbox

_MARK = {"sandbox.foxhunt/stand-in": "true"}


def provide_externals(sandbox: Sandbox, platform: Platform) -> None:
    with sandbox.cloud.edit() as account:
        account.node_types |= {pool.node_type.name: pool.node_type for pool in platform.pools.values()}
    with sandbox.controls.stored.edit() as settings:
        settings.stand_ins = stand_ins(platform)


def stand_ins(platform: Platform) -> list[Json]:
    """In the order in which they can be created. What the stack declares is left to it: `up` would refuse that."""
    survey = Survey(platform)
    external, home = platform.settings.external, platform.default_namespace

    def is_declared(body: Json) -> bool:
        return bool(survey.inventory.declared(body["kind"], body["metadata"]["namespace"], body["metadata"]["name"]))

    claims = [_claim(each, home) for each in external.claims]
    storage = [each for claim, source in claims if not is_declared(claim) for each in (source, claim)]
    return [*_cluster_wide(survey), *filterfalse(is_declared, _in_namespaces(external, home)), *storage]


def _cluster_wide(survey: Survey) -> Iterator[Json]:
    external, inventory = survey.platform.external, survey.inventory

    def undeclared(kind: str, names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if not inventory.declared(kind, "", name)]

    levels = {each.name: {f"{PREFIX}enforce": each.pod_security} for each in external.namespaces}
    for name in undeclared("Namespace", inventory.names("Namespace", "")):
        if name != survey.namespace:
            yield _global_stand_in("v1", "Namespace", name, levels.get(name))
    for name in undeclared("PriorityClass", external.priority_classes):
        yield _global_stand_in("scheduling.k8s.io/v1", "PriorityClass", name, value=0)
    named = {pod.spec["runtimeClassName"].text for pod in survey.placed}
    for name in undeclared("RuntimeClass", [*external.runtime_classes, *sorted(named & {*KAPSULE_RUNTIME_CLASSES})]):
        yield _global_stand_in("node.k8s.io/v1", "RuntimeClass", name, handler="stand-in")
    for each in external.storage_classes:
        if each.access_mode not in MANY_NODES and not inventory.declared("StorageClass", "", each.name):
            yield _block_class(each.name, each.zone)


def _block_class(name: str, zone: str | None) -> Json:
    in_zone = [{"matchLabelExpressions": [{"key": CSI_ZONE_LABEL, "values": [zone]}]}] if zone else []
    fields = {
        "provisioner": BLOCK_PROVISIONER,
        "volumeBindingMode": "WaitForFirstConsumer",
        "allowedTopologies": in_zone,
    }
    return _global_stand_in("storage.k8s.io/v1", "StorageClass", name, None, **fields)


def _claim(listed: ExternalStorage, home: str) -> tuple[Json, Json]:
    """With the class that makes its disk or, as no disk serves many nodes, a volume with nothing behind it."""
    name, size, modes = f"stand-in.{listed.name.replace('/', '.')}", {"storage": "1Gi"}, [listed.access_mode]
    if listed.access_mode in MANY_NODES:
        volume = {"accessModes": modes, "capacity": size, "csi": {"driver": "stand-in", "volumeHandle": name}}
        source = _global_stand_in("v1", "PersistentVolume", name, spec=volume)
        binding = {"storageClassName": "", "volumeName": name}
    else:
        source, binding = _block_class(name, listed.zone), {"storageClassName": name}
    spec = {"accessModes": modes, "resources": {"requests": size}, **binding}
    return _stand_in("PersistentVolumeClaim", home, listed.name, spec=spec), source


def _global_stand_in(api_version: str, kind: str, name: str, labels: Json | None = None, **fields: object) -> Json:
    metadata = {"name": name, "labels": _MARK | (labels or {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def _in_namespaces(external: External, home: str) -> Iterator[Json]:
    for secret in external.secrets:
        yield _stand_in("Secret", home, secret.name, stringData=dict.fromkeys(secret.keys or [], STAND_IN))
    for config_map in external.config_maps:
        yield _stand_in("ConfigMap", home, config_map.name, data=dict.fromkeys(config_map.keys or [], STAND_IN))
    for account in external.service_accounts:
        yield _stand_in("ServiceAccount", home, account)


def _stand_in(kind: str, home: str, qualified_name: str, **fields: Json) -> Json:
    namespace, _, name = qualified_name.rpartition("/")
    metadata = {"name": name, "namespace": namespace or home, "labels": _MARK}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}
