"""What all settings share: strictness, camelCase keys, and references that are checked where they are written."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Self, TypeVar, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationInfo,
    model_validator,
)
from pydantic.alias_generators import to_camel

from foxcore.errors import suggest
from foxcore.objects.cron import valid_schedule
from foxcore.objects.quantity import parse_quantity
from foxcore.project import NAMESPACE

T = TypeVar("T")


@dataclass
class Declared:
    """What the stack file declares, read ahead of validation so that one mistake hides no other."""

    names: Mapping[str, Collection[str]] = field(default_factory=dict)
    zone: str | None = None
    node_type_zones: Mapping[str, Collection[str]] = field(default_factory=dict)
    switched_off: bool = False
    namespace: str = NAMESPACE


class Model(BaseModel):
    """A section of the stack file. A field's docstring is its entry in the manual and the JSON Schema.

    Give a nested section the default `section()`, so that its own defaults are checked against the stack.
    """

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,  # For programs. A stack file is validated with `by_name=False`.
        validate_default=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_is_no_entries(cls, raw: Any) -> Any:
        """YAML gives null for a section, map or list whose last entry was removed or commented out."""
        if raw is None:
            return {}
        if not isinstance(raw, dict) or None not in raw.values():
            return raw
        kinds = {field.alias: get_origin(field.annotation) for field in cls.model_fields.values()}
        return raw | {key: kind() for key, kind in kinds.items() if kind in (list, dict) and raw.get(key, ...) is None}


def section() -> Any:
    return Field(default_factory=dict)


class Switchable(Model):
    """A section that can be switched off. The pools and volumes that it names then need not exist."""

    enabled: bool = True
    """Whether the stack declares this."""

    @model_validator(mode="wrap")
    @classmethod
    def _skip_references_when_off(
        cls, raw: Any, handler: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        enabled = (raw if isinstance(raw, dict) else {}).get("enabled", cls.model_fields["enabled"].default)
        return handler(raw) if enabled else unchecked(raw, handler, info)


def unchecked(raw: Any, handler: Callable[[Any], T], info: ValidationInfo) -> T:
    """Validates `raw`, but lets it name pools, volumes and buckets that do not exist."""
    declared = info.context or Declared()
    was_off, declared.switched_off = declared.switched_off, True
    try:
        return handler(raw)
    finally:
        declared.switched_off = was_off


def _names_a(what: str) -> Callable[[str, ValidationInfo], str]:
    def check(name: str, info: ValidationInfo) -> str:
        declared = info.context
        if declared is not None and not declared.switched_off and name not in declared.names[what]:
            raise ValueError(f"No {what} is named {name!r}. {suggest(name, declared.names[what])}")
        return name

    return check


def matching(pattern: str, expected: str) -> AfterValidator:
    """Like pydantic's `pattern`, with a message for people."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"{text!r} is not {expected}.")
        return text

    return AfterValidator(check)


def _with_namespace(value: Any, info: ValidationInfo) -> Any:
    return value.replace("{namespace}", (info.context or Declared()).namespace) if isinstance(value, str) else value


def _not_a_bare_number(value: Any) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        raise ValueError(f'A quantity is text with a unit, such as 150Gi or 500m. A count goes in quotes: "{value}".')
    return value


def _positive_quantity(text: str) -> str:
    if parse_quantity(text) <= 0:
        raise ValueError(f"{text!r} must be above zero.")
    return text


def with_a_unit(text: str) -> str:
    if parse_quantity(text) < 2**20:
        raise ValueError(
            f"{text!r} is less than 1Mi: a bare number counts bytes, and m means a thousandth. Write 512Mi or 4Gi."
        )
    return text


FILLS_NAMESPACE = BeforeValidator(_with_namespace)
"""In a setting that is annotated with this, `{namespace}` stands for the stack's."""
PoolRef = Annotated[str, AfterValidator(_names_a("pool"))]
VolumeRef = Annotated[str, AfterValidator(_names_a("volume"))]
BucketRef = Annotated[str, AfterValidator(_names_a("bucket"))]
Quantity = Annotated[str, BeforeValidator(_not_a_bare_number), AfterValidator(_positive_quantity)]
Bytes = Annotated[Quantity, AfterValidator(with_a_unit)]
Schedule = Annotated[
    str,
    matching(r"[\w*/,-]+( [\w*/,-]+){4}", 'five cron fields, such as "30 8 * * *"'),
    AfterValidator(valid_schedule),
]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(gt=0)]
Name = Annotated[
    str, matching(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", "a name of at most 63 lower-case letters, digits and hyphens")
]
ObjectName = Annotated[
    str,
    matching(
        r"(?!.*(\.[.-]|-\.))[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?",
        "a name of lower-case letters, digits, dots and hyphens",
    ),
]
Image = Annotated[str, matching(r"[a-zA-Z0-9][\w.:/@-]*", "an image such as registry.example.org/team/name:tag")]
