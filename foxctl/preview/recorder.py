"""A stand-in for the engine's resource monitor, which records what a program registers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import pulumi
from google.protobuf.struct_pb2 import Struct, Value
from pulumi.runtime import rpc
from pulumi.runtime.mocks import MockMonitor
from pulumi.runtime.proto import resource_pb2

from foxcore.documents.origin import Location
from foxcore.documents.text_file import display_name
from foxcore.objects.manifest import Json

SECRET = "[secret]"
UNKNOWN = "[known after up]"
STACK_TYPE = "pulumi:pulumi:Stack"


@dataclass(frozen=True)
class Resource:
    urn: str
    type: str
    name: str
    inputs: Json
    """Secrets are masked."""
    protect: bool
    custom: bool
    """False for the stack and its components, which only group other resources."""
    parent: str | None
    provider: str | None
    dependencies: list[str]
    import_id: str | None
    ignore_changes: list[str]
    replace_on_changes: list[str]
    request: Any = field(repr=False, compare=False)

    @property
    def declared_at(self) -> Location:
        position = self.request.sourcePosition
        return Location(display_name(Path(unquote(urlsplit(position.uri).path))), position.line)

    def to_json(self) -> Json:
        return {
            "urn": self.urn,
            "type": self.type,
            "name": self.name,
            "inputs": self.inputs,
            "protect": self.protect,
            "custom": self.custom,
            "parent": self.parent,
            "importId": self.import_id,
            "ignoreChanges": self.ignore_changes,
            "replaceOnChanges": self.replace_on_changes,
        }


_WHO_DEPLOYS = ("scaleway:index/getConfig:getConfig", "scaleway:iam/getApiKey:getApiKey")
"""The backup's bucket policy asks. No answer changes which resources there are."""


class _NoProviders(pulumi.runtime.Mocks):
    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str | None, Json]:
        return args.resource_id, args.inputs

    def call(self, args: pulumi.runtime.MockCallArgs) -> Any:
        if args.token in _WHO_DEPLOYS:
            return {}
        raise pulumi.RunError(f"The program calls {args.token}, which needs a real provider. Use `pulumi preview`.")


class Recorder(MockMonitor):
    def __init__(self) -> None:
        super().__init__(_NoProviders())
        self._requests: dict[str, Any] = {}

    def make_urn(self, parent: str, type_: str, name: str) -> str:
        """As the engine does it: with every ancestor's type but the stack's. The SDK's mocks keep only the parent's."""
        ancestors = parent.split("::")[2] if parent else STACK_TYPE
        qualified = type_ if ancestors == STACK_TYPE else f"{ancestors}${type_}"
        return f"urn:pulumi:{pulumi.get_stack()}::{pulumi.get_project()}::{qualified}::{name}"

    def RegisterResource(self, request: Any) -> resource_pb2.RegisterResourceResponse:  # noqa: N802
        urn = self.make_urn(request.parent, request.type, request.name)
        if self._requests.setdefault(urn, request) is not request:
            raise pulumi.RunError(f"Two resources would have the URN {urn}. Give one another name.")
        # As in a real preview of a new stack, a resource has no id yet, and knows only its inputs.
        return resource_pb2.RegisterResourceResponse(urn=urn, object=request.object)

    def registered(self) -> list[Resource]:
        return [_resource(urn, request) for urn, request in sorted(self._requests.items())]


def _resource(urn: str, request: Any) -> Resource:
    return Resource(
        urn=urn,
        type=request.type,
        name=request.name,
        inputs=plain(request.object),
        protect=request.protect,
        custom=request.custom,
        parent=request.parent or None,
        provider=request.provider.rpartition("::")[0] or None,
        dependencies=sorted(request.dependencies),
        import_id=request.importId or None,
        ignore_changes=list(request.ignoreChanges),
        replace_on_changes=list(request.replaceOnChanges),
        request=request,
    )


def plain(struct: Struct, *, reveal: bool = False) -> Any:
    """Pulumi's wire format as JSON data, with whole numbers as integers again."""
    fields = struct.fields
    if rpc._special_sig_key in fields and fields[rpc._special_sig_key].string_value == rpc._special_secret_sig:
        return _plain_value(fields["value"], reveal) if reveal else SECRET
    return {key: _plain_value(fields[key], reveal) for key in sorted(fields)}


def _plain_value(value: Value, reveal: bool) -> Any:
    match value.WhichOneof("kind"):
        case "struct_value":
            return plain(value.struct_value, reveal=reveal)
        case "list_value":
            return [_plain_value(item, reveal) for item in value.list_value.values]
        case "string_value":
            return UNKNOWN if value.string_value == rpc.UNKNOWN else value.string_value
        case "number_value":
            return int(value.number_value) if value.number_value.is_integer() else value.number_value
        case "bool_value":
            return value.bool_value
    return None
