"""The stack file as a JSON Schema. It gives editors keys, types and help; `foxctl check` checks the rest."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from components.catalog.node_types import catalog
from components.kube.manifest import Json
from components.project import PROJECT
from components.settings.secrets import GIT_KEY, MINIO_PASSWORD
from components.settings.stack import Settings


class _WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def stack_file_schema() -> Json:
    settings = Settings.model_json_schema(schema_generator=_WithoutFieldTitles)
    definitions = settings["$defs"]
    # Offered for completion, not enforced: the stack file can add to the catalog.
    settings["properties"]["zone"]["examples"] = list(catalog().zones)
    definitions["PoolSettings"]["properties"]["nodeType"]["examples"] = list(catalog().node_types)

    secret = {
        "description": "Set with `pulumi config set --secret`.",
        "type": "object",
        "properties": {"secure": {"type": "string"}},
        "required": ["secure"],
    }
    config = {
        "type": "object",
        "properties": {f"{PROJECT}:{key}": setting for key, setting in settings["properties"].items()},
        "patternProperties": {
            f"^{PROJECT}:({MINIO_PASSWORD}|{GIT_KEY}|.+RunnerToken)$": secret,
            f"^(?!{PROJECT}:).+:": {"description": "A setting of Pulumi or of a provider."},
        },
        "additionalProperties": False,
        "required": [f"{PROJECT}:{key}" for key in settings["required"]],
    }
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "A foxhunt stack file",
        "type": "object",
        "properties": {"config": config},
        "required": ["config"],
        "$defs": definitions,
    }
