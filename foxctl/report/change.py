"""What happens to one resource, whether an offline comparison or the engine found it."""

from dataclasses import dataclass
from typing import Literal

from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE

Op = Literal["create", "import", "update", "replace", "delete", "same"]
"""`same` leaves the resource as it is and changes its protection."""
Level = Literal["refused", "destructive", "caution"]
"""Pulumi or the cluster will refuse it; it needs an acknowledgement; it is worth knowing."""
Topic = Literal["risk", "restart", "note", "detail"]
"""Where the report says it. A detail goes only beside its resource."""
Effect = tuple[Level | Topic, str]
"""Anything but a risk is a caution. The text is Markdown."""


@dataclass(frozen=True)
class ResourceState:
    inputs: Json
    protect: bool = False
    imported: bool = False


@dataclass(frozen=True)
class FieldChange:
    """Holds only what may be shown."""

    path: str
    what: Literal["changed", "may have changed", "added", "removed"] = "changed"
    old: str | None = None
    new: str | None = None
    lines: tuple[str, ...] = ()
    """For a text of several lines: those that differ, each behind + or -."""


@dataclass(frozen=True)
class Change:
    urn: str
    op: Op
    old: ResourceState | None = None
    new: ResourceState | None = None
    fields: tuple[FieldChange, ...] = ()
    replaced_by: tuple[str, ...] = ()
    inside: "tuple[Change, ...] | None" = None
    """For a release whose locks are known: what happens to its objects."""
    home: str = NAMESPACE
    """The stack's namespace."""

    @property
    def is_uncertain(self) -> bool:
        """Whether it happens only if a secret that was encrypted anew has another value."""
        return bool(self.fields) and all(field.what == "may have changed" for field in self.fields)

    @property
    def runs_again(self) -> bool:
        return self.op == "replace" and self.kind == "Job"

    @property
    def type(self) -> str:
        return type_of(self.urn)

    @property
    def kind(self) -> str:
        return kind_of(self.urn)

    @property
    def name(self) -> str:
        return name_of(self.urn, self.home)


def type_of(urn: str) -> str:
    return urn.split("::", 3)[2].rpartition("$")[2]


def kind_of(urn: str) -> str:
    token = type_of(urn)
    if token.startswith("pulumi:providers:"):
        return "Provider"
    kind = token.rpartition(":")[2]
    # Scaleway's registry and Kubernetes both have a Namespace.
    return f"Registry{kind}" if token.startswith("scaleway:registry/") else kind


def name_of(urn: str, home: str = NAMESPACE) -> str:
    """KIND/NAME, or KIND/NAMESPACE/NAME outside the stack's namespace. Changes are acknowledged by this name."""
    return f"{kind_of(urn)}/{urn.split('::', 3)[3].removeprefix(f'{home}/')}"
