"""A stand-in for Pulumi's Scaleway provider, over the simulated account. The engine attaches to it by its port."""

import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped]
import yaml
from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.struct_pb2 import Struct
from pulumi.runtime.proto import plugin_pb2, provider_pb2_grpc
from pulumi.runtime.proto import provider_pb2 as pb

from foxcore.objects.manifest import Json
from foxctl import replacement as types
from foxctl.sandbox.control_plane import LOOPBACK
from foxctl.sandbox.scaleway.behaviour import DEFAULTS, upgrade_pool
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.scaleway.model import PROJECT_ID, NotFoundError, RefusalError, Resource, secret_key_of, uuid_of

_UNNAMED = (types.ACL, types.IAM_API_KEY, types.BUCKET_POLICY)
_GENERATED = "__defaults"
"""Lists the inputs that the provider, not the program, chose."""
_OUTPUTS = (
    *("status", "errorMessage", "createdAt", "organizationId", "apiserverUrl", "kubeconfigs"),
    *("currentSize", "nodes", "endpoint", "accessKey", "secretKey"),
)
_PROVIDER_ONLY = ("deleteAdditionalResources", "waitForPoolReady", "upgradePools")
"""Inputs that only steer the provider. The API does not hold them, so an import cannot read them."""
_ANSWERS: dict[str, Json] = {
    "scaleway:index/getConfig:getConfig": {"accessKey": "SCWSANDBOXDEPLOYER00", "projectId": PROJECT_ID},
    "scaleway:iam/getApiKey:getApiKey": {"userId": "00000000-0000-4000-8000-00000000beef", "applicationId": ""},
}
"""Who deploys."""


def serve_provider(cloud: Cloud, kubeconfig: Path) -> tuple[Any, int]:
    """The server, which stops when it is no longer referenced, and its port."""
    server = grpc.server(ThreadPoolExecutor(4), options=[("grpc.so_reuseport", 0)])
    provider_pb2_grpc.add_ResourceProviderServicer_to_server(Provider(cloud, kubeconfig), server)
    port = server.add_insecure_port(f"{LOOPBACK}:0")
    server.start()
    return server, port


def changed_fields(type_token: str, old: Json, new: Json) -> Json:
    """What an update must set, with None for what it must unset."""
    left_to_scaleway = {*DEFAULTS.get(type_token, {}), *_OUTPUTS}
    keys = {*new, *(old.keys() - left_to_scaleway)} - {_GENERATED}
    # Terraform's SDK sees no change in empty text for a field that Scaleway fills in.
    keys -= {key for key in left_to_scaleway if new.get(key) == ""}
    return {key: new.get(key) for key in sorted(keys) if not _same(key, old.get(key), new.get(key))}


def _same(key: str, old: Any, new: Any) -> bool:
    if key.endswith("Id") and old and new:
        return uuid_of(old) == uuid_of(new)
    return types.same_value(key, old, new)


class Provider(provider_pb2_grpc.ResourceProviderServicer):
    # ruff: noqa: N802 (gRPC names the methods)

    def __init__(self, cloud: Cloud, kubeconfig: Path) -> None:
        self._cloud = cloud
        self._kubeconfig = kubeconfig

    def Attach(self, request: Any, context: Any) -> Any:
        return Empty()

    def Cancel(self, request: Any, context: Any) -> Any:
        return Empty()

    def GetPluginInfo(self, request: Any, context: Any) -> Any:
        return plugin_pb2.PluginInfo(version=version("pulumiverse-scaleway"))

    def GetSchema(self, request: Any, context: Any) -> Any:
        return pb.GetSchemaResponse(schema='{"name": "scaleway"}')

    def CheckConfig(self, request: Any, context: Any) -> Any:
        return pb.CheckResponse(inputs=request.news)

    def DiffConfig(self, request: Any, context: Any) -> Any:
        return pb.DiffResponse()

    def Configure(self, request: Any, context: Any) -> Any:
        return pb.ConfigureResponse(supportsPreview=True)

    def Invoke(self, request: Any, context: Any) -> Any:
        with _refusals(context):
            if request.tok not in _ANSWERS:
                raise RefusalError(f"the sandbox does not simulate {request.tok}")
        return pb.InvokeResponse(**{"return": _struct(_ANSWERS[request.tok])})  # type: ignore[arg-type]

    def Check(self, request: Any, context: Any) -> Any:
        inputs = _plain(request.news)
        if "name" not in inputs and request.type not in _UNNAMED:
            inputs["name"] = _plain(request.olds).get("name") or f"{request.name}-{secrets.token_hex(4)[:7]}"
            inputs[_GENERATED] = ["name"]
        if request.type == types.POOL:
            inputs.setdefault("waitForPoolReady", True)
        return pb.CheckResponse(inputs=_struct(inputs))

    def Diff(self, request: Any, context: Any) -> Any:
        old, new = _plain(request.olds), _plain(request.news)
        changes = changed_fields(request.type, old, new)
        changes = {key: value for key, value in changes.items() if key not in request.ignoreChanges}
        replaces = types.replacing_fields(request.type, old, {**old, **changes})
        kinds = pb.PropertyDiff
        return pb.DiffResponse(
            changes=pb.DiffResponse.DIFF_SOME if changes else pb.DiffResponse.DIFF_NONE,
            diffs=list(changes),
            replaces=replaces,
            # A name that the program fixed cannot exist twice.
            deleteBeforeReplace=bool(replaces) and "name" in new and _GENERATED not in new,
            detailedDiff={
                key: kinds(kind=kinds.UPDATE_REPLACE if key in replaces else kinds.UPDATE) for key in changes
            },
            hasDetailedDiff=True,
        )

    def Create(self, request: Any, context: Any) -> Any:
        inputs = _plain(request.properties)
        inputs.pop(_GENERATED, None)
        if request.preview:
            return pb.CreateResponse(properties=_struct(inputs))
        with _refusals(context):
            resource = self._cloud.create(request.type, inputs)
        return pb.CreateResponse(id=resource.id, properties=_struct(self._outputs(resource)))

    def Read(self, request: Any, context: Any) -> Any:
        resource_id, _, project = request.id.partition("@")
        try:
            resource = self._cloud.get(request.type, resource_id)
        except NotFoundError:
            return pb.ReadResponse()
        if project and project != resource.properties.get("projectId"):
            return pb.ReadResponse()
        state, outputs = _plain(request.properties), self._outputs(resource)
        unread = [*_PROVIDER_ONLY, *(["size"] if outputs.get("autoscaling") else [])]
        outputs = {key: value for key, value in outputs.items() if key not in unread}
        outputs |= {key: state[key] for key in unread if key in state}
        if declared := _plain(request.inputs):
            inputs = {**declared, **changed_fields(request.type, declared, {key: outputs.get(key) for key in declared})}
        else:
            inputs = {key: value for key, value in outputs.items() if key not in _OUTPUTS}
        return pb.ReadResponse(id=resource.id, properties=_struct(outputs), inputs=_struct(inputs))

    def Update(self, request: Any, context: Any) -> Any:
        old, new = _plain(request.olds), _plain(request.news)
        changes = changed_fields(request.type, old, new)
        changes = {key: value for key, value in changes.items() if key not in request.ignoreChanges}
        if request.preview:
            return pb.UpdateResponse(properties=_struct({**old, **changes}))
        with _refusals(context):
            if request.type == types.POOL:
                resource = self._update_pool(request.id, old, new, changes)
            else:
                resource = self._cloud.update(request.type, request.id, changes)
        return pb.UpdateResponse(properties=_struct(self._outputs(resource)))

    def _update_pool(self, pool_id: str, old: Json, new: Json, changes: Json) -> Resource:
        pool = self._cloud.update(types.POOL, pool_id, {key: changes[key] for key in changes.keys() - {"version"}})
        if new.get("waitForPoolReady", True) and (status := pool.properties.get("status", "ready")) != "ready":
            raise RefusalError(f"pool {pool.name} has state {status}, wants ready")
        with self._cloud.edit() as account:
            pool = account.get(types.POOL, pool_id)
            exact = account.exact_version(account.get(types.CLUSTER, pool.properties["clusterId"]))
            if "version" in changes:
                upgrade_pool(account, pool, changes["version"])
            elif "version" not in new and old.get("version") != exact:  # By the state, which may be stale.
                upgrade_pool(account, pool, exact)
        return pool

    def Delete(self, request: Any, context: Any) -> Any:
        with _refusals(context), suppress(NotFoundError):
            self._cloud.delete(request.type, request.id)
        return Empty()

    def _outputs(self, resource: Resource) -> Json:
        outputs = {**resource.properties, "createdAt": resource.created_at.isoformat(), "organizationId": PROJECT_ID}
        match resource.type:
            case types.CLUSTER:
                access = self._access()
                outputs |= {"status": "ready", "apiserverUrl": access["host"], "kubeconfigs": [access]}
            case types.POOL:
                nodes = [{"name": resource.node_name(node), "status": "ready"} for node in resource.nodes]
                outputs |= {"status": outputs.get("status", "ready"), "currentSize": len(nodes), "nodes": nodes}
            case types.REGISTRY:
                outputs["endpoint"] = f"rg.{outputs['region']}.scw.cloud/{resource.name}"
            case types.IAM_API_KEY:
                outputs |= {"accessKey": resource.id, "secretKey": secret_key_of(resource)}
        return outputs

    def _access(self) -> Json:
        text = self._kubeconfig.read_text()
        kubeconfig = yaml.safe_load(text)
        cluster = kubeconfig["clusters"][0]["cluster"]
        return {
            "configFile": text,
            "host": cluster["server"],
            "clusterCaCertificate": cluster["certificate-authority-data"],
            "token": kubeconfig["users"][0]["user"]["token"],
        }


@contextmanager
def _refusals(context: Any) -> Iterator[None]:
    try:
        yield
    except RefusalError as refusal:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"simulated Scaleway: {refusal}")


def _struct(fields: Json) -> Struct:
    return ParseDict(fields, Struct())


def _plain(struct: Any) -> Json:
    plain: Json = _whole_numbers(MessageToDict(struct))
    return {key: value for key, value in plain.items() if value is not None}


def _whole_numbers(value: Any) -> Any:
    """gRPC carries every number as a float."""
    match value:
        case dict():
            return {key: _whole_numbers(item) for key, item in value.items()}
        case list():
            return [_whole_numbers(item) for item in value]
        case float() if value.is_integer():
            return int(value)
    return value
