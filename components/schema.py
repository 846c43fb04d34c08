"""The stack file as a JSON Schema. It gives editors keys, types and help; `foxctl check` checks the rest."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic.alias_generators import to_camel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema

from components.stack import Settings
from foxcore.catalog.node_types import catalog
from foxcore.objects.manifest import Json
from foxcore.project import PROJECT
from foxcore.settings.base import Model


class _Documented(GenerateJsonSchema):
    """Reads the fields' docstrings only now. pydantic's own option would parse their source on every start."""

    def model_schema(self, schema: ModelSchema) -> Json:
        generated = super().model_schema(schema)
        model: type = schema["cls"]
        for key, description in descriptions(model).items():
            generated["properties"][key]["description"] = description
        return generated

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@cache
def descriptions(model: type) -> dict[str, str]:
    """Each setting's entry in the manual, by its key."""
    models = (each for each in reversed(model.__mro__) if issubclass(each, Model))
    return {to_camel(name): docstring for each in models for name, docstring in _field_docstrings(each)}


def _field_docstrings(model: type) -> Iterator[tuple[str, str]]:
    [definition] = ast.parse(inspect.getsource(model)).body
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(docstring))):
                yield name, inspect.cleandoc(docstring)


def stack_file_schema() -> Json:
    settings = Settings.model_json_schema(schema_generator=_Documented)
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
            f"^{PROJECT}:(?!({'|'.join(settings['properties'])})$)": secret,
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
