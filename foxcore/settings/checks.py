"""What the rules are told: which objects others create, and which findings are accepted."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from foxcore.settings.base import Model, Name, ObjectName, matching

QualifiedName = Annotated[
    str, matching(r"([a-z0-9][-a-z0-9]*/)?[a-z0-9][-.a-z0-9]*", "a name, or namespace/name, in lower case")
]


class ExternalData(Model):
    """A Secret or a ConfigMap that others create. A plain name is short for `{name: ...}`."""

    name: QualifiedName
    """Its name, or namespace/name outside the stack's namespace."""
    keys: list[str] | None = None
    """The keys that it holds; when left out, any key is taken on trust."""


class ExternalStorage(Model):
    """A claim or a storage class that others create. A plain name is short for `{name: ...}`."""

    name: QualifiedName
    """Its name, or namespace/name for a claim outside the stack's namespace."""
    zone: str | None = None
    """The zone of its volumes; when left out, a pod that depends on it gets a warning."""
    access_mode: Literal["ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany", "ReadOnlyMany"] = "ReadWriteOnce"
    """How it can be mounted; storage that many nodes can mount needs no zone."""


class ExternalNamespace(Model):
    """A namespace that others create. A plain name is short for `{name: ...}`."""

    name: Name
    """Its name."""
    pod_security: Literal["privileged", "baseline", "restricted"] = "privileged"
    """The Pod Security level that it enforces."""


def _named(entry: Any) -> Any:
    return {"name": entry} if isinstance(entry, str) else entry


_Data = Annotated[ExternalData, BeforeValidator(_named, json_schema_input_type=str | ExternalData)]
_Storage = Annotated[ExternalStorage, BeforeValidator(_named, json_schema_input_type=str | ExternalStorage)]
_Namespace = Annotated[ExternalNamespace, BeforeValidator(_named, json_schema_input_type=str | ExternalNamespace)]


class External(Model):
    """Objects that pods need and that others create. The rules take them on trust."""

    secrets: list[_Data] = Field(default_factory=list)
    """Secrets, image pull secrets included."""
    config_maps: list[_Data] = Field(default_factory=list)
    """ConfigMaps."""
    service_accounts: list[QualifiedName] = Field(default_factory=list)
    """Service accounts."""
    services: list[QualifiedName] = Field(default_factory=list)
    """Services that the team's pods connect to."""
    claims: list[_Storage] = Field(default_factory=list)
    """PersistentVolumeClaims."""
    storage_classes: list[_Storage] = Field(default_factory=list)
    """Storage classes, other than those that Kapsule ships."""
    templates: list[QualifiedName] = Field(default_factory=list)
    """WorkflowTemplates and ClusterWorkflowTemplates, whose pods are then not checked."""
    namespaces: list[_Namespace] = Field(default_factory=list)
    """Namespaces, other than Kubernetes' own and those that another entry here names."""
    api_groups: list[ObjectName] = Field(default_factory=list)
    """The groups of custom resources whose operators others install, such as cert-manager.io."""
    priority_classes: list[ObjectName] = Field(default_factory=list)
    """PriorityClasses, other than Kubernetes' own."""
    runtime_classes: list[ObjectName] = Field(default_factory=list)
    """RuntimeClasses, other than those of Kapsule's GPU operator."""


class Waiver(Model):
    """Accepts a finding. `foxctl check --json` gives the rule, the object and the subject of each one."""

    rule: str
    """The name of the rule."""
    object: str
    """The object that the finding is about, such as WorkflowTemplate/nightly; `*` stands for any text."""
    subject: str | None = None
    """The template, image or key within the object; when left out, all of them."""
    reason: Annotated[str, matching(r"(?s).*(?u:\w).*", "a reason: say why the finding is acceptable")]
    """Why the finding is acceptable."""
