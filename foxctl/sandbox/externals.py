"""What a stack expects to find, and a new sandbox lacks: its own node types, and the objects that others create."""

from collections.abc import Iterator

from components.platform import Platform
from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE
from foxcore.settings.checks import External
from foxctl.sandbox.sandbox import Sandbox


def provide_externals(sandbox: Sandbox, platform: Platform) -> None:
    with sandbox.cloud.edit() as account:
        account.node_types |= {pool.node_type.name: pool.node_type for pool in platform.pools.values()}
    with sandbox.controls.stored.edit() as settings:
        settings.stand_ins = list(_stand_ins(platform.settings.external))


def _stand_ins(external: External) -> Iterator[Json]:
    for secret in external.secrets:
        yield _stand_in("Secret", secret.name, stringData=dict.fromkeys(secret.keys or [], "stand-in"))
    for config_map in external.config_maps:
        yield _stand_in("ConfigMap", config_map.name, data=dict.fromkeys(config_map.keys or [], "stand-in"))
    for account in external.service_accounts:
        yield _stand_in("ServiceAccount", account)


def _stand_in(kind: str, qualified_name: str, **fields: Json) -> Json:
    namespace, _, name = qualified_name.rpartition("/")
    metadata = {"name": name, "namespace": namespace or NAMESPACE, "labels": {"sandbox.foxhunt/stand-in": "true"}}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}
